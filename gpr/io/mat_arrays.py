"""The real arrays of a MATLAB file, by name. Those in a structure or a cell are named like `survey.data`.

SciPy's reader is not used, since a damaged file makes it crash the process.
"""

import math
import struct
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.hdf5_access import SIGNATURE, numbers, opened
from gpr.io.limits import MAX_WHOLE_BYTES, check_bytes
from gpr.io.notices import decoding
from gpr.io.records import read_at

_HEADER_BYTES, _HDF5_AT = 128, 512
_ORDERS = {b"IM": "<", b"MI": ">"}
#: An element's type. MATLAB stores whole numbers in the smallest that holds them, whatever their class.
_STORED = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_MATRIX, _COMPRESSED = 14, 15
_CLASSES = {6: "f8", 7: "f4", 8: "i1", 9: "u1", 10: "i2", 11: "u2", 12: "i4", 13: "u4", 14: "i8", 15: "u8"}
_CELL, _STRUCTURE = 1, 2
_COMPLEX_OR_LOGICAL = 0x0A00
_CLASS_NAMES = ("double", "single", "int", "uint")


def is_mat(head: bytes) -> bool:
    return head.startswith(b"MATLAB ") and head[126:128] in _ORDERS


def mat_arrays(path: Path) -> dict[str, np.ndarray]:
    status = path.stat()
    check_bytes(path.name, status.st_size, MAX_WHOLE_BYTES)
    return _load(path.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(1)  # finding a line, counting its channels and reading each all need the whole file
def _load(path: Path, changed_ns: int, size: int) -> dict[str, np.ndarray]:
    head = read_at(path, 0, _HDF5_AT + len(SIGNATURE))
    if not is_mat(head):
        raise InputError("not a MATLAB file of version 5 to 7.3; save it again with MATLAB's -v7")
    if head.endswith(SIGNATURE):
        with opened(path) as file:
            return _from_hdf5(file)
    order, arrays, unpacked = _ORDERS[head[126:128]], dict[str, np.ndarray](), 0
    with decoding("MATLAB file"):
        for kind, body in _elements(np.fromfile(path, np.uint8).data[_HEADER_BYTES:], order):
            if kind == _COMPRESSED:
                content = zlib.decompressobj().decompress(body, MAX_WHOLE_BYTES + 1)
                check_bytes("unpacked, it", unpacked := unpacked + len(content), MAX_WHOLE_BYTES)
                kind, body = next(_elements(memoryview(content), order))
            if kind == _MATRIX:
                arrays.update(_arrays(body, order, ""))
    return arrays


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """Each one's type and bytes. One of up to four bytes shares a word with its tag."""
    at = 0
    while at + 8 <= len(content):
        kind, size = struct.unpack_from(f"{order}2I", content, at)
        if kind >> 16:
            yield kind & 0xFFFF, content[at + 4 : at + 4 + min(kind >> 16, 4)]
            at += 8
            continue
        if not kind or at + 8 + size > len(content):
            raise InputError("it is cut off or damaged")
        yield kind, content[at + 8 : at + 8 + size]
        at += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _arrays(matrix: memoryview, order: str, name: str) -> Iterator[tuple[str, np.ndarray]]:
    parts = _elements(matrix, order)
    if len(first := [body for _, body in islice(parts, 3)]) < 3:  # an empty cell
        return
    flags = struct.unpack_from(f"{order}I", first[0])[0]
    matlab_class, name = flags & 0xFF, name or bytes(first[2]).decode()
    if matlab_class in _CLASSES and name and not flags & _COMPLEX_OR_LOGICAL:
        kind, body = next(parts)
        shape = np.frombuffer(first[1], f"{order}i4").tolist()
        values = np.frombuffer(body, order + _STORED[kind]).reshape(shape, order="F")
        yield name, values.astype(_CLASSES[matlab_class], copy=False)
    elif matlab_class == _CELL:
        for number, (_, body) in enumerate(parts, 1):
            yield from _arrays(body, order, f"{name}.{number}")
    elif matlab_class == _STRUCTURE:
        width = struct.unpack_from(f"{order}i", next(parts)[1])[0]
        fields = np.frombuffer(next(parts)[1], f"S{width}").astype(str)
        is_single = math.prod(np.frombuffer(first[1], f"{order}i4").tolist()) == 1
        for index, (_, body) in enumerate(parts):
            number, field = divmod(index, len(fields))
            parent = name if is_single else f"{name}.{number + 1}"
            yield from _arrays(body, order, f"{parent}.{fields[field]}")


def _from_hdf5(file: Any) -> dict[str, np.ndarray]:
    """Version 7.3, which stores each array with its axes reversed."""
    names: list[str] = []
    file.visit(names.append)
    kept = [
        name
        for name in names
        if np.asarray(file[name].attrs.get("MATLAB_class", b"")).astype(str).item().startswith(_CLASS_NAMES)
        and getattr(file[name], "dtype", np.dtype(object)).kind in "iuf"
        and file[name].ndim <= 3
    ]
    check_bytes("unpacked, it", sum(file[name].nbytes for name in kept), MAX_WHOLE_BYTES)
    return {name.replace("/", "."): numbers(file, name, most_axes=3)[:].T for name in kept}
