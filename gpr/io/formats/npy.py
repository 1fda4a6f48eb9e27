"""NumPy `.npy`: samples x traces. Our own carry their axes after the array, where NumPy does not look."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.blocks import blocks, exact_float
from gpr.io.file_line import FileLine
from gpr.io.limits import MAX_SIDECAR_BYTES
from gpr.io.notices import decoding
from gpr.io.records import Records, read_at
from gpr.io.sidecars import as_text
from gpr.io.stamp import stamp_lines, stamped_header
from gpr.radargram import Header, Line


def sniff(path: Path, head: bytes) -> bool:
    return head.startswith(np.lib.format.MAGIC_PREFIX)


def read(path: Path, channel: int, transpose: bool = False) -> FileLine:
    with path.open("rb") as file, decoding("npy header"):
        old = np.lib.format.read_magic(file) == (1, 0)
        parse = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        shape, by_column, dtype = parse(file)
        offset = file.tell()
    if dtype.kind not in "iuf" or len(shape) not in (1, 2):
        raise InputError(f"it holds {dtype} of shape {shape}, not a matrix of real numbers, samples x traces")
    samples, traces = shape if len(shape) == 2 else (shape[0], 1)
    if transpose:
        samples, traces, by_column = traces, samples, not by_column
    end = offset + samples * traces * dtype.itemsize
    if end > path.stat().st_size and not by_column:
        raise InputError(f"it is cut off: {samples:,} x {traces:,} values need {end:,} bytes")
    records = Records(path=path, offset=offset, samples=samples, sample_type=dtype.str)
    if end > path.stat().st_size:
        return FileLine(path, Header(), records.shape(traces), records.fetch)

    def fetch_rows(start: int, stop: int) -> np.ndarray:
        block = np.empty((samples, stop - start), dtype)
        with path.open("rb") as file:
            for sample, row in enumerate(block):
                file.seek(offset + (sample * traces + start) * dtype.itemsize)
                if file.readinto(row.view(np.uint8).data) != row.nbytes:
                    raise InputError("the file became shorter while it was being read")
        return block

    line = FileLine(path, Header(), (samples, traces), records.fetch if by_column else fetch_rows)
    tail = read_at(path, end, min(path.stat().st_size - end, MAX_SIDECAR_BYTES))
    return replace(line, header=stamped_header(as_text(tail).splitlines()) or Header())


def write(line: Line, path: Path) -> None:
    """In Fortran order, so that each block of traces is one run of bytes."""
    with path.open("wb") as file:
        for start, block in blocks(line):
            if start == 0:
                dtype = exact_float(block.dtype)
                layout = {"descr": dtype.str, "fortran_order": True, "shape": tuple(map(int, line.shape))}
                np.lib.format.write_array_header_1_0(file, layout)
            file.write(np.ascontiguousarray(block.T, dtype).data)
        file.write("\n".join(stamp_lines(line.header)).encode())
