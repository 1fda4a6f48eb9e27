"""Recipe files: a list of steps in TOML."""

import os
from pathlib import Path
from typing import Any

from gpr.errors import InputError, reason
from gpr.io import open_line
from gpr.io.user_text import read_toml
from gpr.processing.chain import check_steps
from gpr.radargram import Applied

VERSION = 1
_PROCESSED_SUFFIXES = (".h5", ".hdf5", ".npy", ".sgy", ".segy", ".csv")


def read_recipe(path: str | os.PathLike[str]) -> tuple[Applied, ...]:
    """The checked steps of a recipe file, or the history of a line that this toolkit wrote."""
    path = Path(path)
    try:
        if path.suffix.lower() in _PROCESSED_SUFFIXES:
            steps: list[str | Applied] = list(open_line(path).header.history)
        else:
            steps = _listed(read_toml(path))
        if not steps:
            raise InputError('it lists no steps; a recipe is like steps = ["dewow", "agc:window_ns=10"]')
        return check_steps(steps)
    except (InputError, OSError) as error:
        raise InputError(f"the recipe {path.name}: {reason(error, path)}") from None


def _listed(document: dict[str, Any]) -> list[str | Applied]:
    settings = {key.lower(): value for key, value in document.items()}
    version, entries = settings.pop("format_version", VERSION), settings.pop("steps", [])
    if str(version).removesuffix(".0") != str(VERSION):
        raise InputError(f"its format_version is {version!r}, and this gpr-toolkit reads {VERSION}")
    if settings:
        raise InputError(f"{next(iter(settings))!r} is unknown; the keys are format_version and steps")
    if not isinstance(entries, list):
        raise InputError('steps must be a list: steps = ["dewow"], or [[steps]] with double brackets')
    return [_entry(number, entry) for number, entry in enumerate(entries, 1)]


def _entry(number: int, entry: Any) -> str | Applied:
    if isinstance(entry, str):
        return entry
    arguments = {key.lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
    if "name" not in arguments:
        raise InputError(f'step {number} has no name; write name = "dewow"')
    return Applied(str(arguments.pop("name")), arguments)
