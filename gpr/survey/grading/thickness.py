"""Thickness with its range, and a verdict where that range is clear of the design."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpr.processing.estimators.curves import true_runs
from gpr.survey.grading.cavities import CAVITIES
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.picks import THICKNESS_STEP_M, Picks
from gpr.survey.grading.spans import covers, union
from gpr.survey.rules import Rules

#: Less than this part of a stretch does not speak for it, in a pass rate or in a count of steel.
LEAST_SEEN = 0.25
#: Of a back that a person drew, or that was stored without an error of its own.
_BACK_ERROR_PERIODS = 0.1
#: A cavity lies at the back if its top is no deeper than this under the back on either side of it.
_AT_BACK_M = 0.05
#: The back is looked for this many points to either side of a cavity.
_BESIDE_POINTS = 4
_ALL = slice(None)


@dataclass(frozen=True)
class Shares:
    """`measured` is a share of a stretch. The others are of its points that were held to a design.

    They are `None` where too few were. The true pass rate lies from `passed` to `passed + undecided`.
    """

    measured: float
    passed: float | None = None
    failed: float | None = None
    undecided: float | None = None


@dataclass(frozen=True)
class Thickness:
    """Each array has a value for each point of `back`."""

    back: Picks
    #: NaN where the back cannot be seen, or the record cannot be believed.
    trusted_m: np.ndarray
    #: The range that the error of the pick and that of the permittivity leave.
    least_m: np.ndarray
    most_m: np.ndarray
    #: `back`, `arches`, `drawn`, or `defect` for the concrete over a cavity.
    basis: np.ndarray
    design_m: np.ndarray
    is_calibrated: np.ndarray
    #: A point with a thickness, a design and a calibrated permittivity is judged if its whole range lies on
    #: one side of the limit, and otherwise undecided.
    is_judged: np.ndarray
    is_thin: np.ndarray
    is_undecided: np.ndarray

    def shares(self, points: slice = _ALL, expected: int = 0) -> Shares:
        """`expected` is the number of points that the stretch would have if files covered all of it."""
        values_m = self.trusted_m[points]
        total = max(len(values_m), expected, 1)
        measured, judged, thin, undecided = (
            int(np.count_nonzero(mask))
            for mask in (
                np.isfinite(values_m), self.is_judged[points], self.is_thin[points], self.is_undecided[points]
            )
        )  # fmt: skip
        if (held := judged + undecided) < LEAST_SEEN * total:
            return Shares(measured / total)
        return Shares(measured / total, (judged - thin) / held, thin / held, undecided / held)


@dataclass(frozen=True)
class ThinStretch:
    start_m: float
    end_m: float
    #: At its thinnest point, measured against the design.
    least_m: float
    least_range_m: tuple[float, float]
    design_m: float
    grade: int


def thickness_of(
    back: Picks,
    files: Sequence[FileResult],
    defects: Sequence[Defect],
    design_m: np.ndarray,
    is_spoilt: np.ndarray,
    rules: Rules,
) -> Thickness:
    """Measure and judge a line's points. Over a cavity, the thickness is the concrete that remains."""
    back = replace(back, time=back.time.copy(), depth_m=back.depth_m.copy(), sample=back.sample.copy())
    range_m, basis = np.full((2, len(back.at)), np.nan), np.full(len(back.at), "back", "U6")
    is_calibrated, limit_m = np.zeros(len(back.at), bool), (rules.pass_ratio * design_m).round(3)
    for file in files:
        own = np.flatnonzero(back.run == file.index)
        errors, basis[own] = _pick_errors(file, back.trace[own])
        range_m[:, own] = file.depth_range_m(back.sample[own], errors)
        is_calibrated[own] = file.permittivity.is_calibrated

    by_index, seen_m = {file.index: file for file in files}, back.depth_m.copy()
    for defect in (defect for defect in defects if defect.is_placed):
        if defect.label not in CAVITIES or defect.top_m is None or defect.top_ns is None:
            continue
        over = _points_over(defect, defect.top_m, back.at, seen_m, limit_m)
        over = over[~(back.depth_m[over] < defect.top_m)]
        back.depth_m[over], back.time[over], basis[over] = defect.top_m, defect.top_ns, "defect"
        back.sample[over] = [by_index[run].sample(defect.top_ns) for run in back.run[over].astype(int)]
        range_m[0, over], range_m[1, over] = defect.least_top_m, defect.most_top_m

    trusted_m, least_m, most_m = (np.where(is_spoilt, np.nan, m) for m in (back.depth_m, *range_m))
    is_held = np.isfinite(trusted_m) & np.isfinite(design_m) & is_calibrated
    is_thin = is_held & (most_m.round(3) < limit_m)
    is_judged = is_thin | (is_held & (least_m.round(3) >= limit_m))
    return Thickness(
        back, trusted_m, least_m, most_m, basis, design_m, is_calibrated,
        is_judged, is_thin, is_held & ~is_judged,
    )  # fmt: skip


