"""Which files of a folder are lines."""

import os
from collections.abc import Iterator
from pathlib import Path

from gpr.errors import InputError
from gpr.io.catalogue import find_format


def files_under(folder: Path, skip: Path | None = None) -> Iterator[Path]:
    """Every file at any depth, in order, but for hidden ones and those in the folder `skip`."""
    skip = skip and skip.resolve()
    for parent, folders, names in os.walk(folder, onerror=_raise):
        here = Path(parent)
        folders[:] = sorted(f for f in folders if not f.startswith(".") and (here / f).resolve() != skip)
        yield from (here / name for name in sorted(names) if not name.startswith("."))


def _raise(error: OSError) -> None:
    raise error


def is_line(path: Path, layout: Path | None = None) -> bool:
    """Whether a file found in a folder is meant to be radar data, readable or not."""
    try:
        return path.is_file() and find_format(path) is not None
    except OSError:
        return True


def count_channels(path: Path, layout: Path | None = None) -> int:
    """1 for a file that cannot be read: opening it will give the reason."""
    try:
        found = find_format(path) if path.is_file() else None
        return found.channels(path) if found else 1
    except (InputError, OSError):
        return 1
