"""Writing a table for programs, which is also safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from gpr_utils.atomic import atomic_path

_FORMULA = ("=", "+", "-", "@")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        table = csv.writer(file)
        table.writerow(columns)
        table.writerows(rows)


def path_cell(name: str) -> str:
    """A spreadsheet would run some names as formulas. With `./` in front it is text, and the same path."""
    return f"./{name}" if name.lstrip().startswith(_FORMULA) else name


def text_cell(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(_FORMULA) else text
