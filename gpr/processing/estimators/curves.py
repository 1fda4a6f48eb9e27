"""Robust summaries of a line's traces as curves over time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpr.processing.engine.operators import filtered, smoothing_response


def decimated(traces: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` traces, evenly spread."""
    count = traces.shape[1]
    return traces if count <= limit else traces[:, np.linspace(0, count - 1, limit).round().astype(int)]


def true_runs(mask: np.ndarray) -> np.ndarray:
    """The first index of each run of true values, and the one after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def median_trace(traces: np.ndarray) -> np.ndarray:
    # NumPy's vectorised sort is several times as fast as the selection in `np.median`.
    ordered = np.array(traces, dtype=np.float32, order="C")
    ordered.sort(axis=1)
    count = ordered.shape[1]
    return (ordered[:, (count - 1) // 2].astype(float) + ordered[:, count // 2]) / 2


def smoothed(curve: np.ndarray, width: float) -> np.ndarray:
    """A Gaussian running mean, `width` samples wide at half height."""
    return filtered(curve, smoothing_response(len(curve), 1.0, width))


def without_bumps(curve: np.ndarray, width: int) -> np.ndarray:
    """The curve with every bump narrower than `width` samples cut off (a morphological opening)."""
    width = min(width, len(curve))
    lowest = sliding_window_view(curve, width).min(axis=1)
    return sliding_window_view(np.pad(lowest, width - 1, mode="edge"), width).max(axis=1)


def convex_floor(curve: np.ndarray) -> np.ndarray:
    """The highest convex curve that lies under this one.

    The logarithm of any sum of decays is convex, so in a log amplitude this follows the decay and passes
    beneath the echoes.
    """
    values = curve.tolist()
    corners: list[int] = []
    for index, value in enumerate(values):
        while len(corners) > 1:
            before, last = corners[-2:]
            if (values[last] - values[before]) * (index - before) < (value - values[before]) * (
                last - before
            ):
                break
            corners.pop()
        corners.append(index)
    return np.interp(np.arange(len(curve)), corners, curve[corners])
