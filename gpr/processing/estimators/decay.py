"""A gain curve from the way that a line's echoes fade."""

import numpy as np

from gpr.physics import period_ns
from gpr.processing.estimators.curves import convex_floor, decimated, median_trace, smoothed, without_bumps

#: A reflector is over within this many periods; the decay is what lasts longer.
_ECHO_PERIODS = 4
#: Noise ends up this many times weaker than the echoes.
_NOISE_MARGIN = 3.0
#: The margin rises to this as the part of the record that is only noise rises from the first to the second.
_QUIET_MARGIN, _NOISE_SHARES = 10.0, (0.25, 0.5)
#: A floor of noise stays within this factor.
_LEVEL = 1.4
_MOST_GAIN = 300.0
#: In nepers a period (7 dB). A steeper gain would change the shape of a pulse.
_STEEPEST = 0.8


def decay_gain(
    traces: np.ndarray, dt_ns: float, antenna_mhz: float, noise_margin: float = _NOISE_MARGIN
) -> np.ndarray:
    """One float32 gain for each row of traces (samples x traces) that are free of background.

    It starts at 1, never falls, and levels off as the echoes sink into noise. It follows what varies along
    the line in most traces, and passes beneath bumps, so no reflector turns it down, however long.
    """
    samples = len(traces)
    if traces.shape[1] == 0:
        return np.ones(samples, np.float32)
    period = period_ns(antenna_mhz) / dt_ns
    traces = decimated(traces, 127)
    level = median_trace(np.abs(traces - median_trace(traces).astype(np.float32)[:, None]))
    if not level.any():  # all traces alike, or only one
        level = median_trace(np.abs(traces))
    if not level.any():
        return np.ones(samples, np.float32)

    step = max(int(period / 4), 1)
    rows, period = np.arange(0, samples, step), period / step
    level = smoothed(level, period * step)[rows]
    level = np.log(np.maximum(level, 1e-6 * level.max()))
    decay = _decay_under(level, period)

    floor = max(noise_margin * np.exp(decay[-1]), np.exp(decay[0]) / _MOST_GAIN)
    rises = np.minimum(-np.diff(np.log(np.hypot(np.exp(decay), floor))), _STEEPEST / period)
    nepers = smoothed(
        np.interp(np.arange(samples), rows, np.cumsum(np.append(0, rises))), 1.5 * period * step
    )
    return np.exp(np.maximum.accumulate(nepers) - nepers[0]).astype(np.float32)


def quiet_gain(traces: np.ndarray, dt_ns: float, antenna_mhz: float) -> np.ndarray:
    """As `decay_gain`, but the more of the record is only noise, the fainter that is left."""
    traces = decimated(traces, 127)
    if traces.shape[1] < 8:
        return decay_gain(traces, dt_ns, antenna_mhz)
    swing = np.abs(traces - median_trace(traces).astype(np.float32)[:, None])
    level = smoothed(median_trace(swing), 2 * period_ns(antenna_mhz) / dt_ns)
    # Noise is a level floor far under the echoes. A record with gain in it is level too, but has no floor.
    end = np.median(level[-len(level) // 4 :])
    is_floor = (level < _LEVEL * end) & (level > end / _LEVEL) & (np.arange(len(level)) > level.argmax())
    share = is_floor.mean() * (np.quantile(level, 0.9) > _QUIET_MARGIN * end)
    margin = np.interp(share, _NOISE_SHARES, (_NOISE_MARGIN, _QUIET_MARGIN))
    return decay_gain(traces, dt_ns, antenna_mhz, float(margin))


def _decay_under(level: np.ndarray, period: float) -> np.ndarray:
    """A falling curve under a log amplitude, flat down to where the lasting echoes begin."""
    lasting = without_bumps(level, round(_ECHO_PERIODS * period) + 1)
    first = int(np.argmax(lasting))
    last = first + int(np.argmax(np.append(lasting[first:], -np.inf) < lasting[first])) - 1
    below = convex_floor(lasting[last:])
    # The crest that was cut off belongs to the decay as far as it continues the slope below it.
    ahead = min(round(2 * period), len(below) - 1)
    slope = max(below[0] - below[ahead], 0) / max(ahead, 1)
    crest = np.minimum(level[first:last], below[0] + slope * np.arange(last - first, 0, -1))
    curve = np.concatenate([crest, below])
    top = int(np.argmax(curve[: round(1.5 * period) + 1]))
    return np.pad(np.minimum.accumulate(convex_floor(curve[top:])), (first + top, 0), mode="edge")
