"""One way out for every format."""

import os
from collections.abc import Callable
from pathlib import Path

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.formats import dzt, hdf5, npy, segy, text
from gpr.io.limits import check_shape
from gpr.radargram import Line
from gpr_utils.atomic import atomic_path

_WRITERS: dict[str, Callable[[Line, Path], None]] = {
    "h5": hdf5.write,
    "sgy": segy.write,
    "npy": npy.write,
    "csv": text.write,
    "dzt": dzt.write,
}
_OTHER_SPELLINGS = {"segy": "sgy", "hdf5": "h5"}


def write(line: Line, path: str | os.PathLike[str], format: str | None = None, *, axes: bool = True) -> None:
    """Save a line of any length, a block at a time. The file appears whole or not at all.

    format: png, h5, sgy, npy, csv or dzt; by default, the path's suffix.
    axes: whether a PNG has distance, time and depth axes, or is bare, one pixel to a sample.

    >>> gpr.write(gpr.open_line("LINE.DZT"), "line.sgy")
    """
    path = Path(path)
    format = (format or path.suffix).lower().lstrip(".")
    format = _OTHER_SPELLINGS.get(format, format)
    if format not in ("png", *_WRITERS):
        raise InputError(f"{path}: cannot write {format!r}; choose from png, {', '.join(_WRITERS)}")
    if isinstance(line, FileLine) and path.exists() and path.samefile(line.path):
        raise InputError(
            f"{path}: this is the file being read, and is never overwritten; choose another name"
        )
    check_shape(*line.shape)
    with atomic_path(path) as partial:
        if format == "png":
            from gpr.plot import write_png

            write_png(line, partial, axes=axes)
        else:
            _WRITERS[format](line, partial)
