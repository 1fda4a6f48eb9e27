"""Kirchhoff's migration of a zero-offset section whose first row is time zero."""

import numpy as np

from gpr.processing.engine.operators import filtered
from gpr_utils.jit import cached_njit


class Kirchhoff:
    """`traces_per_sample` is as for `Stolt`. `period` is the pulse's, in samples."""

    def __init__(self, samples: int, traces_per_sample: float, reach: int, period: float) -> None:
        self._reach = reach
        # Summing along a hyperbola half-integrates the pulse; this undoes that.
        self._half_derivative = np.sqrt(-1j * np.pi * np.arange(samples + 1) / samples)
        apex, aside = np.arange(samples)[:, None], np.arange(reach + 1) / traces_per_sample
        times = np.maximum(np.hypot(apex, aside), 1e-9)
        weights = apex / times / np.sqrt(2 * np.pi * times) / traces_per_sample
        # Flanks that move by much of a period from trace to trace would alias, so they fade out.
        moveout = aside / times / traces_per_sample / period
        weights *= np.clip((0.6 - moveout) / 0.3, 0, 1) * (times < samples - 1)
        weights[:, 0] /= 2  # the kernel adds both sides, and so the centre twice
        self._times, self._weights = times.astype(np.float32), weights.astype(np.float32)

    def __call__(self, traces: np.ndarray) -> np.ndarray:
        samples, count = traces.shape
        padded = np.zeros((samples + 1, count + 2 * self._reach), np.float32)
        padded[:samples, self._reach : self._reach + count] = filtered(traces, self._half_derivative)
        result = np.zeros((samples, count), np.float32)
        _sum_hyperbolas(padded, self._times, self._weights, result)
        return np.asfortranarray(result)


@cached_njit(nogil=True, fastmath=True)
def _sum_hyperbolas(padded: np.ndarray, times: np.ndarray, weights: np.ndarray, result: np.ndarray) -> None:
    reach, count = times.shape[1] - 1, result.shape[1]
    for apex in range(len(result)):
        total = result[apex]
        for aside in range(reach + 1):
            if weights[apex, aside] == 0:
                continue
            row = int(times[apex, aside])
            later = weights[apex, aside] * (times[apex, aside] - np.float32(row))
            earlier = weights[apex, aside] - later
            left, right = padded[row, reach - aside :], padded[row, reach + aside :]
            next_left, next_right = padded[row + 1, reach - aside :], padded[row + 1, reach + aside :]
            for x in range(count):
                total[x] += earlier * (left[x] + right[x]) + later * (next_left[x] + next_right[x])
