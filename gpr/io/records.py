"""Traces stored as records of one size, as most radars store them."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.limits import check_shape
from gpr.io.notices import warn
from gpr.io.periodicity import ALIKE, UNLIKE, likeness_at, strongest_period

#: A header as a table: each field's name, then its byte offset and NumPy type.
Table = dict[str, tuple[int, str]]

_FEW_TRACES = 8
_STREAM_BYTES = 1 << 15
_SCAN_BYTES = 1 << 20  # small enough to stay in the processor's cache


def table_dtype(table: Table, size: int, order: str = "<") -> np.dtype:
    offsets, types = zip(*table.values(), strict=True)
    layout: Any = {"names": list(table), "offsets": offsets, "formats": [order + t for t in types]}
    return np.dtype(layout | {"itemsize": size})


def unpack(table: Table, block: bytes, order: str = "<") -> dict[str, Any]:
    """The fields of one header, as Python values."""
    needed = max(offset + np.dtype(kind).itemsize for offset, kind in table.values())
    if len(block) < needed:
        raise InputError("the file ends inside its header")
    values = np.frombuffer(block, table_dtype(table, needed, order), count=1)[0].item()
    return dict(zip(table, values, strict=True))


def read_at(path: Path, offset: int, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)


@dataclass(frozen=True, kw_only=True)
class Records:
    """One channel of a run of records, each a trace header and then samples. Channels take turns."""

    path: Path
    samples: int
    sample_type: str
    offset: int = 0
    header_bytes: int = 0
    trailer_bytes: int = 0
    channels: int = 1
    channel: int = 0
    #: What follows the last record.
    footer_bytes: int = 0
    #: Stands in for the file when it came out of an archive.
    content: bytes | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_shape(self.samples, 1)

    @property
    def record_bytes(self) -> int:
        return self.header_bytes + self.samples * np.dtype(self.sample_type).itemsize + self.trailer_bytes

    @property
    def scan_bytes(self) -> int:
        return self.record_bytes * self.channels

    @property
    def body_bytes(self) -> int:
        size = self.path.stat().st_size if self.content is None else len(self.content)
        return max(size - self.offset - self.footer_bytes, 0)

    def shape(self, declared_traces: float | None = None) -> tuple[int, int]:
        """Samples and whole traces, from the file's size.

        A file that is merely cut off or longer than declared is read, with a warning. One whose size or
        samples show another length of record is refused.
        """
        traces, rest = divmod(self.body_bytes, self.scan_bytes)
        if not traces:
            raise InputError(
                f"no whole trace: one of {self.samples:,} samples takes {self.scan_bytes:,} bytes, and only "
                f"{rest:,} follow the header; the file is cut off or its header is wrong"
            )
        check_shape(self.samples, traces)
        self._check_against_count(traces, rest, int(declared_traces or 0))
        self._check_against_samples(is_whole=not rest, is_counted=declared_traces == traces)
        if rest:
            warn(self.path, f"the last trace is cut off and was dropped; {traces:,} whole traces remain")
        if declared_traces and declared_traces not in (traces, traces + bool(rest)):
            warn(
                self.path, f"the header declares {declared_traces:,.0f} traces, but the file holds {traces:,}"
            )
        return self.samples, traces

    def _check_against_count(self, traces: int, rest: int, declared: int) -> None:
        """The declared traces may share the bytes out evenly, but not as these records would."""
        if declared < _FEW_TRACES or declared in (traces, traces + bool(rest)) or self.body_bytes % declared:
            return
        # Whole records and an odd ratio are a count that was not brought up to date.
        if rest or traces % declared == 0 or declared % traces == 0:
            raise self._misfit(
                f"its size gives each of its {declared:,} traces {self.body_bytes // declared:,}"
            )

    def _check_against_samples(self, is_whole: bool, is_counted: bool) -> None:
        size = np.dtype(self.sample_type).itemsize
        if self.scan_bytes % size or not (stream := self._stream()).size:
            return
        stated = self.scan_bytes // size
        likeness = likeness_at(stream, stated)
        if is_whole and likeness >= UNLIKE:
            return
        period, best = strongest_period(stream, stated)
        explains_size = not is_whole and self.body_bytes % (period * size) == 0
        if period % stated and explains_size and best > max(likeness, UNLIKE):
            raise self._misfit(f"its samples repeat every {period * size:,}, which also fits its size")
        # Where the count bears the length out, every other trace may still be blank.
        if likeness < UNLIKE and best > ALIKE and not (is_counted and period % stated == 0):
            raise self._misfit(f"its samples repeat every {period * size:,}")

    def has_alike_traces(self) -> bool:
        """Whether each record resembles the next, as true traces do."""
        stream = self._stream()
        return bool(stream.size) and likeness_at(stream, self.scan_bytes // stream.itemsize) >= UNLIKE

    def _stream(self) -> np.ndarray:
        """The first records as one run of samples; empty where there are too few to judge by."""
        count = min(self.body_bytes // self.scan_bytes, max(_STREAM_BYTES // self.scan_bytes, _FEW_TRACES))
        stored = self._read(0, np.empty(count * self.scan_bytes * (count >= _FEW_TRACES), np.uint8))
        return np.frombuffer(stored, self.sample_type, len(stored) // np.dtype(self.sample_type).itemsize)

    def _misfit(self, evidence: str) -> InputError:
        return InputError(
            f"by its header a trace takes {self.scan_bytes:,} bytes, but {evidence}; the header is wrong, or "
            "this variant of the format is not known: export it as SEG-Y, or give --layout"
        )

    def fetch_among(self, kept: np.ndarray) -> Callable[[int, int], np.ndarray]:
        """A `fetch` for the line that some of the records make. `kept` are their rising indices."""

        def fetch(start: int, stop: int) -> np.ndarray:
            if start == stop:
                return self.fetch(0, 0)
            block = self.fetch(kept[start], kept[stop - 1] + 1)
            return block if block.shape[1] == stop - start else block[:, kept[start:stop] - kept[start]]

        return fetch

    def fetch(self, start: int, stop: int) -> np.ndarray:
        dtype = np.dtype(self.sample_type)
        own = self._own(self._read(start, np.empty((stop - start, self.scan_bytes), np.uint8)))
        return own[:, self.header_bytes : self.header_bytes + self.samples * dtype.itemsize].view(dtype).T

    def columns(self, table: Table, traces: int, order: str = "<") -> dict[str, np.ndarray]:
        """Some fields of each of the first `traces` records, in one pass."""
        dtype = table_dtype(table, self.record_bytes, order)
        found = {name: np.empty(traces, kind) for name, (_, kind) in table.items()}
        buffer = np.empty((max(_SCAN_BYTES // self.scan_bytes, 1), self.scan_bytes), np.uint8)
        for start in range(0, traces, len(buffer)):
            records = self._own(self._read(start, buffer[: traces - start])).view(dtype)[:, 0]
            for name, column in found.items():
                column[start : start + len(records)] = records[name]
        return found

    def _own(self, scans: np.ndarray) -> np.ndarray:
        return scans[:, self.channel * self.record_bytes : (self.channel + 1) * self.record_bytes]

    def _read(self, start: int, into: np.ndarray) -> np.ndarray:
        with self.path.open("rb") if self.content is None else io.BytesIO(self.content) as file:
            file.seek(self.offset + start * self.scan_bytes)
            if file.readinto(into.reshape(-1).data) != into.nbytes:
                raise InputError("the file became shorter while it was being read")
        return into
