"""The first channel of a radar B-scan: its rows without their background, at an even strength."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpr.processing.engine.operators import filtered, smoothing_response
from gpr.processing.estimators.curves import median_trace
from gpr.processing.estimators.decay import decay_gain

#: Statistics are taken over boxes of this many columns, which averages a mesh's ripple out.
BOX_COLUMNS = 8
#: A median looks this many boxes each way: 11 m in all at 200 MHz, and 4 m at 900 MHz.
_REACH_BOXES = 12
_LEVEL_PERIODS = 2.5
#: Of the direct wave. It keeps rounding errors on a featureless line from being drawn as echoes.
_LEAST_LEVEL = 1e-3


class LineBackground:
    """One median trace and one gain curve for the whole line: the recipe `lining-1`."""

    reach_columns = 0

    def __init__(
        self, sample: np.ndarray, recorded_rows: int, row_ns: float, mhz: float, direct: float
    ) -> None:
        self._trace = median_trace(sample).astype(np.float32)[:, None]
        varying = (sample - self._trace)[:recorded_rows]
        gain = np.pad(decay_gain(varying, row_ns, mhz), (0, len(sample) - recorded_rows))[:, None]
        level = max(float(np.quantile(np.abs(varying * gain[:recorded_rows]), 0.8)), _LEAST_LEVEL * direct)
        self._gain = 1.5 * gain / level

    def remove(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self._trace) * self._gain


class LocalBackground:
    """A running median, and a gain against the clutter nearby: the recipe `lining-2`.

    The antenna rings with whatever steel is under it, so the background changes from pour to pour. A median
    keeps those steps sharp. A level echo that is longer than its reach stays in the second channel.
    """

    #: One median finds the background, and another the level of what is left.
    reach_columns = (2 * _REACH_BOXES + 2) * BOX_COLUMNS

    def __init__(self, rows: int, recorded_rows: int, rows_per_period: float, direct: float) -> None:
        response = smoothing_response(recorded_rows, 1, _LEVEL_PERIODS * rows_per_period)
        self._smoothing = np.zeros((rows, rows), np.float32)
        self._smoothing[:recorded_rows, :recorded_rows] = filtered(np.eye(recorded_rows), response)
        self._floor = np.full((rows, 1), np.inf, np.float32)
        self._floor[:recorded_rows] = _LEAST_LEVEL * direct

    def remove(self, rows: np.ndarray) -> np.ndarray:
        """`rows` begins at the edge of a box, so that neighbouring strips agree."""
        width = rows.shape[1]
        rows = np.pad(rows, ((0, 0), (0, -width % BOX_COLUMNS)), "symmetric")
        background = _spread(running_median(_box_means(rows), _REACH_BOXES))
        varying = rows - background
        # Coupling scales the background from trace to trace, and the trigger's jitter shifts it.
        weights = _spread(self._gain(_box_means(np.abs(varying))) ** 2)
        for pattern in (background, np.gradient(background, axis=0)):
            weighted = weights * pattern
            fit, energy = (np.einsum("rc,rc->c", weighted, other) for other in (varying, pattern))
            varying -= pattern * (fit / (energy + 3 * len(rows)))  # a faint background is left alone
        varying *= _spread(self._gain(running_median(_box_means(np.abs(varying)), _REACH_BOXES)))
        return varying[:, :width]

    def _gain(self, levels: np.ndarray) -> np.ndarray:
        return 1 / np.maximum(self._smoothing @ levels, self._floor)


def _box_means(rows: np.ndarray) -> np.ndarray:
    return rows.reshape(len(rows), -1, BOX_COLUMNS) @ np.full(BOX_COLUMNS, 1 / BOX_COLUMNS, np.float32)


def running_median(values: np.ndarray, reach: int) -> np.ndarray:
    """Along the last axis, over `reach` values to each side."""
    padded = np.pad(values, [*[(0, 0)] * (values.ndim - 1), (reach, reach)], "symmetric")
    return np.sort(sliding_window_view(padded, 2 * reach + 1, axis=-1))[..., reach]


def _spread(boxes: np.ndarray) -> np.ndarray:
    """Back to columns, in straight lines between the boxes' centres."""
    centres = np.arange(-1, 2)[:, None]
    shares = np.maximum(1 - np.abs((np.arange(BOX_COLUMNS) + 0.5) / BOX_COLUMNS - 0.5 - centres), 0)
    neighbours = np.stack(
        [boxes[:, np.r_[0, : boxes.shape[1] - 1]], boxes, boxes[:, np.r_[1 : boxes.shape[1], -1]]], 2
    )
    return (neighbours.reshape(-1, 3) @ shares.astype(np.float32)).reshape(len(boxes), -1)
