"""A line in each format that is read and not written, with only the header fields that reading needs."""

import struct
import zipfile
from pathlib import Path

import h5py
import numpy as np
from PIL import Image
from scipy.io import savemat

import gpr
from benchmarks.speed.inputs.axes import DT_NS, DX_M, SAMPLES

_WINDOW_NS = SAMPLES * DT_NS
_SAMPLING = f"SAMPLES:{SAMPLES}\nFREQUENCY:{1000 / DT_NS}\nDISTANCE INTERVAL:{DX_M}\n"


def _packed(size: int, *fields: tuple) -> bytes:
    """Each field is an offset, a `struct` format and its values."""
    block = bytearray(size)
    for offset, kind, *values in fields:
        struct.pack_into(kind, block, offset, *values)
    return bytes(block)


def _write_records(path: Path, head: bytes, trace_head: bytes, data: np.ndarray, kind: str = "<i2") -> None:
    records = np.empty(data.shape[1], [("head", f"V{len(trace_head)}"), ("samples", kind, SAMPLES)])
    records["head"], records["samples"] = trace_head, data.T
    path.write_bytes(head + records.tobytes())


def mala(line: gpr.Radargram, path: Path) -> None:
    lines = ["COMMENT:"] * 23  # ImpDAR finds a field by the number of its line
    lines[:3] = _SAMPLING.splitlines()
    lines[9], lines[22] = "TIME INTERVAL:0", f"LAST TRACE:{line.shape[1]}"
    path.with_suffix(".rad").write_text("\n".join(lines))
    _write_records(path, b"", b"", line.data)


def impulseradar(line: gpr.Radargram, path: Path) -> None:
    path.with_suffix(".iprh").write_text(f"{_SAMPLING}DATA VERSION:32")
    _write_records(path, b"", b"", line.data, "<i4")


def dt1(line: gpr.Radargram, path: Path) -> None:
    # ImpDAR takes the date from the third and the fifth line.
    dates = "1234\nA line\n01/01/2020\n\n2020-01-01\n"
    sizes = f"NUMBER OF TRACES = {line.shape[1]}\nNUMBER OF PTS/TRC = {SAMPLES}\nTIMEZERO AT POINT = 0\n"
    axes = f"TOTAL TIME WINDOW = {_WINDOW_NS}\nSTEP SIZE USED = {DX_M}\nPOSITION UNITS = m"
    path.with_suffix(".HD").write_text(dates + sizes + axes)
    _write_records(path, b"", _packed(128, (8, "<f", SAMPLES), (20, "<f", 2)), line.data)


def gpz(line: gpr.Radargram, path: Path) -> None:
    dt1(line, path.with_suffix(".dt1"))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as project:
        for suffix in (".dt1", ".HD"):
            project.write(path.with_suffix(suffix), f"line{suffix}")


def ids(line: gpr.Radargram, path: Path) -> None:
    size = 4 + 2 * SAMPLES
    window = (80, "16s", f"{_WINDOW_NS}e-9".encode())
    head = _packed(size, (0, "<4sH", b"V\3", size))
    head += _packed(size, (0, "c", b"H"), (16, "<2i", line.shape[1], SAMPLES), window)
    _write_records(path, head, b"R\0\0\0", line.data)


def lte(line: gpr.Radargram, path: Path) -> None:
    _write_records(
        path, _packed(1024, (0, "<4h", 256, 0, SAMPLES, 16), (26, "<f", _WINDOW_NS)), b"", line.data
    )


def oko(line: gpr.Radargram, path: Path) -> None:
    sizes = (24, "<4I", line.shape[1], SAMPLES, 0, round(_WINDOW_NS))
    _write_records(
        path, _packed(1536 + 4 * SAMPLES, (0, "<I", 0xFEDCBA98), sizes), bytes(36), line.data, "<f4"
    )


def raw(line: gpr.Radargram, path: Path) -> None:
    path.with_suffix(".toml").write_text(
        f'samples = {SAMPLES}\nsample_type = "int16"\ntrace_header_bytes = 16'
    )
    _write_records(path, b"", bytes(16), line.data)


def seismic_unix(line: gpr.Radargram, path: Path) -> None:
    _write_records(path, b"", _packed(240, (114, "<2H", line.shape[0], 100)), line.data, "<f4")


def reflexw(line: gpr.Radargram, path: Path) -> None:
    texts = (252, "21p", b"METER"), (336, "21p", b"TIME [ns]")
    path.with_suffix(".par").write_bytes(
        _packed(512, *texts, (420, "<2i", *line.shape), (492, "<2d", 0.02, 0.1))
    )
    _write_records(path, b"", bytes(156), line.data)


def matlab(line: gpr.Radargram, path: Path) -> None:
    savemat(path, {"bscan": line.data})


def seg2(line: gpr.Radargram, path: Path) -> None:
    traces, text = line.shape[1], f"SAMPLE_INTERVAL {DT_NS}e-9".encode()
    strings = _packed(32, (0, "<H28s", len(text) + 3, text))
    trace_head = _packed(32, (0, "<2H2IB", 0x4422, 64, 2 * SAMPLES, SAMPLES, 1)) + strings
    pointers = 64 + 4 * traces + (64 + 2 * SAMPLES) * np.arange(traces, dtype="<u4")
    head = _packed(32, (0, "<4H6B", 0x3A55, 1, 4 * traces, traces, 1, 0, 0, 1, 10, 0))
    _write_records(path, head + pointers.tobytes() + strings, trace_head, line.data)


def gprmax(line: gpr.Radargram, path: Path) -> None:
    with h5py.File(path, "w") as file:
        file["rxs/rx1/Ez"], file.attrs["dt"] = line.data, DT_NS * 1e-9


def picture(line: gpr.Radargram, path: Path) -> None:
    Image.fromarray(np.clip(128 + line.data / 20, 0, 255).astype(np.uint8)).save(path, compress_level=1)
