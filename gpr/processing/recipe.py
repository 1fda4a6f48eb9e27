"""Recipe files: a list of steps in TOML."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gpr.errors import InputError, reason
from gpr.io import open_line
from gpr.io.user_text import read_toml
from gpr.processing.chain import DEFAULT_CHAIN, check_steps, step_text
from gpr.radargram import Applied
from gpr_utils.atomic import atomic_path

VERSION = 2
#: What `default` stands for in each version, so that a recipe keeps its result. No version means 1.
_DEFAULTS: dict[str, Iterable[str | Applied]] = {
    "1": ("time_zero:trim=false", "dewow", "bandpass", "background", "gain", "crop:from_ns=0"),
    "2": DEFAULT_CHAIN,
}
_PROCESSED_SUFFIXES = (".h5", ".hdf5", ".npy", ".sgy", ".segy", ".csv")


def read_recipe(path: str | os.PathLike[str]) -> tuple[Applied, ...]:
    """The checked steps of a recipe file, or the history of a line that this toolkit wrote.

    >>> clean = process(line, read_recipe("recipe.toml"))
    """
    path = Path(path)
    try:
        if path.suffix.lower() in _PROCESSED_SUFFIXES:
            steps = check_steps(open_line(path).header.history)
        else:
            steps = _listed(read_toml(path))
        if not steps:
            raise InputError('it lists no steps; a recipe is like steps = ["dewow", "agc:window_ns=10"]')
        return steps
    except (InputError, OSError) as error:
        raise InputError(f"the recipe {path.name}: {reason(error, path)}") from None


def write_recipe(steps: Iterable[str | Applied] | str, path: str | os.PathLike[str]) -> None:
    """Save steps as a recipe file, with `default` written out.

    >>> write_recipe(["default", "agc:window_ns=10"], "recipe.toml")
    """
    # A step's text is ASCII, which JSON and TOML quote alike.
    listed = "".join(f"    {json.dumps(step_text(applied))},\n" for applied in check_steps(steps))
    if not listed:
        raise InputError("a recipe needs at least one step")
    with atomic_path(path) as partial:
        partial.write_text(f"format_version = {VERSION}\nsteps = [\n{listed}]\n", "utf-8")


def _listed(document: dict[str, Any]) -> tuple[Applied, ...]:
    settings = {key.lower(): value for key, value in document.items()}
    version, entries = settings.pop("format_version", 1), settings.pop("steps", [])
    if (default := _DEFAULTS.get(str(version).removesuffix(".0"))) is None:
        raise InputError(f"its format_version is {version!r}, and this gpr-toolkit reads 1 to {VERSION}")
    if settings:
        raise InputError(f"{next(iter(settings))!r} is unknown; the keys are format_version and steps")
    if not isinstance(entries, list):
        raise InputError('steps must be a list: steps = ["dewow"], or [[steps]] with double brackets')
    return check_steps([_entry(number, entry) for number, entry in enumerate(entries, 1)], default)


def _entry(number: int, entry: Any) -> str | Applied:
    if isinstance(entry, str):
        return entry
    arguments = {key.lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
    if "name" not in arguments:
        raise InputError(f'step {number} has no name; write name = "dewow"')
    return Applied(str(arguments.pop("name")), arguments)
