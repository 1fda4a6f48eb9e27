"""Outputs that appear whole or not at all, even after a power cut."""

import os
import platform
import shutil
import stat
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_PREFIX = ".partial-"
#: Whether another computer's writer still runs cannot be asked, so its file is left for this long.
_ABANDONED_AFTER_S = 24 * 3600
_RETRY_WAITS_S = (0.02, 0.1, 0.4)


@contextmanager
def atomic_path(path: str | os.PathLike[str], *, flush: bool = True) -> Iterator[Path]:
    """Give a temporary path beside `path`, which becomes `path` if the block ends without an error.

    It keeps the suffix, for libraries that choose a format by it, and is hidden, so that what a killed
    process leaves behind is never taken for an input; the next process to write in that folder removes it.
    The block may make a folder there. `tempfile` would not do: on Windows, what it makes stays closed to
    other users after the move.

    flush: wait until it is on the disk. Only what can be made again, and is checked when read, may skip that.

    >>> with atomic_path("notes.txt") as partial:
    ...     _ = partial.write_text("whole")
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep_once(path.parent.absolute())
    partial = path.with_name(f"{_PREFIX}{_host()}-{os.getpid()}-{os.urandom(4).hex()}{path.suffix}")
    try:
        yield partial
        if flush:
            _flush(partial)
        _replace(partial, path)
        if flush:
            _flush_names(path.parent)
    except OSError as error:
        if error.filename in (partial, str(partial)):  # a name that the user never chose
            raise type(error)(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        _remove(partial)


def remove_leftovers(folder: Path) -> None:
    """Delete what killed writers left in this folder. What a running one writes stays."""
    for partial in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if _is_abandoned(partial):
                _remove(partial)


_sweep_once = cache(remove_leftovers)


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses while either file is open: briefly in a virus scanner, and for good in Excel."""
    for wait_s in _RETRY_WAITS_S:
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(wait_s)
    try:
        partial.replace(path)
    except PermissionError as error:
        cause = "it is open in another program, or read-only"
        raise PermissionError(error.errno, cause, str(path)) from error


def _host() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"


def _is_abandoned(partial: Path) -> bool:
    from psutil import pid_exists

    match partial.name.removeprefix(_PREFIX).split("-"):
        case [host, pid, *_] if host == _host() and pid.isdecimal():
            return not pid_exists(int(pid))
    return time.time() - partial.stat().st_mtime > _ABANDONED_AFTER_S


def _flush(path: Path) -> None:
    if path.is_dir():
        for child in path.iterdir():
            _flush(child)
        _flush_names(path)
        return
    # Windows flushes only what is open for writing.
    mode = path.stat().st_mode
    if is_read_only := not mode & stat.S_IWUSR:
        path.chmod(mode | stat.S_IWUSR)
    with path.open("r+b") as file:
        os.fsync(file)
    if is_read_only:
        path.chmod(mode)


def _flush_names(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot, and keep names safe by other means
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove(path: Path) -> None:
    """As far as it can, since an error here would hide the one that stopped the writer."""
    with suppress(OSError):
        for each in (path, *path.rglob("*")):
            if not each.is_symlink():
                each.chmod(stat.S_IRWXU)  # Windows deletes nothing that is read-only
        shutil.rmtree(path) if path.is_dir() else path.unlink()
