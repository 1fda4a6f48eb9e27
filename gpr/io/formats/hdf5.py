"""The toolkit's own format: samples, axes, marks and the steps that made them."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.blocks import blocks
from gpr.io.file_line import FileLine
from gpr.io.hdf5_access import SIGNATURE, dataset_line, has_member, numbers, opened
from gpr.io.records import read_at
from gpr.io.stamp import NUMBERS, check_version
from gpr.radargram import Applied, Header, Line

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
            history=tuple(
                Applied(str(e["step"]), dict(e["arguments"])) for e in json.loads(attrs["history"])
            ),
        )
        return dataset_line(
            path, numbers(file, "data"), header, {"written by": str(attrs.get("software", ""))}
        )


def write(line: Line, path: Path) -> None:
    from importlib.metadata import version

    import h5py

    header, (samples, traces) = line.header, line.shape
    history = [{"step": entry.step, "arguments": entry.arguments} for entry in header.history]
    # Through a Python file, so that a full disk is an ordinary OSError.
    with path.open("w+b") as raw, h5py.File(raw, "w") as file:
        file.attrs.update(
            format=FORMAT, format_version=VERSION, software=f"gpr-toolkit {version('gpr-toolkit')}"
        )
        file.attrs.update(
            {n: v for n in (*NUMBERS, "instrument", "is_image") if (v := getattr(header, n)) is not None}
        )
        file.attrs["history"] = json.dumps(history, default=lambda value: value.tolist())
        file["marks"] = np.array(header.marks, np.int64)
        if header.dz_m:
            file["depth_m"] = np.arange(samples) * header.dz_m
        elif header.dt_ns:
            file["time_ns"] = (header.start_ns or 0) + np.arange(samples) * header.dt_ns
        if header.dx_m:
            file.create_dataset("distance_m", (traces,), float)
        for start, block in blocks(line):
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
            if header.dx_m:
                file["distance_m"][start:stop] = np.arange(start, stop) * header.dx_m
