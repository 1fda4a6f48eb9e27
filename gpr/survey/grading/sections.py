"""A line in stretches of one design, each with its thickness and its steel summed up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gpr.survey.chainage import Alignment
from gpr.survey.design import DesignValue, design_at
from gpr.survey.grading.picks import THICKNESS_STEP_M, Picks
from gpr.survey.grading.spans import covers, difference, length_within
from gpr.survey.grading.thickness import Thickness
from gpr.survey.rules import Rules

#: A count over less than this part of a section does not speak for it.
_LEAST_SEEN = 0.25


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


@dataclass(frozen=True)
class Section:
    start: float
    end: float
    design_m: float | None
    mean_m: float | None
    least_m: float | None
    measured_share: float
    pass_share: float | None
    rebar: SteelCount
    arches: SteelCount


def sections_of(
    extent: tuple[float, float],
    has_metres: bool,
    alignment: Alignment,
    designed: Sequence[DesignValue],
    thickness: Thickness,
    steel: dict[str, tuple[Picks, np.ndarray]],
    rules: Rules,
) -> list[Section]:
    """`steel` has the picks of `rebar` and of `arch`, each with the stretches that hide them."""
    changes = [*extent, *(m for value in designed for m in (value.from_m, value.to_m))]
    changes += [stretch.from_m for stretch in alignment.stretches]
    edges, step_m = [extent[0]], rules.section_m
    for low, high in pairwise(np.unique(np.clip(changes, *extent)).tolist()):
        # At round chainages, but with no sliver at either end.
        shift_m = float(alignment.chainage_m(low)) - low
        cuts = np.arange(np.ceil((low + shift_m) / step_m + 0.2), (high + shift_m) / step_m - 0.2)
        cuts = cuts * step_m - shift_m
        edges += [*cuts.tolist(), high] if has_metres else [high]
    middles = np.convolve(edges, [0.5, 0.5], "valid")
    design = {kind: design_at(designed, kind, middles) for kind in ("thickness", *steel)}
    sections = []
    for i, (start, end) in enumerate(pairwise(edges)):
        # A point on an edge belongs to the section after it, and the last section takes all that is left.
        bounds = start if i else -np.inf, end if i < len(middles) - 1 else np.inf
        points = slice(*thickness.back.at.searchsorted(bounds))
        values_m = thickness.trusted_m[points]
        known_m = values_m[np.isfinite(values_m)]
        expected = max(len(values_m), round((end - start) / THICKNESS_STEP_M) * has_metres, 1)
        rebar, arches = (
            _counted(picks, hidden, (start, end), bounds, has_metres, _known(design[kind][i]), rules)
            for kind, (picks, hidden) in steel.items()
        )
        sections.append(
            Section(
                start,
                end,
                _known(design["thickness"][i]),
                float(known_m.mean()) if len(known_m) else None,
                float(known_m.min()) if len(known_m) else None,
                len(known_m) / expected,
                thickness.pass_share(points),
                rebar,
                arches,
            )
        )
    return sections


def _known(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _counted(
    picks: Picks,
    hidden: np.ndarray,
    span: tuple[float, float],
    bounds: tuple[float, float],
    has_metres: bool,
    design_m: float | None,
    rules: Rules,
) -> SteelCount:
    length = span[1] - span[0]
    seen = length - length_within(hidden, *span)
    if seen < _LEAST_SEEN * length:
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
        allowed = max(rules.steel_tolerance * expected, len(difference(np.array([span]), hidden)))
        verdict = "too_few" if expected - len(at) > allowed else "as_designed"
    elif design_m == 0:
        # A pipe or a joint's waterstop now and then is not a row of steel.
        expected, verdict = 0, "not_designed" if len(at) > max(0.3 * seen, 2) else "as_designed"
    return SteelCount(
        seen,
        len(at),
        float(np.median(steps)) if has_metres and len(steps) > 1 else None,
        float(np.median(depths_m)) if len(depths_m) else None,
        design_m,
        expected,
        verdict,
    )
