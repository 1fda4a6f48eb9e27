"""Where a line's traces were recorded, from the positions that can be trusted."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpr.errors import InputError, InputWarning
from gpr.radargram import Header

_EQUATOR_M, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669438
#: Neighbouring fixes of a plain receiver differ by up to this, with no movement.
_JITTER_M = 2.0
#: Nobody moves this many times their usual pace from one fix to the next.
_MOST_PACE = 3.0
#: A fix must agree with half of those within each of these numbers of fixes: against spikes, and runs.
_NEIGHBOURS = (2, 15)
#: Distance is summed over chords this long, since summing every step would add up the jitter too.
_CHORD_M = 2.0
#: A track is carried on past its last position for this many of its usual intervals.
_MOST_BEYOND = 2


class NoTrackError(InputError):
    """A line has no positions that can be used."""


class Positions(NamedTuple):
    """Traces whose place is known. Fixes lie in a plane that touches the Earth at the line."""

    traces: np.ndarray
    #: Positions x (east, north).
    plane_m: np.ndarray
    #: Positions x (longitude, latitude), or the control points' own x and y.
    given: np.ndarray
    #: NaN where unknown.
    elevation_m: np.ndarray
    #: Of `given`, east and north.
    metres_per_unit: np.ndarray


def known_positions(header: Header) -> Positions:
    """The control points, or else the sound fixes. Those left out are told of with an `InputWarning`."""
    if header.control_points:
        table = np.array(header.control_points, float)
        return Positions(table[:, 0], table[:, 1:3], table[:, 1:3], table[:, 3], np.ones(2))
    table = np.array(header.fixes, float).reshape(-1, 4)
    table = table[(np.abs(table[:, 1]) <= 90) & (np.abs(table[:, 2]) <= 360) & table[:, 1:3].any(axis=1)]
    if len(table) < 2:
        raise NoTrackError(
            "the line has no track: it needs two or more satellite fixes, or a table of points"
        )
    degrees = table[:, [2, 1]]
    middle = np.sort(degrees, axis=0)[len(degrees) // 2]
    away = (degrees - middle + 180) % 360 - 180
    latitude = np.radians(middle[1])
    bulge = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
    radii_m = _EQUATOR_M / bulge**0.5 * np.array([np.cos(latitude), (1 - _ECCENTRICITY_SQUARED) / bulge])
    plane_m = np.radians(away) * radii_m
    kept = _is_sound(table[:, 0], plane_m)
    if (bad := len(header.fixes) - int(kept.sum())) > 0:
        message = f"{bad} of its {len(header.fixes)} satellite fixes lie off the track and were left out"
        warnings.warn(message, InputWarning, stacklevel=3)
    if kept.sum() < 2:
        raise NoTrackError("its satellite fixes do not agree on a track; give a table of points")
    if header.dx_m:
        apart_m = np.hypot(*np.ptp(plane_m[kept], axis=0))
        wheel_m = np.ptp(table[kept, 0]) * header.dx_m
        if apart_m > 2 * (wheel_m + _JITTER_M):
            raise NoTrackError(
                f"its fixes move {apart_m:.0f} m where its trace spacing makes {wheel_m:.1f} m"
            )
        # The wheel turned, so a fix that repeats the last is stale.
        fresh = kept & np.append(True, np.diff(plane_m, axis=0).any(axis=1))
        kept = fresh if fresh.sum() >= 2 else kept
    elevation_m = _without_spikes(table[kept, 3])
    return Positions(table[kept, 0], plane_m[kept], (middle + away)[kept], elevation_m, np.radians(radii_m))


def _is_sound(traces: np.ndarray, plane_m: np.ndarray) -> np.ndarray:
    def apart(lag: int) -> tuple[np.ndarray, np.ndarray]:
        return np.hypot(*(plane_m[lag:] - plane_m[:-lag]).T), traces[lag:] - traces[:-lag]

    # Of the steps that move, since a pause would make any pace look wild.
    step_m, step_traces = apart(1)
    paces = (step_m / np.maximum(step_traces, 1))[step_m > 0]
    pace = np.quantile(paces, 0.75 if len(paces) > 20 else 0.5, method="lower") if len(paces) else 0.0
    sound = np.ones(len(traces), bool)
    for reach in _NEIGHBOURS[::-1]:
        votes = np.zeros(len(traces))
        for lag in range(1, min(reach, len(traces) - 1) + 1):
            metres, between = apart(lag)
            vote = np.where(metres <= _JITTER_M + _MOST_PACE * pace * between, 1, -1)
            votes[lag:] += vote * sound[:-lag]
            votes[:-lag] += vote * sound[lag:]
        sound &= votes >= 0
    return sound


def _without_spikes(elevation_m: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(np.isfinite(elevation_m))
    if len(known) < 5:
        return elevation_m
    heights = elevation_m[known]
    usual = np.median(sliding_window_view(np.pad(heights, 3, "reflect"), 7), axis=1)
    spikes = known[np.abs(heights - usual) > _JITTER_M + 3 * np.median(np.abs(np.diff(heights)))]
    if len(spikes):
        warnings.warn(
            f"{len(spikes)} wild elevation(s) among its fixes were left out", InputWarning, stacklevel=4
        )
        elevation_m[spikes] = np.nan
    return elevation_m


def at_traces(known: np.ndarray, values: np.ndarray, traces: np.ndarray) -> np.ndarray:
    """A value of the `known` traces at these. It is NaN for those far past the last that has one."""
    known, values = known[np.isfinite(values)], values[np.isfinite(values)]
    if len(known) < 2:
        return np.full(len(traces), np.nan)
    result = np.interp(traces, known, values)
    most, inner = _MOST_BEYOND * np.median(np.diff(known)), min(3, len(known) - 1)
    for end, other, beyond in ((0, inner, known[0] - traces), (-1, -1 - inner, traces - known[-1])):
        slope = (values[end] - values[other]) / abs(known[end] - known[other])
        result += np.where(beyond > most, np.nan, slope * np.maximum(beyond, 0))
    return result


def walked_m(positions: Positions) -> tuple[np.ndarray, np.ndarray]:
    """Traces, and their distance along the track from the first of them."""
    places = positions.plane_m @ [1, 1j]
    if not np.ptp(positions.plane_m, axis=0).any():
        raise NoTrackError("its positions are all one place")
    chord_m = min(_CHORD_M, np.abs(places - places[0]).max() / 2)
    corners, listed = [0], places.tolist()
    for index, place in enumerate(listed):
        if abs(place - listed[corners[-1]]) >= chord_m:
            corners.append(index)
    chords = np.diff(places[corners])
    before_m = np.append(0, np.cumsum(np.abs(chords)))
    own = np.minimum(np.searchsorted(corners, np.arange(len(places)), "right") - 1, len(chords) - 1)
    along_m = before_m[own] + ((places - places[corners][own]) * np.exp(-1j * np.angle(chords[own]))).real
    return positions.traces, np.maximum.accumulate(along_m)
