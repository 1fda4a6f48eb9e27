"""A stretch of a line, with its thickness and its steel summed up."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median  # ten times as quick as NumPy's on so few values
from typing import Any

import numpy as np

from gpr.survey.chainage import Alignment
from gpr.survey.design import DesignProfile
from gpr.survey.grading.picks import THICKNESS_STEP_M, Picks
from gpr.survey.grading.spans import covers, difference, length_within
from gpr.survey.grading.thickness import LEAST_SEEN, Shares, Thickness
from gpr.survey.rules import Rules


@dataclass(frozen=True)
class SteelCount:
    """Only of the part of a section where such steel could be seen."""

    seen: float
    count: int | None
    spacing_m: float | None
    cover_m: float | None
    design_spacing_m: float | None
    design_count: int | None
    #: A phrase's key.
    verdict: str | None
    #: A person has added, moved or deleted pieces in it.
    is_edited: bool = False


@dataclass(frozen=True)
class Section:
    start: float
    end: float
    #: At its middle.
    design_m: float | None
    shares: Shares
    rebar: SteelCount
    arches: SteelCount
    #: Of the thickness, where any was measured.
    mean_m: float | None = None
    least_m: float | None = None
    mean_range_m: tuple[float, float] | None = None
    least_range_m: tuple[float, float] | None = None
    is_calibrated: bool = False


def section_edges(
    extent: tuple[float, float], alignment: Alignment, design: DesignProfile, longest_m: float
) -> list[float]:
    """Where the design changes, at breaks, and at round chainages, but with no sliver at either end."""
    changes = [*extent, *design.edges_m, *(stretch.from_m for stretch in alignment.stretches)]
    edges = [extent[0]]
    for low, high in pairwise(np.unique(np.clip(changes, *extent)).tolist()):
        shift_m = float(alignment.chainage_m(low)) - low
        cuts = np.arange(np.ceil((low + shift_m) / longest_m + 0.2), (high + shift_m) / longest_m - 0.2)
        edges += [*(cuts * longest_m - shift_m).tolist(), high]
    return edges


def expected_points(length_m: float) -> int:
    return round(length_m / THICKNESS_STEP_M)


def thickness_facts(thickness: Thickness, points: slice) -> dict[str, Any]:
    """The fields of a `Section` that sum up its thickness."""
    is_known = np.isfinite(thickness.trusted_m[points])
    if not is_known.any():
        return {}
    known_m = np.array(
        [m[points][is_known] for m in (thickness.trusted_m, thickness.least_m, thickness.most_m)]
    )
    # An error of the permittivity is the same at every point, so a mean is taken to be no surer than they.
    (mean_m, *mean_range_m), (least_m, *least_range_m) = known_m.mean(1).tolist(), known_m.min(1).tolist()
    return {
        "mean_m": mean_m,
        "least_m": least_m,
        "mean_range_m": tuple(mean_range_m),
        "least_range_m": tuple(least_range_m),
        "is_calibrated": bool(thickness.is_calibrated[points][is_known].all()),
    }


def count_steel(
    picks: Picks,
    hidden: np.ndarray,
    span: tuple[float, float],
    bounds: tuple[float, float],
    has_metres: bool,
    design_m: float | None,
    rules: Rules,
) -> SteelCount:
    """Of the picks from one of the `bounds` up to the other, but for those in `hidden` stretches."""
    length = span[1] - span[0]
    hidden = hidden[hidden[:, 1].searchsorted(span[0]) : hidden[:, 0].searchsorted(span[1], "right")]
    seen = length - length_within(hidden, *span)
    if seen < LEAST_SEEN * length:
        return SteelCount(max(seen, 0), None, None, None, design_m, None, "not_counted")
    inside = slice(*picks.at.searchsorted(bounds))
    is_seen = ~covers(hidden, picks.at[inside])
    at, depths_m = picks.at[inside][is_seen], picks.depth_m[inside][is_seen]
    steps = np.diff(at)[np.diff(hidden[:, 0].searchsorted(at)) == 0]  # none across a hidden stretch
    depths_m = depths_m[np.isfinite(depths_m)]
    expected, verdict = None, None
    if design_m:
        expected = round(seen / design_m)
        # Each stretch in sight may begin just after a piece, and so hold one fewer than its length suggests.
        in_sight = len(difference(np.array([span]), hidden)) if len(hidden) else 1
        allowed = max(rules.steel_tolerance * expected, in_sight)
        verdict = "too_few" if expected - len(at) > allowed else "as_designed"
    elif design_m == 0:
        # A pipe or a joint's waterstop now and then is not a row of steel.
        expected, verdict = 0, "not_designed" if len(at) > max(0.3 * seen, 2) else "as_designed"
    return SteelCount(
        seen,
        len(at),
        median(steps.tolist()) if has_metres and len(steps) > 1 else None,
        median(depths_m.tolist()) if len(depths_m) else None,
        design_m,
        expected,
        verdict,
    )
