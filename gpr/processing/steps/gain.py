"""Gain: making late, weak echoes visible."""

from typing import Literal

import numpy as np

from gpr.errors import InputError
from gpr.processing.engine.blocks import LazyLine, TraceWise
from gpr.processing.engine.fusion import scaled
from gpr.processing.engine.operators import Banded
from gpr.processing.engine.step import NotNegative, Positive, Step, interval_ns, times_ns
from gpr.processing.estimators.decay import decay_gain, quiet_gain
from gpr.processing.steps.filters import window_or_periods
from gpr.processing.steps.spectrum import with_antenna

_AGC_PERIODS = 3
_KNOTS_PER_WINDOW = 6
_EXPONENTIAL_DB = 40.0
#: More would only raise rounding error, or overflow.
_MOST_DB = 200.0
#: AGC raises nothing by more than this over the trace's strongest part, so rounding error stays unseen.
_AGC_RANGE = 1e5


@Step
def gain(
    line: LazyLine,
    *,
    method: Literal["auto", "quiet", "power", "exponential"] = "auto",
    power: NotNegative | None = None,
    db_per_ns: NotNegative | None = None,
) -> LazyLine:
    """Multiply every trace by one curve, which keeps the echoes' signs and their strength along the line.

    `auto` undoes the line's own decay. So does `quiet`, but it leaves a long tail of noise fainter. `power`
    multiplies by the time in ns raised to `power` (1). `exponential` rises by `db_per_ns` (40 dB over the
    record). Giving either value selects its method.
    """
    named = [name for name, value in (("power", power), ("exponential", db_per_ns)) if value is not None]
    methods = {method, *named} - {"auto"}
    if len(methods) > 1:
        raise InputError("power belongs to method=power and db_per_ns to method=exponential; give one")
    dt_ns = interval_ns(line)
    if methods <= {"quiet"}:
        line, mhz = with_antenna(line)
        return scaled(line, (quiet_gain if methods else decay_gain)(line.sample, dt_ns, mhz))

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
    """Divide each sample by the RMS round it. Relative strength is lost.

    The window is a raised cosine, `window_ns` (three periods) wide at half height.
    """
    line, window_ns = window_or_periods(line, window_ns, _AGC_PERIODS)
    samples = line.shape[0]
    width = min(window_ns / interval_ns(line), samples)
    # So smooth a window makes a gain that need only be worked out at a few knots.
    knots = np.linspace(0, samples - 1, min(int(_KNOTS_PER_WINDOW * samples / width) + 1, samples))
    rows = knots.astype(int)[:, None] + np.arange(-int(width), int(width) + 2)
    weights = np.cos(np.clip((rows - knots[:, None]) / width, -1, 1) * np.pi / 2) ** 2
    weights *= (rows >= 0) & (rows < samples) & (weights > 1e-9)
    window_mean = Banded(np.clip(rows, 0, samples - 1), weights / weights.sum(axis=1, keepdims=True))
    part, knot = np.modf(np.linspace(0, len(knots) - 1, samples))
    pairs = np.minimum(knot.astype(int)[:, None] + [0, 1], len(knots) - 1)
    between_knots = Banded(pairs, np.stack([1 - part, part], axis=1))

    def level(traces: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            squares = np.square(traces)
            power = window_mean(squares)
        # Where float32 cannot hold the squares, the trace's own unit is changed, which AGC ignores.
        odd = ~((power.max(axis=0) > 1e-20) & (power.max(axis=0) < 1e30))
        if odd.any():
            traces[:, odd] /= np.maximum(np.abs(traces[:, odd]).max(axis=0), 1e-37)
            power[:, odd] = window_mean(np.square(traces[:, odd]))
        power += power.max(axis=0) * np.float32(_AGC_RANGE**-2) + np.float32(1e-36)
        return np.multiply(traces, between_knots(1 / np.sqrt(power), out=squares), out=traces)

    return TraceWise(line, level).choosing(window_ns=window_ns)
