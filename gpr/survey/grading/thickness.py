"""Thickness against the design."""

from dataclasses import dataclass

import numpy as np

from gpr.processing.estimators.curves import true_runs
from gpr.survey.grading.picks import THICKNESS_STEP_M, Picks
from gpr.survey.rules import Rules


@dataclass(frozen=True)
class Thickness:
    """Each array has a value for each point of `back`."""

    back: Picks
    #: NaN where the back cannot be seen, or the record cannot be believed.
    trusted_m: np.ndarray
    design_m: np.ndarray
    #: A point is judged if it has a thickness, a design and a calibrated permittivity.
    is_judged: np.ndarray
    is_thin: np.ndarray

    def pass_share(self, points: slice = slice(None)) -> float | None:
        judged = np.count_nonzero(self.is_judged[points])
        return 1 - np.count_nonzero(self.is_thin[points]) / judged if judged else None


@dataclass(frozen=True)
class ThinStretch:
    start_m: float
    end_m: float
    #: At its thinnest point, measured against the design.
    least_m: float
    design_m: float
    grade: int


def judge(
    back: Picks, design_m: np.ndarray, is_spoilt: np.ndarray, is_calibrated: np.ndarray, rules: Rules
) -> Thickness:
    trusted_m = np.where(is_spoilt, np.nan, back.depth_m)
    is_judged = np.isfinite(trusted_m) & np.isfinite(design_m) & is_calibrated
    is_thin = is_judged & (trusted_m.round(3) < (rules.pass_ratio * design_m).round(3))
    return Thickness(back, trusted_m, design_m, is_judged, is_thin)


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
            stretches.append(
                ThinStretch(start_m, end_m, least_m, design_m, rules.thickness_grade(least_m / design_m))
            )
    return stretches
