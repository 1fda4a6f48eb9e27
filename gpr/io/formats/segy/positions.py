"""Trace spacing and satellite fixes from the coordinates in trace headers."""

import re
from pathlib import Path

import numpy as np

from gpr.io.formats.segy.headers import ARC_SECONDS, DEGREES, FIX_WITH_ELEVATION
from gpr.io.notices import warn
from gpr.io.spacing import METRES, spacing_m
from gpr.radargram import Fix

_FEET = 2
_DEGREES_PER_UNIT = {ARC_SECONDS: 1 / 3600, DEGREES: 1.0}
_M_PER_DEGREE = 111_195.0
_WIDEST_STEP_M = 10.0
#: Where every trace has a position of its own, a long line's are thinned to about this many.
_MOST_FIXES = 50_000


def trace_fixes(traces: dict[str, np.ndarray], length_unit: int, text: str, is_ours: bool) -> tuple[Fix, ...]:
    """None unless the coordinates are longitude and latitude."""
    per_unit = _DEGREES_PER_UNIT.get(int(traces["coordinate_unit"][0]))
    if not per_unit:
        return ()
    points = _points(traces, text) * per_unit
    stored = next(
        (traces[n] for n in ("source_elevation", "receiver_elevation") if traces[n].any()),
        traces["source_elevation"],
    )
    heights_m = _scaled(stored, traces["elevation_scalar"]) * (METRES["ft"] if length_unit == _FEET else 1)
    if is_ours:
        at, has_height = np.flatnonzero(traces["fix"]), traces["fix"] == FIX_WITH_ELEVATION
    else:
        at = np.flatnonzero(np.r_[True, (points[1:] != points[:-1]).any(axis=1)])
        at, has_height = np.union1d(at[:: len(at) // _MOST_FIXES + 1], at[-1:]), stored != 0
    rows = np.column_stack([points[at, ::-1], heights_m[at]]).tolist()
    return tuple(
        Fix(trace, latitude, longitude, height if has_height[trace] else None)
        for trace, (latitude, longitude, height) in zip(at.tolist(), rows, strict=True)
    )


def trace_spacing_m(path: Path, traces: dict[str, np.ndarray], length_unit: int, text: str) -> float | None:
    points = _points(traces, text)
    scalar, unit = int(traces["scalar"][0]), int(traces["coordinate_unit"][0])
    if unit in _DEGREES_PER_UNIT and np.isfinite(points).all():
        points = points * _DEGREES_PER_UNIT[unit]
        points = points * [np.cos(np.radians(points[0, 1])), 1] * _M_PER_DEGREE
    elif length_unit == _FEET:
        points = points * METRES["ft"]
    step_m = spacing_m(path, points)
    if step_m and step_m > _WIDEST_STEP_M and scalar > 1:
        warn(
            path,
            f"its coordinate scalar {scalar} puts traces {step_m:,.0f} m apart, and was read as -{scalar}",
        )
        step_m /= scalar**2
    if step_m and step_m >= _WIDEST_STEP_M:
        warn(path, f"its coordinates put traces {step_m:,.0f} m apart, so their unit is unknown; give --dx-m")
        return None
    return step_m


def _points(traces: dict[str, np.ndarray], text: str) -> np.ndarray:
    """Traces x (x, y): the first pair of fields that changes along the line, or else the source's."""
    pairs = [
        np.column_stack([traces[f"{p}_x"], traces[f"{p}_y"]]) for p in ("source", "receiver", "midpoint")
    ]
    stored = next((pair for pair in pairs if (pair != pair[0]).any()), pairs[0])
    if re.search("prism|zond|radar systems", text, re.IGNORECASE) and np.abs(stored).max() > 1 << 29:
        with np.errstate(invalid="ignore"):
            return stored.view(np.float32).astype(float)
    return _scaled(stored, traces["scalar"])


def _scaled(stored: np.ndarray, scalars: np.ndarray) -> np.ndarray:
    """A positive scalar multiplies, and a negative one divides."""
    scalar = int(scalars[0])
    return stored * float(max(scalar, 1)) / max(-scalar, 1)
