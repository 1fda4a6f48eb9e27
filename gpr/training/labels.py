"""A simulated line's truth, in the rows and columns of its picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gpr.lining.bscan import Axis, Scale
from gpr.lining.structure import STEEL_COLUMNS
from gpr.physics import echo_time_ns
from gpr.simulate.truth import CLASSES, Truth
from gpr.training.view import Outline
from gpr.training.warp import Warp

#: Water is so slow that the echo of a cavity's bottom is lost in its ringing. Its box stops here.
_MOST_WATER_PERIODS = 1.5
#: A cavity whose top is this near the lining's back, or nearer, leaves the thickness as it is.
_AT_THE_BACK_M = 0.02
#: Bars in this part of the lining are the near layer.
_NEAR_LAYER = 0.5


@dataclass(frozen=True)
class Frame:
    """Where an echo lands in a picture."""

    down: Axis
    along: Axis
    dt_ns: float
    zero_ns: float
    warp: Warp
    rows_per_period: float
    recorded_rows: int

    def rows(self, time_ns: ArrayLike, traces: np.ndarray) -> np.ndarray:
        moved_ns = self.warp.moved_ns(np.asarray(time_ns), traces)
        return self.down.position_of((moved_ns + self.zero_ns) / self.dt_ns)


def outlines(truth: Truth, frame: Frame, scale: Scale) -> list[Outline]:
    margin, found = scale.margin_periods * frame.rows_per_period, []
    for defect in truth.defects:
        traces = np.linspace(defect.start_m, defect.end_m, len(defect.top_ns)) / truth.dx_m
        top, bottom = frame.rows(defect.top_ns, traces), frame.rows(defect.bottom_ns, traces)
        if defect.label == "CS":
            bottom = np.minimum(bottom, top + _MOST_WATER_PERIODS * frame.rows_per_period)
        heard = top < frame.recorded_rows - 2
        if heard.sum() > 1:
            top, bottom = np.maximum(top - margin, 0), np.minimum(bottom + margin, frame.recorded_rows)
            columns = frame.along.position_of(traces)
            found.append(Outline(CLASSES.index(defect.label), columns[heard], top[heard], bottom[heard]))
    return found


def structure(truth: Truth, frame: Frame, width: int) -> np.ndarray:
    """As `View.structure`. Only the near layer of bars is labelled, since it hides a far one."""
    columns = np.arange(width) + 0.5
    traces = frame.along.index_at(columns)
    labels = np.zeros((3, 2, width), np.float32)

    def rows(depth_m: ArrayLike, at: np.ndarray) -> np.ndarray:
        return frame.rows(echo_time_ns(depth_m, truth.permittivity, truth.antenna_offset_m), at)

    back_m = np.interp(traces, np.arange(len(truth.lining_depth_m)), truth.lining_depth_m)
    labels[0] = ~_hidden(truth, traces * truth.dx_m, back_m), rows(back_m, traces)
    near_m = _NEAR_LAYER * back_m.mean()
    for index, (kind, spread) in enumerate(STEEL_COLUMNS.items(), 1):
        pieces = [
            (piece.at_m / truth.dx_m, piece.depth_m)
            for piece in truth.steel
            if piece.kind == kind and (kind == "arch" or piece.depth_m < near_m)
        ]
        if pieces:
            at, depth_m = np.transpose(pieces)
            away = np.abs(columns[:, None] - frame.along.position_of(at))
            labels[index] = np.exp(-((away.min(1) / spread) ** 2) / 2), rows(depth_m, at)[away.argmin(1)]
    labels[:, 0] *= labels[:, 1] < frame.recorded_rows - 2
    return labels


def _hidden(truth: Truth, at_m: np.ndarray, back_m: np.ndarray) -> np.ndarray:
    """Where the back's echo is lost, or comes at another time, behind a defect in the lining."""
    hidden = np.zeros(len(at_m), bool)
    for defect in truth.defects:
        under = (at_m >= defect.start_m) & (at_m <= defect.end_m)
        if defect.label != "BM" and under.any() and defect.top_m < back_m[under].min() - _AT_THE_BACK_M:
            hidden |= under
    return hidden
