"""Finding the wave that goes straight from transmitter to receiver."""

from typing import NamedTuple

import numpy as np

from gpr.errors import InputError
from gpr.physics import period_ns
from gpr.processing.engine.operators import bandpass_response, dewow_response, envelope_of, filtered
from gpr.processing.estimators.curves import decimated, median_trace, smoothed, true_runs

#: An arrival is strong from this part of the strongest one. Recorded gain can lift an echo well over it.
_STRONG = 0.15
#: The handicap of a later lobe, in nepers a period.
_EARLY = 0.9
#: A lobe of this part of the next one is no mere lead-in to it, if it has a lead-in of this part of itself.
_LARGE, _LEAD_IN = 0.4, 0.08


class DirectWave(NamedTuple):
    #: Of the main peak, from the first sample.
    time_ns: float
    #: Of the main peak: 1 or -1.
    sign: int


def find_direct_wave(traces: np.ndarray, dt_ns: float, antenna_mhz: float) -> DirectWave:
    """The main peak of the first strong arrival that the traces (samples x traces) have in common."""
    if traces.shape[1] == 0 or len(traces) < 3:
        raise InputError("there is no signal in which to find the direct wave")
    samples, period = len(traces), period_ns(antenna_mhz) / dt_ns
    response = dewow_response(samples, 1, 4 * period) * bandpass_response(samples, 1, 0, 4000 / period)
    trace = filtered(_unclipped(median_trace(decimated(traces, 63))), response)

    # Wow hardly shows in the slope. The first samples count less: some samplers are still settling there.
    slope = np.gradient(trace) * np.minimum(np.arange(samples) / (0.6 * period), 1) ** 2
    strength = smoothed(envelope_of(slope), period / 2)
    onset = int(np.argmax(strength >= _STRONG * strength.max()))
    after = strength[onset : onset + int(2.5 * period) + 2]
    fallen = after < 0.8 * np.maximum.accumulate(after)
    crest = onset + int(np.argmax(after[: np.argmax(fallen)] if fallen.any() else after))

    # A lobe that follows the main one is swollen by the wave through the ground and by shallow steel, so
    # a later lobe must be clearly the higher to count as the main one.
    low = max(onset - int(period / 4), 0)
    height = np.abs(trace[low : crest + int(0.6 * period) + 2])
    peak = low + int(np.argmax(_is_lobe(height) * height * np.exp(-_EARLY * np.arange(len(height)) / period)))
    peak = _second_lobe(trace[: peak + 1], period)
    sign = 1 if trace[peak] >= 0 else -1
    return DirectWave(float(peak + vertex(sign * trace[:, None], np.array([peak]))[0]) * dt_ns, sign)


def _is_lobe(height: np.ndarray) -> np.ndarray:
    padded = np.pad(height, 1)
    return (height >= padded[:-2]) & (height >= padded[2:])


def _second_lobe(front: np.ndarray, period: float) -> int:
    """A pulse's main lobe is its second. `front` ends at a lobe, which may turn out to be the third."""
    lobes = np.flatnonzero(_is_lobe(np.abs(front)))[-3:]
    if len(lobes) == 3 and lobes[2] - lobes[0] < 1.4 * period:
        first, second, third = front[lobes] * np.sign(front[-1])
        if -second > _LARGE * third and first > _LEAD_IN * -second:
            return int(lobes[1])
    return len(front) - 1


def vertex(curves: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """How far the top of each column lies from its highest sample, by a parabola through three samples."""
    inner = (peaks > 0) & (peaks < len(curves) - 1)
    rows = np.clip(peaks + np.array([[-1], [0], [1]]), 0, len(curves) - 1)
    before, top, after = np.take_along_axis(curves, rows, axis=0)
    bend = 2 * top - before - after
    return np.clip(
        np.divide(after - before, 2 * bend, out=np.zeros(len(bend)), where=inner & (bend > 0)), -1, 1
    )


def _unclipped(trace: np.ndarray) -> np.ndarray:
    """The trace with an arch over each flat top, as steep as the flanks, so that the main lobe is highest."""
    result = trace.copy()
    for rail in (trace.max(), trace.min()):
        flat = np.abs(trace - rail) <= 1e-4 * np.ptp(trace)
        for start, stop in true_runs(flat):
            if stop - start < 2 or start < 2 or stop > len(trace) - 2:
                continue
            rise = max(np.diff(trace[start - 2 : start + 1]), key=abs)
            fall = max(np.diff(trace[stop - 1 : stop + 2]), key=abs)
            width = stop - start
            along = (np.arange(width) + 0.5) / width
            result[start:stop] += (rise - fall) / 2 * width * along * (1 - along)
    return result
