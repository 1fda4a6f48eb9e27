"""A simulated line's truth, in the rows and columns of its B-scan."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gpr.lining.bscan import Axis, Scale
from gpr.lining.columns import KINDS
from gpr.lining.structure import STEEL_COLUMNS
from gpr.physics import echo_time_ns
from gpr.simulate.truth import CLASSES, Truth
from gpr.training.view import STRUCTURE_LABELS, Outline

#: Water is so slow that the echo of a cavity's bottom is lost in its ringing. Its box stops here.
_MOST_WATER_PERIODS = 1.5
#: A cavity whose top is this near the lining's back, or nearer, leaves the thickness as it is.
_AT_THE_BACK_M = 0.02
#: Bars in this part of the lining are the near layer.
_NEAR_LAYER = 0.5


@dataclass(frozen=True)
class Frame:
    """Where an echo lands in a B-scan."""

    down: Axis
    along: Axis
    dt_ns: float
    zero_ns: float
    rows_per_period: float
    recorded_rows: int

    def rows(self, time_ns: ArrayLike) -> np.ndarray:
        return self.down.position_of(np.add(time_ns, self.zero_ns) / self.dt_ns)


def outlines(truth: Truth, frame: Frame, scale: Scale) -> list[Outline]:
    margin, found = scale.margin_periods * frame.rows_per_period, []
    for defect in truth.defects:
        traces = np.linspace(defect.start_m, defect.end_m, len(defect.top_ns)) / truth.dx_m
        top, bottom = frame.rows(defect.top_ns), frame.rows(defect.bottom_ns)
        if defect.label == "CS":
            bottom = np.minimum(bottom, top + _MOST_WATER_PERIODS * frame.rows_per_period)
        heard = top < frame.recorded_rows - 2
        if heard.sum() > 1:
            top, bottom = np.maximum(top - margin, 0), np.minimum(bottom + margin, frame.recorded_rows)
            columns = frame.along.position_of(traces)
            found.append(Outline(CLASSES.index(defect.label), columns[heard], top[heard], bottom[heard]))
    return found


def structure(truth: Truth, frame: Frame, width: int, reference: np.ndarray | None) -> np.ndarray:
    """As `View.structure`. `reference` is the reference gap's visibility at each trace.

    Only the near layer of bars is labelled, since it hides a far one.
    """
    columns = np.arange(width) + 0.5
    traces = frame.along.index_at(columns)
    at_m, stacked = traces * truth.dx_m, np.zeros((len(STRUCTURE_LABELS), 2, width), np.float32)
    labels = dict(zip(STRUCTURE_LABELS, stacked, strict=True))

    def at_columns(at_traces: list[float] | np.ndarray) -> np.ndarray:
        return np.interp(traces, np.arange(len(truth.back_ns)), at_traces)

    back_m, ground = at_columns(truth.lining_depth_m), (truth.permittivity, truth.antenna_offset_m)
    # Thickness counts from the face, so what the antenna's height adds all along the line is left out.
    lift_ns = np.median(truth.back_ns - echo_time_ns(truth.lining_depth_m, *ground))
    labels["back"][:] = ~_hidden(truth, at_m, back_m), frame.rows(at_columns(truth.back_ns) - lift_ns)
    for kind, spread in STEEL_COLUMNS.items():
        deepest_m = _NEAR_LAYER * back_m.mean() if kind == "rebar" else np.inf
        if pieces := [(p.at_m, p.depth_m) for p in truth.steel if p.kind == kind and p.depth_m < deepest_m]:
            places_m, depths_m = np.transpose(pieces)
            away = np.abs(columns[:, None] - frame.along.position_of(places_m / truth.dx_m))
            rows = frame.rows(echo_time_ns(depths_m, *ground))
            labels[kind][:] = np.exp(-((away.min(1) / spread) ** 2) / 2), rows[away.argmin(1)]
    for defect in sorted(truth.defects, key=lambda defect: -defect.top_m):  # the shallower one is seen
        under = (at_m >= defect.start_m) & (at_m <= defect.end_m)
        top_ns = np.interp(
            at_m[under], np.linspace(defect.start_m, defect.end_m, len(defect.top_ns)), defect.top_ns
        )
        labels["top"][0, under], labels["top"][1, under] = 1, frame.rows(top_ns)
        labels["class"][:, under] = [[1], [CLASSES.index(defect.label)]]
        labels["height"][:, under] = [[defect.height_m is not None], [np.log(defect.height_m or 1)]]
    for kind in KINDS:
        labels[kind][0] *= labels[kind][1] < frame.recorded_rows - 2
    for name in ("class", "height"):
        labels[name][0] *= labels["top"][0]
    if reference is not None:
        labels["visibility"][:] = np.ones(width), np.log(at_columns(reference))
    return stacked


def _hidden(truth: Truth, at_m: np.ndarray, back_m: np.ndarray) -> np.ndarray:
    """Where the back's echo is lost, or comes at another time, behind a defect in the lining."""
    hidden = np.zeros(len(at_m), bool)
    for defect in truth.defects:
        under = (at_m >= defect.start_m) & (at_m <= defect.end_m)
        if defect.label != "BM" and under.any() and defect.top_m < back_m[under].min() - _AT_THE_BACK_M:
            hidden |= under
    return hidden
