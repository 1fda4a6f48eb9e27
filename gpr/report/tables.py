"""The CSV tables."""

import csv
from collections.abc import Iterable
from pathlib import Path

from gpr.io.atomic import atomic_path
from gpr.report.results import LineResult

DEFECT_COLUMNS = (
    "file",
    "class",
    "score",
    "x0",
    "y0",
    "x1",
    "y1",
    "start_m",
    "end_m",
    "top_m",
    "top_ns",
    "channel",
)


def write_defects(results: Iterable[LineResult], path: Path) -> None:
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        table = csv.writer(file)
        table.writerow(DEFECT_COLUMNS)
        for result in results:
            for f in result.examined.assessment.findings if result.examined else ():
                measures = (
                    "" if value is None else f"{value:.3f}"
                    for value in (f.start_m, f.end_m, f.top_m, f.top_ns)
                )
                box = f.x0, f.y0, f.x1, f.y1
                table.writerow(
                    (_path_cell(result.file), f.label, f"{f.score:.3f}", *box, *measures, result.channel)
                )


def _path_cell(name: str) -> str:
    """A spreadsheet would run some names as formulas. With `./` in front it is text, and the same path."""
    return f"./{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
