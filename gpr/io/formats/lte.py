"""LTD (CRIRP) `.lte`: a header modelled on DZT's, then signed traces."""

from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.formats.dzt import without_words
from gpr.io.notices import warn
from gpr.io.records import Records, Table, read_at, unpack
from gpr.io.sidecars import warn_unread
from gpr.radargram import Header

_HEADER_BYTES = 1024
_HEADER: Table = {
    "tag": (0, "i2"),
    "data_start": (2, "i2"),
    "samples": (4, "u2"),
    "bits": (6, "i2"),
    "antenna_mhz": (30, "i2"),
    "channels": (52, "i2"),
    "pulses_per_trace": (109, "i2"),
    "mode": (111, "u1"),
}
#: One writer stores these as float32, and another as int32 times the factor.
_TWO_WAYS = {"pulse_cm": (18, 100), "window_ns": (26, 1), "permittivity": (54, 10)}
_WORDS = {16: 2, 32: 3}
_WHEEL_MODE = 2
_MARKS = (0x4000, 0x8000, 0xC000)
_LOWEST_MHZ = 15  # smaller values are antenna type codes


def sniff(path: Path, head: bytes) -> bool:
    if len(head) < _HEADER_BYTES:
        return False
    fields = unpack(_HEADER, head)
    unlike_dzt = fields["data_start"] == 0 or path.suffix.lower() == ".lte"
    return (
        fields["tag"] in (0, 256)
        and unlike_dzt
        and fields["bits"] in _WORDS
        and 0.1 < _values(head)["window_ns"] < 1e6
    )


def channels(path: Path) -> int:
    fields = unpack(_HEADER, read_at(path, 0, _HEADER_BYTES))
    if fields["bits"] not in _WORDS or fields["samples"] <= _WORDS[fields["bits"]] or fields["channels"] > 32:
        raise InputError(
            f"not an LTD file: its header gives {fields['samples']} samples of {fields['bits']} bits "
            f"in {fields['channels']} channels"
        )
    return max(fields["channels"], 1)


def read(path: Path, channel: int) -> FileLine:
    head = read_at(path, 0, _HEADER_BYTES)
    fields, values = unpack(_HEADER, head), _values(head)
    size = fields["bits"] // 8
    records = Records(
        path=path,
        offset=_HEADER_BYTES,
        samples=fields["samples"],
        sample_type=f"<i{size}",
        channels=channels(path),
        channel=channel,
    )
    if records.channels > 1:
        warn(path, "its channels are assumed to alternate trace by trace, as in DZT; check the B-scan")
    shape = records.shape()
    warn_unread(path, ".gps", "satellite fixes")
    words = records.columns({"mark": (size, f"u{size}")}, shape[1])["mark"]
    header = Header(
        dt_ns=values["window_ns"] / records.samples,
        dx_m=values["pulse_cm"] * fields["pulses_per_trace"] / 100 if fields["mode"] == _WHEEL_MODE else None,
        antenna_mhz=fields["antenna_mhz"] if fields["antenna_mhz"] >= _LOWEST_MHZ else None,
        permittivity=values["permittivity"],
        marks=tuple(np.flatnonzero(np.isin(words, _MARKS)).tolist()),
    )
    return FileLine(
        path, header, shape, lambda a, b: without_words(records.fetch(a, b), _WORDS[fields["bits"]])
    )


def _values(head: bytes) -> dict[str, float]:
    floats, integers = (
        unpack({n: (at, kind) for n, (at, _) in _TWO_WAYS.items()}, head) for kind in ("f4", "i4")
    )
    if 0 < floats["window_ns"] < float(np.finfo(np.float32).tiny):  # how a small integer looks as a float
        return {name: integers[name] / factor for name, (_, factor) in _TWO_WAYS.items()}
    return {name: float(f"{value:.7g}") for name, value in floats.items()}
