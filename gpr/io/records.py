"""Traces stored as records of one size, as most radars store them."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.limits import check_shape
from gpr.io.notices import warn

#: A header as a table: each field's name, then its byte offset and NumPy type.
Table = dict[str, tuple[int, str]]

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
        return max(size - self.offset, 0)

    def shape(self, declared_traces: float | None = None) -> tuple[int, int]:
        """Samples and whole traces, from the file's size. Tells the user where the header says otherwise."""
        traces, rest = divmod(self.body_bytes, self.scan_bytes)
        if not traces:
            raise InputError(
                f"no whole trace: one of {self.samples:,} samples takes {self.scan_bytes:,} bytes, and only "
                f"{rest:,} follow the header; the file is cut off or its header is wrong"
            )
        check_shape(self.samples, traces)
        if rest:
            warn(self.path, f"the last trace is cut off and was dropped; {traces:,} whole traces remain")
        if declared_traces and declared_traces not in (traces, traces + bool(rest)):
            warn(
                self.path, f"the header declares {declared_traces:,.0f} traces, but the file holds {traces:,}"
            )
        return self.samples, traces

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
