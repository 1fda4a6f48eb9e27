"""Errors and warnings that name their file."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gpr.errors import InputError, InputWarning


def warn(path: Path, message: str) -> None:
    warnings.warn(f"{path}: {message}", InputWarning, stacklevel=2)


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    """Put the file's name before any `InputError` of the block."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(f"{path}: "):
            raise
        raise InputError(f"{path}: {error}") from error.__cause__


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Guard a call into another library's parser: none of them lists what it raises on a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"damaged {what} ({reason})") from error
