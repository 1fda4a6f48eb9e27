"""Which files of a folder are lines."""

import os
from pathlib import Path

from gpr.errors import InputError
from gpr.io.catalogue import SIDECARS, find_format
from gpr.io.formats import image
from gpr.io.formats.image import is_bscan
from gpr.io.formats.raw import Layout
from gpr.io.records import read_at

__all__ = ["count_channels", "files_under", "is_bscan", "is_line", "lines_among"]

_HIDDEN = (".", "$RECYCLE.BIN", "System Volume Information")


def files_under(folder: Path, skip: Path | None = None) -> tuple[list[Path], list[OSError]]:
    """Every file at any depth, in order, and an error for each folder that could not be listed.

    Hidden files and the folder `skip` are left out.
    """
    skip = skip and skip.resolve()
    files, errors = list[Path](), list[OSError]()
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        here = Path(parent)
        folders[:] = sorted(f for f in folders if not f.startswith(_HIDDEN) and (here / f).resolve() != skip)
        files += [here / name for name in sorted(names) if not name.startswith(".")]
    return files, errors


def lines_among(files: list[Path], layout: Layout | None = None) -> list[Path]:
    """The lines among all the files of a folder.

    Beside radar files, images are site photographs or plots of those same files, and so are not lines.
    """
    lines = [path for path in files if is_line(path, layout)]
    return [path for path in lines if not _is_image(path)] or lines


def _is_image(path: Path) -> bool:
    try:
        return path.suffix.lower() in image.SUFFIXES or image.sniff(path, read_at(path, 0, 16))
    except OSError:
        return False


def is_line(path: Path, layout: Layout | None = None) -> bool:
    """Whether a file found in a folder is meant to be radar data, readable or not."""
    if not path.is_file():
        return False
    if layout and layout.covers(path):
        return path.name != layout.name and (
            "suffix" in layout.settings or path.suffix.lower() not in SIDECARS
        )
    try:
        found = find_format(path)
        return found is not None and found.is_line(path)
    except OSError:
        return True


def count_channels(path: Path, layout: Layout | None = None) -> int:
    """1 for a file that cannot be read: opening it will give the reason."""
    if not path.is_file():
        return 1
    try:
        found = layout if layout and layout.covers(path) else find_format(path)
        return max(found.channels(path), 1) if found else 1
    except (InputError, OSError):
        return 1
