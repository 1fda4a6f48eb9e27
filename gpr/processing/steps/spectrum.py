"""The antenna frequency, where a file does not give it."""

import warnings
from dataclasses import replace

import numpy as np

from gpr.errors import InputError, InputWarning
from gpr.processing.engine.blocks import LazyLine, lazy, sample_traces
from gpr.processing.engine.fusion import relabelled
from gpr.processing.engine.step import Positive, Step, interval_ns
from gpr.radargram import Line


def dominant_mhz(traces: np.ndarray, dt_ns: float) -> float:
    """The centre of the pulse's band in these traces (samples x traces, at least one of them live)."""
    # Slopes have no DC and little wow, and leave no step between the trace's two ends.
    slopes = np.diff(traces.T.astype(float), axis=1)
    slopes /= np.maximum(np.abs(slopes).max(axis=1, keepdims=True), 1e-30)
    slopes *= np.minimum(np.linspace(2, 0, slopes.shape[1]), 1)  # the end is where gain raises noise most
    size = max(2 * slopes.shape[1], 512)
    lowest = size // slopes.shape[1]  # one cycle in the record
    spectra, cycles = np.fft.rfft(slopes, size)[:, lowest:], np.fft.rfftfreq(size)[lowest:]
    whitening = np.sin(np.pi * cycles) ** 2
    total = np.mean(np.abs(spectra) ** 2, axis=0)
    # What neighbours share, beyond chance, is free of noise. Failing that, the noise is taken to be white.
    shared = np.sum((spectra[1:] * spectra[:-1].conj()).real, axis=0) / len(spectra)
    power = shared - 3 * total / np.sqrt(len(spectra))
    if np.count_nonzero(power > 0) < 8:
        power = total - 3 * np.quantile(total / whitening, 0.25) * whitening
    power = np.maximum(power, 1e-9 * total + 1e-30)

    # The strongest octave of the slopes is the pulse's: wow is below it and clipping's harmonics above.
    below = np.concatenate([[0], np.cumsum(power)])
    low, high = np.searchsorted(cycles, cycles / 2**0.5), np.searchsorted(cycles, cycles * 2**0.5)
    centre = cycles[np.argmax((below[high] - below[low]) / (high - low))]
    band = (cycles >= centre / 2.5) & (cycles <= centre * 2)
    return float(np.average(cycles[band], weights=(power / whitening)[band]) * 1000 / dt_ns)


def estimate_antenna_mhz(line: Line) -> float:
    """The pulse's dominant frequency. On the ground it is often somewhat under the antenna's nominal one."""
    dt_ns = interval_ns(lazy(line))
    traces = sample_traces(line, 128)
    if traces.shape[1] == 0 or len(traces) < 8:
        raise InputError("there is no signal to estimate the antenna frequency from; give --antenna-mhz")
    return float(f"{dominant_mhz(traces, dt_ns):.3g}")


@Step
def antenna(line: LazyLine, *, mhz: Positive | None = None) -> LazyLine:
    """Set the antenna frequency that later steps take their defaults from, or estimate it."""
    mhz = mhz or estimate_antenna_mhz(line)
    return relabelled(line, replace(line.header, antenna_mhz=mhz)).choosing(mhz=mhz)


def with_antenna(line: LazyLine) -> tuple[LazyLine, float]:
    """The line and its antenna frequency. An estimate is announced, and shows in the history."""
    if line.header.antenna_mhz:
        return line, line.header.antenna_mhz
    mhz = estimate_antenna_mhz(line)
    message = f"no antenna frequency is given; using {mhz:g} MHz, estimated from the spectrum"
    warnings.warn(message, InputWarning, stacklevel=5)
    return antenna.apply(line, mhz=mhz), mhz