def _pick_errors(file: FileResult, traces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The back's error in samples at these traces, and its basis."""
    structure, is_drawn = file.assessment.structure, covers(union(file.review.corrected), traces)
    errors, basis = np.full(len(traces), np.nan), np.where(is_drawn, "drawn", "back").astype("U6")
    if (quality := structure.back_quality) and len(
        read := np.flatnonzero(np.isfinite(structure.back.samples))
    ):
        nearest = read[
            np.interp(traces, structure.back.traces[read], np.arange(len(read))).round().astype(int)
        ]
        errors[~is_drawn] = quality.errors[nearest][~is_drawn]
        basis[quality.from_arches[nearest] & ~is_drawn] = "arches"
    return np.where(np.isfinite(errors), errors, _BACK_ERROR_PERIODS * file.period_samples), basis


def _points_over(
    defect: Defect, top_m: float, at: np.ndarray, seen_m: np.ndarray, limit_m: np.ndarray
) -> np.ndarray:
    """The points at which a cavity's top is the end of the concrete."""
    first, last = int(at.searchsorted(defect.start)), int(at.searchsorted(defect.end, "right"))
    if first == last:  # it lies between two points, and is not to slip through
        middle, half_m = (defect.start + defect.end) / 2, THICKNESS_STEP_M / 2
        first, last = at.searchsorted([middle - half_m, middle + half_m]).tolist()
    points, near_m = np.arange(first, last), seen_m[max(first - _BESIDE_POINTS, 0) : last + _BESIDE_POINTS]
    # A cavity may also lie in the rock, and then the depth of its top would pass a thin lining.
    if top_m <= np.nanmax(near_m, initial=-np.inf) + _AT_BACK_M:
        return points
    return points[top_m < limit_m[points]]


def point_spans(at_m: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The runs of neighbouring points in a mask, as indices and as the stretches that they stand for."""
    jumps = np.flatnonzero(np.diff(at_m) > 1.5 * THICKNESS_STEP_M) + 1
    runs = true_runs(np.insert(mask, jumps, False))
    runs -= (jumps + np.arange(len(jumps))).searchsorted(runs[:, :1])
    half_m = THICKNESS_STEP_M / 2
    return runs, np.column_stack([at_m[runs[:, 0]] - half_m, at_m[runs[:, 1] - 1] + half_m])


def thin_stretches(thickness: Thickness, extent: tuple[float, float], rules: Rules) -> list[ThinStretch]:
    runs, spans = point_spans(thickness.back.at, thickness.is_thin)
    stretches = []
    for (first, last), (start_m, end_m) in zip(runs.tolist(), spans.clip(*extent).tolist(), strict=True):
        if end_m - start_m >= rules.least_thin_m - 1e-6:
            i = first + np.argmin(thickness.trusted_m[first:last] / thickness.design_m[first:last])
            least_m, design_m = float(thickness.trusted_m[i]), float(thickness.design_m[i])
            range_m = float(thickness.least_m[i]), float(thickness.most_m[i])
            grade = rules.thickness_grade(least_m / design_m)
            stretches.append(ThinStretch(start_m, end_m, least_m, range_m, design_m, grade))
    return stretches
