"""The lining's back and the steel along a whole line, each place from the one file that speaks for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gpr.lining.structure import Points
from gpr.survey.grading.limitations import LEAST_REBAR_MHZ
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.spans import covers

THICKNESS_STEP_M = 0.25
#: A wheel file's last trace may fall this short of a round length.
_SLACK_M = 0.02

Owned = dict[FileResult, np.ndarray]


@dataclass(frozen=True)
class Picks:
    """In order along the line. What cannot be known is NaN."""

    at: np.ndarray
    #: Nanoseconds after time zero; in an image, the row.
    time: np.ndarray
    depth_m: np.ndarray
    #: The index of the run, and the place in its file.
    run: np.ndarray
    trace: np.ndarray
    sample: np.ndarray


def back_of(owned: Owned, has_metres: bool) -> Picks:
    """At round distances if the line has them, and otherwise where the network read it."""
    if not has_metres:
        return _gathered(owned, lambda file: file.assessment.structure.back)
    rows = []
    for file, spans in owned.items():
        back = file.assessment.structure.back
        for low, high in spans:
            first, last = (low - _SLACK_M) / THICKNESS_STEP_M, (high + _SLACK_M) / THICKNESS_STEP_M
            at_m = np.arange(np.ceil(first), np.floor(last) + 1) * THICKNESS_STEP_M + 0.0
            traces = file.placement.trace(at_m)
            rows.append(_rows(file, at_m, traces, _between(back, traces)))
    picks = _sorted(rows)
    return Picks(*picks[:, np.diff(picks[0], prepend=-np.inf) > 0])


def rebar_of(owned: Owned) -> Picks:
    """What a coarse antenna takes for bars is no count, and is left out."""
    fine = {
        file: spans
        for file, spans in owned.items()
        if not (timing := file.assessment.timing) or timing.antenna_mhz >= LEAST_REBAR_MHZ
    }
    return _gathered(fine, lambda file: file.assessment.structure.rebar)


def arches_of(owned: Owned) -> Picks:
    return _gathered(owned, lambda file: file.assessment.structure.arches)


def _between(back: Points, traces: np.ndarray) -> np.ndarray:
    """Between two readings if both exist, else the nearer one: a gap is never bridged."""
    if not len(back.traces):
        return np.full(len(traces), np.nan)
    between = np.interp(traces, back.traces, back.samples)
    nearest = np.interp(traces, back.traces, np.arange(len(back.traces))).round().astype(int)
    return np.where(np.isfinite(between), between, back.samples[nearest])


def _gathered(owned: Owned, points_of: Callable[[FileResult], Points]) -> Picks:
    rows = []
    for file, spans in owned.items():
        points = points_of(file)
        at = file.placement.place(points.traces)
        rows.append(_rows(file, at, points.traces, points.samples)[:, covers(spans, at)])
    return Picks(*_sorted(rows))


def _rows(file: FileResult, at: np.ndarray, traces: np.ndarray, samples: np.ndarray) -> np.ndarray:
    return np.array(
        [at, file.time(samples), file.depth_m(samples), np.full(len(at), file.index), traces, samples]
    )


def _sorted(rows: Sequence[np.ndarray]) -> np.ndarray:
    joined = np.concatenate([np.zeros((6, 0)), *rows], axis=1)
    return joined[:, joined[0].argsort(kind="stable")]
