"""Stolt's migration of a zero-offset section whose first row is time zero."""

import threading
from functools import lru_cache, partial

import numpy as np
from scipy import fft, sparse

from gpr.processing.engine.operators import fft_size

#: The four weights of a cubic B-spline, as polynomials in the place between two bins.
_SPLINE = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]], np.float32) / 6
_CACHED_BINS = 1 << 15


class Stolt:
    """`traces_per_sample` is how far a wave goes in half a sample interval, in trace spacings."""

    def __init__(self, samples: int, traces_per_sample: float, reach: int) -> None:
        self._samples, self._reach = samples, reach
        self._length = 2 * fft.next_fast_len(samples, real=True)
        # The spectrum is read between its bins with a cubic B-spline. That is nearly exact for a record
        # that is centred on time zero, padded to twice its length, and first divided by the spline's taper.
        self._centre = samples // 2
        self._untaper = (np.sinc((np.arange(samples) - self._centre) / self._length) ** -4).astype(np.float32)
        # The spline needs one bin below zero frequency and two past Nyquist.
        self._paired_bins = np.outer(np.arange(-1, self._length // 2 + 3), [1, -1]).ravel() % self._length
        self._mapping = lru_cache(3)(partial(_map, self._length, self._centre, traces_per_sample))
        self._lock = threading.Lock()

    def __call__(self, traces: np.ndarray) -> np.ndarray:
        count, width = traces.shape[1], fft_size(traces.shape[1] + self._reach)
        with self._lock:  # blocks that start together share one
            parts = self._mapping(width)
        along = fft.rfft(traces.T * self._untaper, width, axis=0)
        for rows, taps, scale in parts:
            along[rows] = self._mapped(along[rows], taps, scale)
        return fft.irfft(along, width, axis=0, overwrite_x=True)[:count].T

    def _mapped(self, along: np.ndarray, taps: sparse.csr_array, scale: np.ndarray) -> np.ndarray:
        """The mapping is even in the wavenumber, so each negative frequency shares a positive one's taps."""
        centre, half = self._centre, self._length // 2
        spectrum = np.zeros((len(along), self._length), np.complex64)
        spectrum[:, : self._samples - centre], spectrum[:, -centre:] = along[:, centre:], along[:, :centre]
        spectrum = fft.fft(spectrum, overwrite_x=True)
        pairs = spectrum.take(self._paired_bins, axis=1)
        mapped = (taps @ pairs.view(np.float32).reshape(-1, 4)).view(np.complex64).reshape(*scale.shape, 2)
        positive, negative = mapped[..., 0] * scale, mapped[..., 1] * scale.conj()
        spectrum[:, :half], spectrum[:, half:] = positive[:, :half], negative[:, :0:-1]
        spectrum[:, ::half] = (positive[:, ::half] + negative[:, ::half]) / 2
        return fft.ifft(spectrum, overwrite_x=True)[:, : self._samples]


def _map(
    length: int, centre: int, traces_per_sample: float, width: int
) -> list[tuple[slice, sparse.csr_array, np.ndarray]]:
    """A few wavenumbers at a time, which stay in cache.

    For each of their output frequencies: the spline's taps on the input, and a complex scale.
    """
    bins, parts = length // 2 + 1, []
    vertical, count = np.arange(bins, dtype=np.float32), max(_CACHED_BINS // bins, 1)
    lateral = (fft.rfftfreq(width) * traces_per_sample * length).astype(np.float32)[:, None]
    starts = np.arange(0, 4 * count * bins + 1, 4, dtype=np.int32)
    offsets = ((bins + 3) * np.arange(count).repeat(bins)[:, None] + np.arange(4)).astype(np.int32).ravel()
    for rows in (slice(row, row + count) for row in range(0, len(lateral), count)):
        source = np.sqrt(vertical**2 + lateral[rows] ** 2)
        obliquity = np.divide(vertical, source, out=np.ones_like(source), where=source > 0)
        obliquity[source > bins - 1] = 0
        np.minimum(source, bins - 1, out=source)
        angle = source * np.float32(-2 * np.pi * centre / length)
        scale = np.empty(source.shape, np.complex64)
        scale.real, scale.imag = obliquity * np.cos(angle), obliquity * np.sin(angle)
        first = np.floor(source).ravel()
        rest = source.ravel() - first
        weights = (np.array([np.ones_like(rest), rest, rest**2, rest**2 * rest]).T @ _SPLINE).ravel()
        columns = first.astype(np.int32).repeat(4) + offsets[: len(weights)]
        shape = source.size, len(source) * (bins + 3)
        parts.append((rows, sparse.csr_array((weights, columns, starts[: source.size + 1]), shape), scale))
    return parts
