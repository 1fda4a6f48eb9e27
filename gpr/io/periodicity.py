"""The length of a trace as the samples show it. Neighbouring traces share their direct wave."""

import numpy as np

#: Correlations. Between the two, the samples prove nothing either way.
UNLIKE, ALIKE = 0.3, 0.8


def likeness_at(stream: np.ndarray, lag: int) -> float:
    """The correlation of a run of samples with itself, `lag` samples on."""
    levels = _levels(stream)
    early, late = levels[:-lag], levels[lag:]
    return float(early @ late / (np.sqrt((early @ early) * (late @ late)) or 1))


def strongest_period(stream: np.ndarray, near: int) -> tuple[int, float]:
    """The lag at which the samples repeat best, within a few times `near`, and their correlation there."""
    levels = _levels(stream)
    sums = np.fft.irfft(np.abs(np.fft.rfft(levels, 2 * len(levels))) ** 2)[: len(levels)]
    lags = np.arange(max(near // 4, 1), min(4 * near + 1, len(levels) // 2))
    period = int(lags[np.argmax(sums[lags])])
    return period, likeness_at(stream, period)


def _levels(stream: np.ndarray) -> np.ndarray:
    """About zero, and clipped so that trace headers among the samples do not outweigh them."""
    with np.errstate(invalid="ignore"):
        levels = np.nan_to_num(stream.astype(float), posinf=0, neginf=0)
    some = np.sort(levels[:: len(levels) // 1000 * 2 + 1])
    levels = levels.clip(some[len(some) // 50], some[-1 - len(some) // 50])
    levels /= np.abs(levels).max() or 1
    return levels - levels.mean()
