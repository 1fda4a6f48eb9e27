"""A toolkit for ground-penetrating radar."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gpr.errors import InputError, InputWarning

if TYPE_CHECKING:
    from gpr.io import open_line, read, write
    from gpr.pipeline import detect
    from gpr.radargram import Radargram

__all__ = ["InputError", "InputWarning", "Radargram", "detect", "open_line", "read", "write"]

# Imported on first use, so that `gpr --help` does not wait for NumPy.
_HOMES = {
    "Radargram": "gpr.radargram",
    "detect": "gpr.pipeline",
    "open_line": "gpr.io",
    "read": "gpr.io",
    "write": "gpr.io",
}


def __getattr__(name: str) -> Any:
    if name == "io":
        return import_module("gpr.io")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'gpr' has no attribute {name!r}")
