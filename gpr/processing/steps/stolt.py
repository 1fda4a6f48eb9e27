"""Stolt's migration of a zero-offset section whose first row is time zero."""

from functools import lru_cache

import numpy as np
from scipy import fft

from gpr.processing.engine.operators import fft_size


class Stolt:
    """`traces_per_sample` is how far a wave goes in half a sample interval, in trace spacings."""

    def __init__(self, samples: int, traces_per_sample: float, reach: int) -> None:
        self._samples, self._traces_per_sample, self._reach = samples, traces_per_sample, reach
        self._length = 2 * fft.next_fast_len(samples, real=True)
        # The spectrum is read between its bins with a cubic B-spline. That is nearly exact for a record
        # that is centred on time zero, padded to twice its length, and first divided by the spline's taper.
        self._centre = samples // 2
        self._untaper = (np.sinc((np.arange(samples) - self._centre) / self._length) ** -4).astype(np.float32)
        self._mapping = lru_cache(3)(self._map)

    def _map(self, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each wavenumber and output frequency: the first input bin, the rest, and a complex scale."""
        bins = self._length // 2 + 1
        vertical = np.arange(bins, dtype=np.float32)
        lateral = (fft.fftfreq(width) * self._traces_per_sample * self._length).astype(np.float32)[:, None]
        source = np.hypot(vertical, lateral)
        obliquity = np.divide(vertical, source, out=np.ones_like(source), where=source > 0)
        obliquity[source > bins - 1] = 0
        np.minimum(source, bins - 1, out=source)
        angle = source * np.float32(-2 * np.pi * self._centre / self._length)
        scale = (np.cos(angle) + 1j * np.sin(angle)) * (obliquity / 6)
        rest, first = np.modf(source)
        return first.astype(np.intp) + (bins + 3) * np.arange(width)[:, None], rest, scale

    def __call__(self, traces: np.ndarray) -> np.ndarray:
        count, width = traces.shape[1], fft_size(traces.shape[1] + self._reach)
        centred = np.zeros((count, self._length), np.float32)
        centred[:, : self._samples] = traces.T * self._untaper
        spectrum = fft.fft(fft.rfft(np.roll(centred, -self._centre, axis=1)), width, axis=0)
        # The spline needs one bin below zero frequency and two past Nyquist, which symmetry gives.
        beyond = spectrum[-np.arange(width)[:, None], [1, -2, -3]].conj()
        flat = np.concatenate([beyond[:, :1], spectrum, beyond[:, 1:]], axis=1).ravel()

        first, rest, scale = self._mapping(width)
        for row in range(0, width, 32):  # a few rows at a time stay in cache
            rows = slice(row, row + 32)
            at, near, far = first[rows], rest[rows], 1 - rest[rows]
            near_cubed, far_cubed = near * near * near, far * far * far
            spectrum[rows] = scale[rows] * (
                flat.take(at) * far_cubed
                + flat.take(at + 1) * (4 - 6 * near * near + 3 * near_cubed)
                + flat.take(at + 2) * (4 - 6 * far * far + 3 * far_cubed)
                + flat.take(at + 3) * near_cubed
            )
        return fft.irfft(fft.ifft(spectrum, axis=0, overwrite_x=True)[:count])[:, : self._samples].T
