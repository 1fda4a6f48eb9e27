"""Linear operations along a trace, on arrays of samples x traces."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

DEWOW_PERIODS = 2.0
#: Corners as multiples of the antenna frequency. The ground lowers a pulse's frequency by up to half.
BAND = (0.25, 2.5)
BAND_ORDER = 3
_SINC_LOBES = 6
_ROWS_PER_PRODUCT = 64
_CACHED_SAMPLES = 1 << 16
#: With fewer at a time, threads wait for each other between the calls.
_FILTERED_SAMPLES = 1 << 18
#: An FFT slows with the greatest prime factor of its length, up to sevenfold. A matrix product is the quicker
#: where that factor is over this share of the length, and the length is no more than this.
_AWKWARD_SHARE, _MOST_MATRIX_SAMPLES = 1 / 16, 1024


def multiply(matrix: np.ndarray, traces: np.ndarray) -> np.ndarray:
    """`matrix @ traces`, laid out trace after trace as files are."""
    return (traces.T @ matrix.T).T


def fft_size(least: int) -> int:
    """A quick size for an FFT, from a ladder coarse enough that the blocks of a line share it."""
    rung = 1 << max(least.bit_length() - 3, 0)
    return -(-least // rung) * rung


def mirrored_mhz(samples: int, dt_ns: float) -> np.ndarray:
    """The frequencies at which a response is given: those of a trace joined to its mirror image."""
    return np.fft.rfftfreq(2 * samples, dt_ns / 1000)


def smoothing_response(samples: int, dt_ns: float, window_ns: float) -> np.ndarray:
    """A running mean with Gaussian weights, `window_ns` wide at half height."""
    return np.exp(-((np.pi * mirrored_mhz(samples, dt_ns) * window_ns / 1000) ** 2) / np.log(16))


def dewow_response(samples: int, dt_ns: float, window_ns: float) -> np.ndarray:
    return 1 - smoothing_response(samples, dt_ns, window_ns)


def bandpass_response(
    samples: int, dt_ns: float, low_mhz: float, high_mhz: float, order: int = BAND_ORDER
) -> np.ndarray:
    """Butterworth filters run forwards and backwards. A corner at 0 or past Nyquist is left out."""
    radians_per_mhz = np.pi * dt_ns / 1000
    warped = np.tan(mirrored_mhz(samples, dt_ns) * radians_per_mhz)
    response = np.ones(samples + 1)
    with np.errstate(divide="ignore", over="ignore"):
        if low_mhz > 0:
            response /= 1 + (np.tan(low_mhz * radians_per_mhz) / warped) ** (2 * order)
        if high_mhz * radians_per_mhz < np.pi / 2:
            response /= 1 + (warped / np.tan(high_mhz * radians_per_mhz)) ** (2 * order)
    return response


def _mirrored_spectrum(traces: np.ndarray) -> np.ndarray:
    # Mirroring keeps the direct wave from wrapping round into the weak end of the trace.
    return np.fft.rfft(np.concatenate([traces.T, traces.T[..., ::-1]], axis=-1))


def filtered(traces: np.ndarray, response: np.ndarray) -> np.ndarray:
    """One trace or many, through a response given at `mirrored_mhz`."""
    spectrum = _mirrored_spectrum(traces)
    spectrum *= response.astype(spectrum.dtype)
    return np.fft.irfft(spectrum)[..., : len(traces)].T


class ZeroPhaseFilter:
    """What `filtered` does with a real response, in half the time. It may overwrite the traces.

    Filtering a trace with its mirror image scales its cosine transform, and by Makhoul's reordering of the
    samples that takes an FFT of only the trace's own length.
    """

    def __init__(self, response: np.ndarray) -> None:
        self.response, samples = response, len(response) - 1
        bins = np.arange(samples // 2 + 1)
        self._turn = np.exp(-0.5j * np.pi * bins / samples)
        # Once turned, a bin's real part is its own cosine, and its imaginary part that of its mirror bin.
        self._scales = np.column_stack([response[bins], response[samples - bins]]).ravel()

    def __call__(self, traces: np.ndarray) -> np.ndarray:
        return self._by_fft(traces) if self._matrix is None else multiply(self._matrix, traces)

    @cached_property
    def _matrix(self) -> np.ndarray | None:
        samples = rest = len(self.response) - 1
        for factor in range(2, max(int(_AWKWARD_SHARE * samples), 7) + 1):
            while rest % factor == 0:
                rest //= factor
        if rest == 1 or samples > _MOST_MATRIX_SAMPLES:
            return None
        kernel = np.fft.irfft(self.response).astype(np.float32)
        direct, mirrored = (sliding_window_view(np.roll(kernel, by), samples) for by in (samples - 1, -1))
        return direct[:samples, ::-1] + mirrored[:samples]

    def _by_fft(self, traces: np.ndarray) -> np.ndarray:
        turn = self._turn.astype(np.result_type(traces.dtype, np.complex64))
        back, scales, half = turn.conj(), self._scales.astype(traces.dtype), (len(traces) + 1) // 2
        width = max(_FILTERED_SAMPLES // len(traces), 8)
        work = np.empty((min(width, traces.shape[1]), len(traces)), traces.dtype)
        for start in range(0, traces.shape[1], width):
            rows = traces.T[start : start + width]
            even, odd, reordered = rows[:, ::2], rows[:, 1::2][:, ::-1], work[: len(rows)]
            reordered[:, :half], reordered[:, half:] = even, odd
            # With no `norm`, NumPy would transform float32 in double precision.
            spectrum = np.fft.rfft(reordered, norm="ortho")
            spectrum *= turn
            spectrum.view(traces.dtype)[:] *= scales
            spectrum *= back
            np.fft.irfft(spectrum, len(traces), norm="ortho", out=reordered)
            even[:], odd[:] = reordered[:, :half], reordered[:, half:]
        return traces


def envelope_of(traces: np.ndarray) -> np.ndarray:
    """The magnitude of the analytic signal."""
    quadrature = filtered(traces, np.full(len(traces) + 1, -1j))
    return np.sqrt(traces**2 + quadrature**2)


def in_cache(operation: Callable[[np.ndarray], np.ndarray], traces: np.ndarray) -> np.ndarray:
    """Overwrite the traces a few at a time, for an operation whose temporaries are many times their size."""
    width = max(_CACHED_SAMPLES // len(traces), 8)
    for start in range(0, traces.shape[1], width):
        traces[:, start : start + width] = operation(traces[:, start : start + width])
    return traces


def sinc_taps(size: int, positions: np.ndarray, stride: ArrayLike = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """Indices and weights, positions x taps, that read a signal between its samples.

    `stride` is the distance between the new samples in old ones. Above 1 it lowers the cut-off, so that
    nothing aliases. A position outside the signal reads zero.
    """
    width = np.maximum(stride, 1.0).reshape(-1, 1)
    reach = min(int(np.ceil(_SINC_LOBES * width.max())), size)
    indices = np.floor(positions).astype(np.intp)[:, None] + np.arange(1 - reach, reach + 1)
    lobes = ((indices - positions[:, None]) / width).astype(np.float32)
    weights = np.sinc(lobes) * np.cos(lobes * (np.pi / 2 / _SINC_LOBES)) ** 2 * (np.abs(lobes) < _SINC_LOBES)
    weights /= weights.sum(axis=1, keepdims=True)
    weights[(positions < -0.5) | (positions > size - 0.5)] = 0
    return np.clip(indices, 0, size - 1), weights


def resample_taps(samples: int, dt_ns: float, times_ns: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    positions = np.atleast_1d(np.asarray(times_ns, dtype=float)) / dt_ns
    return sinc_taps(samples, positions, np.abs(np.gradient(positions)) if len(positions) > 1 else 1.0)


def taps_matrix(size: int, indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    cells = indices + size * np.arange(len(indices))[:, None]
    summed = np.bincount(cells.ravel(), weights.ravel(), size * len(indices))
    return summed.astype(np.float32).reshape(-1, size)


def resample_matrix(samples: int, dt_ns: float, times_ns: ArrayLike) -> np.ndarray:
    """Reads a trace at `times_ns` after its first sample, without aliasing. Zero outside the record."""
    return taps_matrix(samples, *resample_taps(samples, dt_ns, times_ns))


class Banded:
    """Taps applied as a row of small matrix products, at a cost that grows only with the trace's length."""

    def __init__(self, indices: np.ndarray, weights: np.ndarray) -> None:
        self._rows = len(indices)
        self._parts = []
        for row in range(0, self._rows, _ROWS_PER_PRODUCT):
            rows = slice(row, row + _ROWS_PER_PRODUCT)
            low, high = int(indices[rows].min()), int(indices[rows].max()) + 1
            matrix = taps_matrix(high - low, indices[rows] - low, weights[rows])
            self._parts.append((rows, slice(low, high), np.ascontiguousarray(matrix.T)))

    def __call__(self, traces: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        result = np.empty((traces.shape[1], self._rows), traces.dtype) if out is None else out.T
        for rows, columns, transposed in self._parts:
            np.matmul(traces[columns].T, transposed, out=result[:, rows])
        return result.T

    def across(self, traces: np.ndarray) -> np.ndarray:
        """The same taps, over traces instead of samples."""
        result = np.empty((self._rows, len(traces)), traces.dtype)
        for rows, columns, transposed in self._parts:
            np.matmul(transposed.T, traces.T[columns], out=result[rows])
        return result.T
