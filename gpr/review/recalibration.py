"""What a correction of the lining's back does elsewhere, when a core lies in it."""

from dataclasses import dataclass

import numpy as np

from gpr.errors import InputError
from gpr.survey.grading.lines import Permittivity
from gpr.survey.grading.results import LineResult, Results

#: A smaller change moves a depth of 1 m by under 0.1 mm.
_SAME_PERMITTIVITY = 1e-3


@dataclass(frozen=True)
class LineChange:
    line: LineResult
    #: Before and after, of its first file whose value changes.
    permittivities: tuple[float | None, float | None]
    #: Numbers of thickness points.
    changed: int
    no_longer_failing: int
    newly_failing: int
    #: The number of defects that get another grade.
    regraded: int


class RecalibrationError(InputError):
    """An edit was not made, because it would change a permittivity and its author had not agreed to that."""

    def __init__(self, lines: list[LineChange]) -> None:
        super().__init__(f"a core lies there, so this would change the depths on {len(lines)} line(s)")
        self.lines = lines


def recalibrated(before: Results, after: Results) -> list[LineChange]:
    """The lines whose permittivity differs between two results of one record."""
    changes = []
    for old, new in zip(before.lines, after.lines, strict=True):
        pairs = ((file.permittivity, after.files[file.index].permittivity) for file in old.owned)
        if pair := next(((a.value, b.value) for a, b in pairs if _differs(a, b)), None):
            was, now = old.thickness, new.thickness
            grades = {defect.key: defect.grade for defect in old.defects}
            changes.append(
                LineChange(
                    new,
                    pair,
                    int(np.sum(~np.isclose(was.trusted_m, now.trusted_m, 0, 1e-4, equal_nan=True))),
                    int(np.sum(was.is_thin & ~now.is_thin)),
                    int(np.sum(~was.is_thin & now.is_thin)),
                    sum(defect.grade != grades.get(defect.key) for defect in new.defects),
                )
            )
    return changes


def _differs(old: Permittivity, new: Permittivity) -> bool:
    """Its range decides verdicts too."""
    values = [[p.value or 0, p.least or 0, p.most or 0] for p in (old, new)]
    return not np.allclose(values[0], values[1], 0, _SAME_PERMITTIVITY)
