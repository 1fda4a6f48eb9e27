"""Where a hole would confirm the most: at the worst findings, and at those with the lowest scores."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult, Results

#: Of each kind: this share of the findings, within these numbers.
_SHARE, _LEAST, _MOST = 0.1, 3, 20
#: A hole keeps this far from the steel that was found, if the defect is long enough for that.
_CLEAR_M = 0.15


@dataclass(frozen=True)
class Hole:
    line: LineResult
    defect: Defect
    at: float
    why: Literal["worst", "doubtful"]


def by_severity(results: Results) -> list[tuple[LineResult, Defect]]:
    """Every defect, the worst first: by grade, then by the least concrete over it, then by length."""

    def severity(pair: tuple[LineResult, Defect]) -> tuple[float, ...]:
        defect = pair[1]
        grade = -1 if defect.grade is None else defect.grade
        return -grade, np.inf if defect.top_m is None else round(defect.top_m, 2), -(defect.length_m or 0)

    return sorted(((line, defect) for line in results.lines for defect in line.defects), key=severity)


def holes_to_drill(results: Results) -> list[Hole]:
    """Findings that have no place in metres, or have been drilled, are left out."""
    ranked = [
        (line, d) for line, d in by_severity(results) if d.length_m is not None and d.verdict != "drilling"
    ]
    count = min(max(math.ceil(_SHARE * len(ranked)), _LEAST), _MOST)
    scored = (pair for pair in ranked[count:] if pair[1].origin != "drawn")
    doubtful = sorted(scored, key=lambda pair: pair[1].score)[:count]
    return [
        *(Hole(line, defect, _clear_of_steel(line, defect), "worst") for line, defect in ranked[:count]),
        *(Hole(line, defect, _clear_of_steel(line, defect), "doubtful") for line, defect in doubtful),
    ]


def _clear_of_steel(line: LineResult, defect: Defect) -> float:
    """In the middle half of the defect, as near its centre as the bars and arches allow."""
    middle, reach_m = (defect.start + defect.end) / 2, (defect.end - defect.start) / 4
    places = middle + np.linspace(-reach_m, reach_m, 41)
    steel = np.concatenate([line.rebar.at, line.arches.at])
    steel = steel[np.abs(steel - middle) < reach_m + _CLEAR_M]
    clear_m = np.abs(places[:, None] - steel).min(axis=1, initial=_CLEAR_M)
    return float(places[np.argmax(clear_m - 0.02 * np.abs(places - middle))])
