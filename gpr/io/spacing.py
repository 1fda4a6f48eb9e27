"""Trace spacing from the positions of traces."""

from pathlib import Path

import numpy as np

from gpr.io.notices import warn

METRES = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **dict.fromkeys(("in", "inch", "inches"), 0.0254),
    "cm": 0.01,
    "mm": 0.001,
}


def spacing_m(path: Path, points_m: np.ndarray) -> float | None:
    """The mean step along a track of traces x coordinates. Warns where the steps are far from even."""
    traces = len(points_m)
    if traces < 2 or not np.isfinite(points_m).all():
        return None
    # Long chords, since rounding and jitter of single steps would add to the track's length.
    picks = np.unique(np.linspace(0, traces - 1, 33).round().astype(int))
    along_m = np.cumsum(np.linalg.norm(np.diff(points_m[picks], axis=0), axis=1))
    step_m = float(along_m[-1]) / (traces - 1)
    off_m = float(np.abs(along_m - picks[1:] * step_m).max())
    if off_m > max(0.02 * along_m[-1], 3 * step_m):
        warn(path, f"its traces are unevenly spaced: the mean step misplaces some by {off_m:.2g} m")
    return float(f"{step_m:.7g}") or None
