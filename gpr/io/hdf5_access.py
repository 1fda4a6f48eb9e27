"""What the two HDF5 formats share: opening the file, and a dataset as a line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.notices import decoding
from gpr.radargram import Header

SIGNATURE = b"\x89HDF\r\n\x1a\n"
_BEST_COMPRESSION = 1100  # deflate reaches 1,032 to 1


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    import h5py

    with decoding("HDF5 file"), h5py.File(path, "r", locking=False) as file:
        yield file


def has_member(path: Path, head: bytes, name: str) -> bool:
    try:
        if head.startswith(SIGNATURE):
            with opened(path) as file:
                return name in file
    except InputError:
        pass
    return False


def numbers(file: Any, name: str, most_axes: int = 2) -> Any:
    """A dataset of real numbers that lies within this file, checked before anything is read from it."""
    found = file[name]
    if found.file != file or found.is_virtual or found.external:
        raise InputError(f"its {name} is stored in another file, which is not followed")
    if found.dtype.kind not in "iuf" or not 1 <= found.ndim <= most_axes:
        raise InputError(f"its {name} is {found.dtype} of shape {found.shape}, not a matrix of real numbers")
    if found.nbytes > _BEST_COMPRESSION * file.id.get_filesize():
        raise InputError(f"its {name} claims the shape {found.shape}, which the file is too small to hold")
    return found


def dataset_line(path: Path, dataset: Any, header: Header, details: dict[str, str]) -> FileLine:
    name, shape = dataset.name, (len(dataset), dataset.shape[1] if dataset.ndim == 2 else 1)

    def fetch(start: int, stop: int) -> np.ndarray:
        with opened(path) as file:
            stored = file[name]
            return stored[:, start:stop] if stored.ndim == 2 else stored[:][:, None][:, start:stop]

    return FileLine(path, header, shape, fetch, details)
