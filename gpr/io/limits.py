"""Sizes past which input is refused. Each is well above real use."""

from pathlib import Path

from gpr.errors import InputError

MAX_SAMPLES = 262_144
MAX_TRACES = 100_000_000
MAX_CHANNELS = 256
MAX_SIDECAR_BYTES = 64 << 20
MAX_TEXT_BYTES = 512 << 20
#: For formats that cannot be read in part: SEG-2, MATLAB, and one line of a GPZ project.
MAX_WHOLE_BYTES = 1 << 30
MAX_PIXELS = 80_000_000


def check_shape(samples: int, traces: int) -> None:
    if not 1 <= samples <= MAX_SAMPLES:
        raise InputError(f"{samples:,} samples a trace is outside the limit of 1 to {MAX_SAMPLES:,}")
    if not 1 <= traces <= MAX_TRACES:
        raise InputError(f"{traces:,} traces is outside the limit of 1 to {MAX_TRACES:,}")


def check_channels(channels: int) -> int:
    if not 1 <= channels <= MAX_CHANNELS:
        raise InputError(f"{channels:,} channels is outside the limit of 1 to {MAX_CHANNELS}")
    return channels


def check_bytes(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{what} holds {size >> 20:,} MB, over the limit of {limit >> 20:,} MB")


def read_whole(path: Path, limit: int) -> bytes:
    check_bytes(path.name, path.stat().st_size, limit)
    return path.read_bytes()
