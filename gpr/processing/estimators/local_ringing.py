"""Ringing that changes along a line, as it does where pours differ in their steel."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpr.physics import period_ns
from gpr.processing.engine.operators import envelope_of, filtered, smoothing_response
from gpr.processing.estimators.curves import median_trace, smoothed
from gpr.processing.estimators.direct_wave import find_direct_wave
from gpr.processing.estimators.ringing import DIRECT_PERIODS, pulse_period

_ROWS_PER_PERIOD = 4
#: Ringing beats, and its nulls are up to this wide.
_NULL_PERIODS = 2.0
#: An echo and its first multiple fill less than half of this.
_AROUND_PERIODS = 9.0
#: When an echo is over, and for how long after it the ringing is measured.
_FOLLOWING_PERIODS = (1.0, 4.0)
#: What rises this many times over the ringing round it is partly an echo, and wholly one.
_STANDS_OUT = (1.8, 2.8)
#: An echo that wavers raises the clutter this many times.
_WAVERS = 1.35
#: A steady stripe must stand out of this many times the clutter's median size, which is about its crests.
_OVER_CLUTTER = 2.6
#: Of a log amplitude, in nepers a period: decay, and the rise that recorded gain makes.
_SLOPES = np.concatenate([-np.geomspace(4, 0.03, 16), [0], np.geomspace(0.03, 1, 6)])
#: An echo's flanks are kept with its crest.
_FLANK_PERIODS = 0.5


class Pulse(NamedTuple):
    """The direct wave's main peak and period, in samples."""

    peak: float
    period: float

    @classmethod
    def of(cls, common: np.ndarray, dt_ns: float, antenna_mhz: float) -> "Pulse":
        peak = find_direct_wave(common[:, None], dt_ns, antenna_mhz).time_ns / dt_ns
        return cls(peak, pulse_period(common - np.median(common), peak, period_ns(antenna_mhz) / dt_ns))


def ringing_in(
    commons: np.ndarray, pulse: Pulse, clutter: np.ndarray | None = None, most: np.ndarray | None = None
) -> np.ndarray:
    """Each column without its echoes, which leaves the direct wave and whatever rings on for long.

    A column is what a stretch of line has in common. An echo is what stands out of the ringing on both
    sides of it in time, so its length along the line does not matter. Given the `clutter`, the level of
    what varies along the stretch, a weak stripe that does not vary at all is the instrument's too.
    `most`, shaped like `commons`, is as strong as the ringing can be.
    """
    samples, step = len(commons), max(int(pulse.period / _ROWS_PER_PERIOD), 1)
    period, first = pulse.period / step, int(pulse.peak + DIRECT_PERIODS * pulse.period)
    # An envelope is unsure at the end of a record, and a dip there would pull the whole decay down.
    rows = np.arange(first, samples - int(pulse.period / 2), step)
    if len(rows) < 3:
        return commons
    swing = (commons - median_trace(commons.T)).astype(np.float32)
    strength = filtered(envelope_of(swing), smoothing_response(samples, 1.0, pulse.period / 3))[rows]
    strength = np.log(np.maximum(strength, 1e-6 * np.abs(swing).max(axis=0) + 1e-30))

    crests = _around(_around(strength, _NULL_PERIODS * period).max(0), _NULL_PERIODS * period).min(0)
    decay = _convex_floor(strength, period)
    around = decay + _median(_around(strength - decay, _AROUND_PERIODS * period))
    # Recorded gain can make ringing swell, which looks like an echo from above. But it does not end.
    following = _around(crests, 2 * _FOLLOWING_PERIODS[1] * period)
    following = following[len(following) // 2 + round(_FOLLOWING_PERIODS[0] * period) :]
    around = np.maximum(around, _median(following))
    if clutter is not None:
        # Ground that scatters this much would make any echo from under it waver.
        varying = np.log(np.maximum(smoothed(clutter, pulse.period)[rows, None], 1e-30))
        wavers = varying - _median(_around(varying, _AROUND_PERIODS * period)) > np.log(_WAVERS)
        is_steady = ~_around(wavers, period).any(0)
        around = np.where(is_steady, np.maximum(around, varying + np.log(_OVER_CLUTTER)), around)
    if most is not None:
        around = np.minimum(around, np.log(np.maximum(most[rows], 1e-30)))
    low, high = np.log(_STANDS_OUT)
    echo = np.clip((strength - around - low) / (high - low), 0, 1)
    echo = _around(_around(echo, 2 * _FLANK_PERIODS * period).max(0), period / 2).mean(0)
    echo = np.vstack([np.zeros_like(echo[0]), echo, echo[-1]]).astype(np.float32)
    part, row = np.modf(np.clip((np.arange(samples) - first) / step + 1, 0, len(rows)))
    above, below = echo[row.astype(int)], echo[row.astype(int) + 1]
    return commons - swing * (above + (below - above) * part[:, None].astype(np.float32))


def _around(curves: np.ndarray, width: float) -> np.ndarray:
    """For each value of each column, those within half of `width`, along a new first axis."""
    return curves[_mirrored(len(curves), round(width / 2))]


@lru_cache(32)
def _mirrored(count: int, reach: int) -> np.ndarray:
    return sliding_window_view(np.pad(np.arange(count), reach, "reflect"), count).copy()


def _median(windows: np.ndarray) -> np.ndarray:
    ordered = np.moveaxis(windows, 0, -1).copy()
    ordered.sort()
    return ordered[..., len(windows) // 2]


def _convex_floor(curves: np.ndarray, period: float) -> np.ndarray:
    """For each column, the highest of a fan of straight lines that lie under it."""
    lines = (_SLOPES / period * np.arange(len(curves))[:, None]).T[..., None].astype(np.float32)
    return (lines + (curves - lines).min(axis=1, keepdims=True)).max(axis=0)
