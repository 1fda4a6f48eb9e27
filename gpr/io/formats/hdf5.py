"""The toolkit's own format: samples, axes, marks, positions and the steps that made them."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.blocks import blocks
from gpr.io.file_line import FileLine
from gpr.io.hdf5_access import SIGNATURE, dataset_line, has_member, numbers, opened
from gpr.io.records import read_at
from gpr.io.stamp import NUMBERS, check_version, history_from_json, history_json
from gpr.radargram import ControlPoint, Fix, Header, Line

FORMAT, VERSION = "gpr-toolkit radargram", 1
_CHUNK_VALUES = 1 << 16


def sniff(path: Path, head: bytes) -> bool:
    return has_member(path, head, "data")


def read(path: Path, channel: int) -> FileLine:
    if read_at(path, 0, len(SIGNATURE)) != SIGNATURE:
        raise InputError("not an HDF5 file")
    with opened(path) as file:
        attrs = file.attrs
        if str(attrs.get("format")) != FORMAT:
            raise InputError("this HDF5 file is neither a gpr-toolkit radargram nor gprMax output")
        check_version(int(attrs["format_version"]), VERSION)
        stated: dict[str, Any] = {name: float(attrs[name]) for name in NUMBERS if name in attrs}
        header = Header(
            **stated,
            marks=tuple(int(mark) for mark in numbers(file, "marks")[:]),
            instrument=str(attrs.get("instrument", "")) or None,
            is_image=bool(attrs["is_image"]),
            fixes=tuple(Fix(*row) for row in _points(file, "fixes")),
            control_points=tuple(ControlPoint(*row) for row in _points(file, "control_points")),
            crs=str(attrs.get("crs", "")) or None,
            history=history_from_json(attrs["history"]),
        )
        return dataset_line(
            path, numbers(file, "data"), header, {"written by": str(attrs.get("software", ""))}
        )


def _points(file: Any, name: str) -> list[tuple[int, float, float, float | None]]:
    rows = numbers(file, name)[:].tolist() if name in file else []
    return [(int(trace), a, b, None if np.isnan(height) else height) for trace, a, b, height in rows]


class _HeldErrors(io.FileIO):
    """A file that keeps an error, such as a full disk's, until asked. HDF5 crashes on a failed write."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        try:
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = self.error or error
            return size or 0


def write(line: Line, path: Path) -> None:
    import h5py

    with _HeldErrors(path, "w+") as raw:
        try:
            with h5py.File(raw, "w") as file:
                _write_header(file, line)
                _write_samples(file, line, raw)
        finally:
            if raw.error:
                raise raw.error


def _write_header(file: Any, line: Line) -> None:
    from importlib.metadata import version

    header, (samples, traces) = line.header, line.shape
    file.attrs.update(format=FORMAT, format_version=VERSION, software=f"gpr-toolkit {version('gpr-toolkit')}")
    names = (*NUMBERS, "instrument", "is_image", "crs")
    file.attrs.update({name: value for name in names if (value := getattr(header, name)) is not None})
    file.attrs["history"] = history_json(header.history)
    file["marks"] = np.array(header.marks, np.int64)
    for name in ("fixes", "control_points"):
        if points := getattr(header, name):
            file[name] = np.array(points, float)  # an unknown elevation becomes NaN
            file[name].attrs["columns"] = " ".join(points[0]._fields)
    if header.dz_m:
        file["depth_m"] = np.arange(samples) * header.dz_m
    elif header.dt_ns:
        file["time_ns"] = (header.start_ns or 0) + np.arange(samples) * header.dt_ns
    if header.dx_m:
        file.create_dataset("distance_m", (traces,), float)


def _write_samples(file: Any, line: Line, raw: _HeldErrors) -> None:
    (samples, traces), dx_m = line.shape, line.header.dx_m
    for start, block in blocks(line):
        if raw.error:
            return
        if start == 0:
            chunks = (samples, min(max(_CHUNK_VALUES // samples, 1), traces))
            # Unsigned samples would be taken to lie around the middle of their range.
            dtype = np.result_type(block.dtype, np.int8)
            data = file.create_dataset("data", (samples, traces), dtype, chunks=chunks)
        stop = start + block.shape[1]
        # A chunk at a time: turning a whole block from traces into rows would not stay in the cache.
        for at in range(0, block.shape[1], chunks[1]):
            piece = block[:, at : at + chunks[1]]
            data[:, start + at : start + at + piece.shape[1]] = piece
        if dx_m:
            file["distance_m"][start:stop] = np.arange(start, stop) * dx_m
