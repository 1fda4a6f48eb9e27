"""Each step as a user would write it in NumPy and SciPy: in float32, on traces x samples, with no checks.

Each imports only what it needs, since that counts in the time of its process.
"""

import numpy as np

from benchmarks.speed.inputs.axes import (
    ANTENNA_MHZ,
    ANTENNA_OFFSET_M,
    DT_NS,
    DX_M,
    PERMITTIVITY,
    SAMPLES,
    TRACES_PER_MARK,
)
from benchmarks.speed.peers.files import load_dzt
from benchmarks.speed.stopwatch import Work

PERIOD_SAMPLES = round(1000 / ANTENNA_MHZ / DT_NS)
BAND_MHZ, BAND_ORDER = (0.25 * ANTENNA_MHZ, 2.5 * ANTENNA_MHZ), 3
SPEED_M_PER_NS = 0.299792458 / PERMITTIVITY**0.5
_TIMES_NS = DT_NS * np.arange(SAMPLES, dtype=np.float32)


def in_turn(path: str, *steps: str) -> Work:
    given = load_dzt(path).T

    def work() -> np.ndarray:
        traces = given
        for step in steps:
            traces = globals()[step](traces)
        return traces.T

    return work


def _interpolated(traces: np.ndarray, places: np.ndarray, axis: int) -> np.ndarray:
    """Linear, where ours is a windowed sinc."""
    before = np.clip(places.astype(int), 0, traces.shape[axis] - 2)
    part = np.expand_dims((places - before).astype(np.float32), 1 - axis)
    return traces.take(before, axis) * (1 - part) + traces.take(before + 1, axis) * part


def antenna(traces: np.ndarray) -> np.ndarray:
    np.abs(np.fft.rfft(traces[:: len(traces) // 128])).mean(axis=0).argmax()
    return traces.copy()


def time_zero(traces: np.ndarray) -> np.ndarray:
    return _interpolated(traces, np.arange(np.abs(traces.mean(axis=0)).argmax() - 0.5, SAMPLES - 1), 1)


def align(traces: np.ndarray) -> np.ndarray:
    peaks = np.abs(traces).argmax(axis=1)
    return np.take_along_axis(traces, np.minimum(peaks[:, None] + np.arange(SAMPLES), SAMPLES - 1), 1)


def dc(traces: np.ndarray) -> np.ndarray:
    return traces - traces.mean(axis=1, keepdims=True)


def dewow(traces: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    return traces - ndimage.uniform_filter1d(traces, 2 * PERIOD_SAMPLES + 1)


def bandpass(traces: np.ndarray) -> np.ndarray:
    from scipy import signal

    sections = signal.butter(BAND_ORDER, BAND_MHZ, "bandpass", fs=1000 / DT_NS, output="sos")
    return signal.sosfiltfilt(sections.astype(np.float32), traces)


def less_mean(traces: np.ndarray) -> np.ndarray:
    return traces - traces.mean(axis=0)


def less_median(traces: np.ndarray) -> np.ndarray:
    return traces - np.median(traces, axis=0)


def less_running_mean(traces: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    return traces - ndimage.uniform_filter1d(traces, 201, axis=0)


def less_running_median(traces: np.ndarray) -> np.ndarray:
    """Over 8 m, a row at a time, which is SciPy's quick way. It erases flat echoes, and ours does not."""
    from scipy import ndimage

    return traces - np.array([ndimage.median_filter(row, 401) for row in traces.T.copy()]).T


def less_component(traces: np.ndarray) -> np.ndarray:
    pattern = np.linalg.eigh(traces.T @ traces)[1][:, -1]
    return traces - np.outer(traces @ pattern, pattern)


def fitted_gain(traces: np.ndarray) -> np.ndarray:
    return traces * np.exp(-np.polyfit(_TIMES_NS, np.log(traces.std(axis=0)), 1)[0] * _TIMES_NS, dtype="f4")


def power_gain(traces: np.ndarray) -> np.ndarray:
    return traces * _TIMES_NS


def agc(traces: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    power = ndimage.uniform_filter1d(np.square(traces), 3 * PERIOD_SAMPLES)
    return np.divide(traces, np.sqrt(np.maximum(power, 1e-12, out=power), out=power), out=power)


def fk(traces: np.ndarray) -> np.ndarray:
    """Unpadded, so that events wrap round, as they do not in ours."""
    from scipy import fft

    kept = np.abs(fft.fftfreq(len(traces), DX_M))[:, None] < 24 * fft.rfftfreq(SAMPLES, DT_NS)
    return fft.irfft2(fft.rfft2(traces) * kept, traces.shape)


def deconvolve(traces: np.ndarray) -> np.ndarray:
    from scipy import fft, linalg

    spectra, gap, length = fft.rfft(traces, 2 * SAMPLES), PERIOD_SAMPLES, 4 * PERIOD_SAMPLES
    likeness = fft.irfft(np.mean(np.abs(spectra[:: len(traces) // 512]) ** 2, axis=0))
    likeness[0] *= 1.01
    taps = np.r_[
        1, np.zeros(gap - 1), -linalg.solve_toeplitz(likeness[:length], likeness[gap : gap + length])
    ]
    return fft.irfft(spectra * fft.rfft(taps.astype(np.float32), 2 * SAMPLES))[:, :SAMPLES]


def envelope(traces: np.ndarray) -> np.ndarray:
    from scipy import signal

    return np.abs(signal.hilbert(traces))


def stack(traces: np.ndarray) -> np.ndarray:
    return traces.reshape(-1, 2, SAMPLES).mean(axis=1)


def crop(traces: np.ndarray) -> np.ndarray:
    return traces[round(10 / DX_M) :, : round(40 / DT_NS) + 1].copy()


def reverse(traces: np.ndarray) -> np.ndarray:
    return traces[::-1].copy()


def copy(traces: np.ndarray) -> np.ndarray:
    return traces.copy()


def resample_time(traces: np.ndarray) -> np.ndarray:
    from scipy import signal

    return signal.resample_poly(traces, 2, 3, axis=1)


def resample_distance(traces: np.ndarray) -> np.ndarray:
    from scipy import signal

    return signal.resample_poly(traces, 2, 3, axis=0)


def distance(traces: np.ndarray) -> np.ndarray:
    marks = np.arange(0, len(traces), TRACES_PER_MARK)
    return _interpolated(traces, np.interp(np.arange(marks[-1] + 1), marks, marks), 0)


def depth(traces: np.ndarray) -> np.ndarray:
    return _interpolated(traces, np.hypot(_TIMES_NS, ANTENNA_OFFSET_M / SPEED_M_PER_NS) / DT_NS, 1)
