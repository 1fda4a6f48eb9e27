"""Filters along each trace."""

from functools import partial

import numpy as np

from gpr.errors import InputError
from gpr.instruments import find_instrument
from gpr.physics import period_ns
from gpr.processing.engine import operators
from gpr.processing.engine.blocks import LazyLine, TraceWise
from gpr.processing.engine.fusion import linear, through
from gpr.processing.engine.step import Count, Fraction, NotNegative, Positive, Step, interval_ns
from gpr.processing.steps.spectrum import with_antenna


def window_or_periods(line: LazyLine, window_ns: float | None, periods: float) -> tuple[LazyLine, float]:
    """The window that the user gave, or so many periods of the antenna."""
    if window_ns is None:
        line, mhz = with_antenna(line)
        return line, max(periods * period_ns(mhz), 2 * interval_ns(line))
    if window_ns < 2 * interval_ns(line):
        raise InputError(f"a window of {window_ns:g} ns is under two samples of {interval_ns(line):g} ns")
    return line, window_ns


@Step
def dc(line: LazyLine) -> LazyLine:
    """Subtract each trace's mean."""
    return linear(line, lambda traces: np.subtract(traces, traces.mean(axis=0), out=traces), blanks_dead=True)


@Step
def dewow(line: LazyLine, *, window_ns: Positive | None = None) -> LazyLine:
    """Remove DC and slow drift by subtracting a running mean, two periods wide unless given.

    Its weights are Gaussian, `window_ns` wide at half height, so it leaves no ripple in the pulse's band.
    """
    line, window_ns = window_or_periods(line, window_ns, operators.DEWOW_PERIODS)
    response = operators.dewow_response(line.shape[0], interval_ns(line), window_ns)
    return through(line, response).choosing(window_ns=window_ns)


@Step
def bandpass(
    line: LazyLine,
    *,
    low_mhz: NotNegative | None = None,
    high_mhz: Positive | None = None,
    order: Count = operators.BAND_ORDER,
) -> LazyLine:
    """Keep a band, without shifting any echo: Butterworth filters run forwards and backwards.

    The band is the instrument profile's, or else 0.25 to 2.5 times the antenna frequency.
    """
    nyquist_mhz = 500 / interval_ns(line)
    if low_mhz is None or high_mhz is None:
        if line.header.instrument:
            band_mhz = find_instrument(line.header.instrument).band_mhz
        else:
            line, mhz = with_antenna(line)
            band_mhz = (operators.BAND[0] * mhz, operators.BAND[1] * mhz)
        low_mhz, high_mhz = band_mhz[0] if low_mhz is None else low_mhz, high_mhz or band_mhz[1]
    if low_mhz >= high_mhz:
        raise InputError(f"low_mhz ({low_mhz:g}) must be under high_mhz ({high_mhz:g})")
    lowest_mhz = nyquist_mhz / line.shape[0]
    if low_mhz >= nyquist_mhz or high_mhz < lowest_mhz:
        raise InputError(
            f"{low_mhz:g} to {high_mhz:g} MHz is outside the {lowest_mhz:.4g} to {nyquist_mhz:.4g} MHz "
            "that the record holds; check the band and the sample interval"
        )
    response = operators.bandpass_response(line.shape[0], interval_ns(line), low_mhz, high_mhz, order)
    return through(line, response).choosing(low_mhz=low_mhz, high_mhz=high_mhz)


@Step
def deconvolve(
    line: LazyLine,
    *,
    length_ns: Positive | None = None,
    gap_ns: NotNegative | None = None,
    noise: Fraction = 0.01,
) -> LazyLine:
    """Shorten the pulse and remove its ringing, with one Wiener prediction-error filter for the line.

    It predicts from `length_ns` of the past (four periods) what comes `gap_ns` later (one period), and
    subtracts that. A gap of 0 is spiking deconvolution. `noise` is the white noise added for stability.
    """
    from scipy.linalg import solve_toeplitz

    dt_ns, samples = interval_ns(line), line.shape[0]
    line, length_ns = window_or_periods(line, length_ns, 4)
    if gap_ns is None:
        line, gap_ns = window_or_periods(line, None, 1)
    length, gap = round(length_ns / dt_ns), max(round(gap_ns / dt_ns), 1)
    if length + gap > samples:
        raise InputError(f"length_ns and gap_ns add up to more than the record's {samples * dt_ns:g} ns")
    taps = np.zeros(gap + length)
    taps[0] = 1
    traces = line.sample.astype(float)
    if traces.size:
        # Every trace counts alike, so that a clipped one cannot take the filter over.
        power = np.abs(np.fft.rfft(traces / np.linalg.norm(traces, axis=0), 2 * samples, axis=0)) ** 2
        likeness = np.fft.irfft(power.mean(axis=1))
        likeness[0] *= 1 + max(noise, 1e-9)
        taps[gap:] = -solve_toeplitz(likeness[:length], likeness[gap : gap + length])
    size = operators.fft_size(samples + len(taps))
    spectrum = np.fft.rfft(taps, size)

    def convolve(traces: np.ndarray) -> np.ndarray:
        spectra = np.fft.rfft(traces.T, size)
        spectra *= spectrum.astype(spectra.dtype)
        return np.fft.irfft(spectra, size)[:, :samples].T

    return linear(line, partial(operators.in_cache, convolve)).choosing(length_ns=length_ns, gap_ns=gap_ns)


@Step
def envelope(line: LazyLine) -> LazyLine:
    """Replace each trace by its instantaneous amplitude. The sign of the echoes is lost."""
    return TraceWise(line, partial(operators.in_cache, operators.envelope_of))
