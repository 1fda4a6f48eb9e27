"""The CSV tables of an inspection of parts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gpr.io.csv_table import path_cell, text_cell, write_csv
from gpr.parts.judging import PartVerdict

NAMES = ("defects.csv", "verdicts.csv")
#: The columns in metres are those of a tunnel's table, and stay empty.
_DEFECTS = ("file", "class", "score", "x0", "y0", "x1", "y1", "start_m", "end_m", "top_m")
_VERDICTS = ("file", "verdict", "defects", "class", "score", "reason")


def write_tables(parts: Mapping[str, PartVerdict], classes: Sequence[str], out: Path) -> None:
    write_csv(out / NAMES[0], _DEFECTS, _defects(parts, classes))
    write_csv(out / NAMES[1], _VERDICTS, _verdicts(parts, classes))


def _defects(parts: Mapping[str, PartVerdict], classes: Sequence[str]) -> Iterator[Sequence[object]]:
    for name, part in parts.items():
        for box, score, label in zip(part.found.boxes, part.found.scores, part.found.labels, strict=True):
            # Rounded a little outwards, so that a hairline keeps a width.
            corners = *map(math.floor, box[:2] + 0.4), *map(math.ceil, box[2:] - 0.4)
            yield path_cell(name), text_cell(classes[label]), f"{score:.3f}", *corners, "", "", ""


def _verdicts(parts: Mapping[str, PartVerdict], classes: Sequence[str]) -> Iterator[Sequence[object]]:
    for name, part in parts.items():
        found = part.found
        surest = (text_cell(classes[found.labels[0]]), f"{found.scores[0]:.3f}") if len(found) else ("", "")
        yield (
            path_cell(name),
            part.verdict,
            "" if part.problem else len(found),
            *surest,
            text_cell(part.problem),
        )
