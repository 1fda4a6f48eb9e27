"""Telling the antenna's own signal from flat echoes."""

import numpy as np

from gpr.physics import period_ns
from gpr.processing.engine.operators import envelope_of
from gpr.processing.estimators.curves import convex_floor, decimated, median_trace, smoothed, without_bumps
from gpr.processing.estimators.direct_wave import find_direct_wave

#: The direct wave lasts this many periods after its main peak.
DIRECT_PERIODS = 0.8
#: An echo is over within this many periods; what lasts longer is ringing.
_ECHO_PERIODS = 5
#: Ringing beats: it has nulls up to this wide.
_NULL_PERIODS = 1.0
#: What rises this many times over the decay is partly an echo, and wholly one.
_BEAT = (1.3, 2.6)


def background_trace(traces: np.ndarray, dt_ns: float, antenna_mhz: float) -> np.ndarray:
    """The direct wave and ringing in dewowed traces (samples x traces), as one float32 trace.

    It is the median trace, as far as that lies under a decay from the direct wave or rings on for long.
    A flat echo that stands out of both is left out, so subtracting the result does not erase it.
    """
    if traces.shape[1] == 0:
        return np.zeros(len(traces), np.float32)
    common = median_trace(decimated(traces, 255))
    if len(common) < 8 or np.ptp(common) == 0:
        return common.astype(np.float32)
    level = np.median(common)
    swing = common - level
    peak = find_direct_wave(common[:, None], dt_ns, antenna_mhz).time_ns / dt_ns
    period = pulse_period(swing, peak, period_ns(antenna_mhz) / dt_ns)

    step = max(int(period / 6), 1)
    rows = np.arange(0, len(swing), step)
    strength = smoothed(envelope_of(swing), period / 3)[rows]
    strength = np.log(np.maximum(strength, 1e-6 * strength.max()))
    # An envelope is unsure at the end of a record, and a dip there would pull the whole decay down.
    sure = max(len(rows) - 1 - round(period / 2 / step), 0)
    strength[sure:] = strength[sure]
    tail = min(int(np.searchsorted(rows, peak + DIRECT_PERIODS * period)), len(rows) - 1)
    own = np.concatenate([strength[:tail], convex_floor(strength[tail:])])
    without_nulls = -without_bumps(own - strength, round(_NULL_PERIODS * period / step) + 1)
    own += without_bumps(without_nulls, round(_ECHO_PERIODS * period / step) + 1)
    share = np.interp(strength - own, np.log(_BEAT), (1, 0))
    return (level + swing * np.interp(np.arange(len(swing)), rows, share)).astype(np.float32)


def pulse_period(trace: np.ndarray, peak: float, nominal: float) -> float:
    """The direct wave's period in samples. Coupling to the ground can make it twice the nominal one."""
    pulse = trace[max(int(peak - nominal), 0) : int(peak + nominal) + 2]
    period = 2 * np.pi * np.linalg.norm(pulse) / max(float(np.linalg.norm(np.diff(pulse))), 1e-30)
    return float(np.clip(period, nominal, 2 * nominal))
