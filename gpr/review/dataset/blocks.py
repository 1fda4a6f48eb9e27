"""Where to cut checked stretches into blocks that all the lines at a chainage share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gpr.survey.grading.spans import union

#: In columns of the models' B-scan. The least is a little over a tile, for rounding and an uneven wheel.
LEAST_COLUMNS, MOST_COLUMNS, _USUAL_COLUMNS = 264, 1500, 400
#: A defect's diffraction tails reach about this far past its box.
TAIL_COLUMNS = 16
_STEP_COLUMNS = 4
#: What a cut costs if it leaves a narrow image, goes through a defect, or goes through its tails.
_NARROW, _THROUGH, _NEAR = 1e4, 1e2, 3.0


@dataclass(frozen=True)
class CheckedStretch:
    start: float
    end: float
    #: The length of line in one column of its B-scan.
    column: float


def blocks_of(stretches: Sequence[CheckedStretch], defects: np.ndarray) -> list[tuple[float, float]]:
    """Blocks that together hold all the stretches. `defects` are n x (start, end), of all their lines."""
    blocks: list[tuple[float, float]] = []
    for low, high in union((stretch.start, stretch.end) for stretch in stretches).tolist():
        inside = [stretch for stretch in stretches if low <= stretch.start <= high]
        blocks += pairwise(_cuts(low, high, inside, defects[(defects[:, 1] > low) & (defects[:, 0] < high)]))
    return blocks


def _cuts(low: float, high: float, stretches: list[CheckedStretch], defects: np.ndarray) -> list[float]:
    """The cheapest row of cuts from `low` to `high`, by dynamic programming over an even grid."""
    fine, coarse = min(s.column for s in stretches), max(s.column for s in stretches)
    least, usual = LEAST_COLUMNS * coarse, _USUAL_COLUMNS * coarse
    if high - low < 2 * least:
        return [low, high]
    places, step = np.linspace(low, high, int((high - low) / (_STEP_COLUMNS * coarse)) + 1, retstep=True)
    costs = np.zeros(len(places))

    def charge(start: float, end: float, cost: float) -> None:
        costs[places.searchsorted(start, "right") : places.searchsorted(end)] += cost

    for stretch in stretches:
        narrow = min(LEAST_COLUMNS * stretch.column, stretch.end - stretch.start)
        charge(stretch.start, stretch.start + narrow, _NARROW)
        charge(stretch.end - narrow, stretch.end, _NARROW)
    for start, end in defects.tolist():
        charge(start, end, _THROUGH)
        charge(start - TAIL_COLUMNS * coarse, end + TAIL_COLUMNS * coarse, _NEAR)

    # Antennas far apart share blocks that are too wide for the finer one, whose images are cut again.
    fewest = int(np.ceil(least / step - 1e-9))
    most = max(int(MOST_COLUMNS * fine / step), 2 * fewest + 1)
    by_length = np.log(np.arange(most, 0, -1) * step / usual) ** 2
    totals, before = np.full(len(places), np.inf), np.zeros(len(places), int)
    totals[0] = 0
    for i in range(fewest, len(places)):
        first = max(i - most, 0)
        options = totals[first : i - fewest + 1] + by_length[most - (i - first) : most - fewest + 1]
        best = int(options.argmin())
        totals[i], before[i] = options[best] + costs[i], first + best
    chosen = [len(places) - 1]
    while chosen[-1]:
        chosen.append(int(before[chosen[-1]]))
    return places[chosen[::-1]].tolist()
