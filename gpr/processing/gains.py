"""Gain: making late, weak echoes visible."""

from typing import Literal

import numpy as np

from gpr.errors import InputError
from gpr.processing.decay import decay_gain
from gpr.processing.filters import window_or_periods
from gpr.processing.folding import scaled
from gpr.processing.lines import LazyLine, TraceWise
from gpr.processing.operators import Banded
from gpr.processing.spectrum import with_antenna
from gpr.processing.steps import NotNegative, Positive, Step, interval_ns, times_ns

_AGC_PERIODS = 5
_EXPONENTIAL_DB = 40.0
#: More would only raise rounding error, or overflow.
_MOST_DB = 200.0
#: AGC raises nothing by more than this over the trace's strongest part, so rounding error stays unseen.
_AGC_RANGE = 1e5
_MOST_AGC_TAPS = 1 << 24


@Step
def gain(
    line: LazyLine,
    *,
    method: Literal["auto", "power", "exponential"] = "auto",
    power: NotNegative | None = None,
    db_per_ns: NotNegative | None = None,
) -> LazyLine:
    """Multiply every trace by one curve, which keeps the echoes' signs and their strength along the line.

    `auto` undoes the line's own decay. `power` multiplies by the time in ns raised to `power` (1).
    `exponential` rises by `db_per_ns` (40 dB over the record). Giving either value selects its method.
    """
    named = [name for name, value in (("power", power), ("exponential", db_per_ns)) if value is not None]
    methods = {method, *named} - {"auto"}
    if len(methods) > 1:
        raise InputError("power belongs to method=power and db_per_ns to method=exponential; give one")
    dt_ns = interval_ns(line)
    if not methods:
        line, mhz = with_antenna(line)
        return scaled(line, decay_gain(line.sample, dt_ns, mhz))

    # Samples up to time zero take the first gain after it, so that they neither vanish nor become NaN.
    after_ns = np.maximum(times_ns(line), dt_ns if "power" in methods else 0)
    if "power" in methods:
        power = 1.0 if power is None else power
        decibels = 20 * power * np.log10(after_ns)
    else:
        db_per_ns = _EXPONENTIAL_DB / max(after_ns[-1], dt_ns) if db_per_ns is None else db_per_ns
        decibels = db_per_ns * after_ns
    if decibels[-1] > _MOST_DB:
        raise InputError(f"that is {decibels[-1]:.0f} dB at the end of the record; the limit is {_MOST_DB:g}")
    return scaled(line, 10 ** (decibels / 20)).choosing(
        method=methods.pop(), power=power, db_per_ns=db_per_ns
    )


@Step
def agc(line: LazyLine, *, window_ns: Positive | None = None) -> LazyLine:
    """Divide each sample by the RMS of the window round it (five periods). Relative strength is lost."""
    line, window_ns = window_or_periods(line, window_ns, _AGC_PERIODS)
    samples = line.shape[0]
    reach = min(round(window_ns / interval_ns(line) / 2), samples - 1)
    if samples * (2 * reach + 1) > _MOST_AGC_TAPS:
        raise InputError(f"a window of {window_ns:g} ns is too long for {samples} samples; resample first")
    rows = np.arange(samples)[:, None] + np.arange(-reach, reach + 1)
    inside = (rows >= 0) & (rows < samples)
    # A product, because a running sum in float32 would lose the weak end of a trace to the direct wave.
    window_mean = Banded(np.clip(rows, 0, samples - 1), inside / inside.sum(axis=1, keepdims=True))
    # Squares must neither overflow nor vanish, whatever the unit of the samples.
    unit = np.float32(np.median(np.abs(line.sample).max(axis=0)) if line.sample.size else 1)

    def level(traces: np.ndarray) -> np.ndarray:
        traces *= 1 / unit
        power = window_mean(np.square(traces))
        power += power.max(axis=0) * np.float32(_AGC_RANGE**-2) + np.float32(1e-30)
        return np.divide(traces, np.sqrt(power, out=power), out=traces)

    return TraceWise(line, level).choosing(window_ns=window_ns)
