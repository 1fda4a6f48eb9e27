"""Coordinates for every trace."""

import warnings
from dataclasses import dataclass

import numpy as np

from gpr.analysis.maps import WGS84, transformed, utm_zone
from gpr.errors import InputError, InputWarning
from gpr.processing.estimators.track import at_traces, known_positions, walked_m
from gpr.radargram import Header, Line

#: Positions this many times further apart than usual, and this far, may hide a bend.
_GAP_TIMES, _GAP_M = 10, 10.0


@dataclass(frozen=True, eq=False)
class Track:
    """One value to a trace, NaN where it is unknown."""

    #: East and north in the units of `crs`; longitude and latitude in a geographic one.
    x: np.ndarray
    y: np.ndarray
    elevation_m: np.ndarray
    #: `None` for a local grid in metres.
    crs: str | None


def has_positions(header: Header) -> bool:
    return len(header.control_points) > 1 or len(header.fixes) > 1


def track(line: Line, crs: str | None = None) -> Track:
    """Where each trace was recorded, from the line's control points or else its satellite fixes.

    Fixes that lie off the track are left out, with an `InputWarning`. A channel of an array is moved by its
    offsets. Traces more than two intervals past the first or the last position get none.

    crs: an EPSG code or anything else that pyproj reads. By default, that of the control points, or the
        line's UTM zone. `"EPSG:4326"` gives longitude and latitude.

    >>> track(gpr.open_line("LINE.DT1"), "EPSG:4547").x
    """
    header, traces = line.header, np.arange(line.shape[1])
    positions = known_positions(header)
    own = header.crs if header.control_points else WGS84
    if own is None and crs:
        raise InputError("its points are in a local grid; say which coordinate system they are in with --crs")
    crs = crs or (utm_zone(*positions.given[0]) if own == WGS84 else own)

    given, plane_m = positions.given, positions.plane_m
    if header.cross_offset_m or header.along_offset_m:
        along_m, places = walked_m(positions)[1], plane_m @ [1, 1j]
        ahead = np.interp(along_m + 1, along_m, places) - np.interp(along_m - 1, along_m, places)
        shift = np.exp(1j * np.angle(ahead)) * complex(
            header.along_offset_m or 0, -(header.cross_offset_m or 0)
        )
        given = given + np.column_stack([shift.real, shift.imag]) / positions.metres_per_unit
    if own and crs:
        given = transformed(given, own, crs)
    x, y, elevation_m = (at_traces(positions.traces, v, traces) for v in (*given.T, positions.elevation_m))

    if unknown := int(np.isnan(x).sum()):
        message = f"{unknown} traces lie beyond its first or last position, and get no coordinates"
        warnings.warn(message, InputWarning, stacklevel=2)
    steps_m = np.hypot(*np.diff(plane_m, axis=0).T)
    if not header.control_points and steps_m.max() > max(_GAP_M, _GAP_TIMES * np.median(steps_m)):
        message = f"it has no fix for {steps_m.max():.0f} m, where the track is taken to be straight"
        warnings.warn(message, InputWarning, stacklevel=2)
    return Track(x, y, elevation_m, crs)
