"""What a real instrument does to the field. One solve gives as many different recordings as are asked for."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, signal

from gpr.physics import LIGHT_M_PER_NS, period_ns
from gpr.processing.estimators.curves import median_trace
from gpr.radargram import Radargram
from gpr.simulate.canvas import smooth_noise
from gpr.simulate.solver import ricker
from gpr.simulate.store import Solution
from gpr_utils.sampling import log_uniform


@dataclass(frozen=True)
class Recording:
    line: Radargram
    #: When the pulse left, counted from the first sample. A real file does not say.
    pulse_ns: float
    #: From a trace of the solved field to its samples here, less what differs from trace to trace.
    response: np.ndarray


def record(solution: Solution, rng: np.random.Generator, upsample: int = 1) -> Recording:
    """Record a solved line with a random instrument, at `upsample` times the solution's sampling rate.

    The instrument depends on `rng` alone, so a line and its sound twin can be recorded by the same one.
    """
    truth, n_samples = solution.truth, len(solution.field_v_m)
    period = period_ns(truth.antenna_mhz)
    dt_periods = solution.dt_ns / period
    # Times below are in periods after the pulse left, frequencies in the antenna's, and amplitudes in
    # direct waves.
    time = (solution.start_ns / period + np.arange(n_samples) * dt_periods).astype(np.float32)
    direct = median_trace(solution.field_v_m[:, ::8]) * np.clip(2.2 - time, 0, 1)
    shielding = log_uniform(rng, 0.5, 2.2) if rng.random() < 0.3 else 1.0
    strength = float(np.abs(direct).max())
    data = (solution.field_v_m + ((shielding - 1) * direct).astype(np.float32)[:, None]) / strength
    _add_air_echoes(data, time, truth.dx_m / (LIGHT_M_PER_NS * period), rng)

    size = 2 * fft.next_fast_len(int(0.8 * n_samples), real=True)
    frequency = fft.rfftfreq(size, dt_periods)
    delay, (wavelet, lag) = rng.uniform(0, 0.8), _wavelet(frequency, rng)
    wavelet *= _reverberation(frequency, rng) * np.exp(-2j * np.pi * frequency * delay)
    transfer = _ground(frequency, time, rng) * wavelet.astype(np.complex64)[:, None]
    data, response = (
        upsample * fft.irfft(spectrum, size * upsample, axis=0)[: n_samples * upsample]
        for spectrum in (_jittered(transfer @ data, frequency, rng), transfer / strength)
    )
    time = (time[0] - delay - lag + np.arange(len(data)) * dt_periods / upsample).astype(np.float32)
    _add_ringing(data, time, rng)
    _add_noise(data, time, upsample, rng)
    gain = _operator_gain(time, rng)[:, None]
    line = Radargram(
        _digitise(gain * data[: len(gain)], time, rng),
        dt_ns=solution.dt_ns / upsample,
        dx_m=truth.dx_m,
        antenna_mhz=truth.antenna_mhz,
        antenna_offset_m=truth.antenna_offset_m,
        permittivity=round(truth.permittivity, 2),
    )
    return Recording(line, -float(time[0]) * period, gain * response[: len(gain)])


def _along(rng: np.random.Generator, n_traces: int, shortest: float, longest: float) -> np.ndarray:
    return smooth_noise(rng, (n_traces,), (log_uniform(rng, shortest, longest),))


def _ground(frequency: np.ndarray, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The spectrum of an echo at each time, from a point source in lossier and dispersive concrete.

    Where all materials disperse alike, solving them so is the same as filtering each echo by its age.
    """
    f, age = frequency.astype(np.float32)[:, None], np.maximum(time - 0.5, 0)
    nepers, turns = np.zeros_like(f * age), f * (time - time[0])
    if rng.random() < 0.4:
        nepers += rng.uniform(0, 0.5) * np.log(np.maximum(time, 1)) + rng.uniform(0, 0.05) * age
    if rng.random() < 0.6:
        quality = log_uniform(rng, 12, 80)
        # From a constant loss tangent towards a Debye relaxation above the band.
        nepers += np.pi / quality * f ** rng.uniform(1, 1.7) * age
        turns -= f * np.log(np.maximum(f, 0.05)) / (np.pi * quality) * age
    size, angle = np.exp(-np.minimum(nepers, 20)), np.float32(2 * np.pi) * turns
    return size * (np.cos(angle) - 1j * np.sin(angle))


def _add_air_echoes(data: np.ndarray, time: np.ndarray, dx_periods: float, rng: np.random.Generator) -> None:
    """Lamps and brackets, heard through the air: wide, faint hyperbolas."""
    for _ in range(rng.poisson(1.5) if rng.random() < 0.15 else 0):
        nearest = rng.uniform(1.5, 7)
        away = np.hypot(nearest, (np.arange(data.shape[1]) - rng.uniform(0, data.shape[1])) * dx_periods)
        seen = away < time[-1] / 2 + 1
        strength = rng.choice((-1, 1)) * log_uniform(rng, 0.005, 0.05) * (nearest / away[seen]) ** 3
        data[:, seen] += strength * ricker(time[:, None] - 2 * away[seen], 1000)


def _wavelet(frequency: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """What turns the solver's Ricker pulse into an instrument's, and by how many periods that delays it."""
    tilt = rng.uniform(-0.9, 0.4) if rng.random() < 0.5 else 0.0
    turn = rng.uniform(0, 2 * np.pi) if rng.random() < 0.7 else rng.choice((0, np.pi))
    response = np.hypot(frequency, 0.15) ** tilt * np.exp(1j * turn)
    if rng.random() < 0.2:  # a narrow antenna, whose wavelet has more cycles
        tuned = frequency / rng.uniform(0.85, 1.15)
        response *= tuned / (tuned + 1j * rng.uniform(0.3, 1.2) * (tuned**2 - 1))
    if rng.random() < 0.6:  # the console's filters, which cannot look ahead
        for corners, kind in (((0.12, 0.45), "high"), ((1.6, 3.2), "low")):
            design = signal.butter(rng.integers(1, 5), rng.uniform(*corners), kind, analog=True)
            response *= signal.freqs(*design, frequency)[1]
    at = np.searchsorted(frequency, 1)
    lag = np.angle(response[at - 1] / response[at]) / (2 * np.pi * frequency[1])
    return response / np.abs(response[at]), float(lag)


def _reverberation(frequency: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Every echo bounces in the antenna and sets it ringing, so ringing changes with the steel under it."""
    response = np.ones(len(frequency), complex)
    if rng.random() < 0.4:
        bounce = rng.uniform(-0.3, 0.3) * np.exp(-2j * np.pi * frequency * log_uniform(rng, 0.5, 2.5))
        response += bounce + bounce**2
    if rng.random() < 0.6:
        time = np.arange(len(frequency)) / (2 * frequency[-1])  # half the FFT's span, or it would wrap round
        swing = np.sin(2 * np.pi * (rng.uniform(0.55, 1.3) * time + rng.random()))
        tail = swing * np.exp(-time / log_uniform(rng, 1, 7)) * np.minimum(4 * (1 - time / time[-1]), 1)
        response += log_uniform(rng, 0.04, 0.5) * time[1] * fft.rfft(tail, 2 * len(frequency) - 2)
    return response


def _jittered(spectrum: np.ndarray, frequency: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The trigger jitters and drifts."""
    n_traces: int = spectrum.shape[1]
    jitter = log_uniform(rng, 0.001, 0.025) * rng.standard_normal(n_traces)
    jitter += log_uniform(rng, 0.002, 0.06) * _along(rng, n_traces, 3, 60)
    angle = np.outer((2 * np.pi * frequency).astype(np.float32), jitter.astype(np.float32))
    return spectrum * (np.cos(angle) + 1j * np.sin(angle))


def _add_ringing(data: np.ndarray, time: np.ndarray, rng: np.random.Generator) -> None:
    """Level bands that come from the antenna and its cables, and the coupling that modulates everything."""
    n_traces = data.shape[1]
    for _ in range(rng.choice(3, p=(0.55, 0.35, 0.1))):
        envelope = (
            log_uniform(rng, 0.01, 0.3) * np.clip(time, 0, 1) * np.exp(-time / log_uniform(rng, 1.2, 8))
        )
        band = envelope * np.sin(2 * np.pi * (rng.uniform(0.5, 1.4) * time + rng.random()))
        data += np.outer(
            band.astype(np.float32), 1 + log_uniform(rng, 0.01, 0.25) * _along(rng, n_traces, 2, 40)
        )
    coupling = log_uniform(rng, 0.01, 0.18) * _along(rng, n_traces, 2, 30)
    data *= np.exp(coupling + log_uniform(rng, 0.002, 0.04) * rng.standard_normal(n_traces, np.float32))


def _add_noise(data: np.ndarray, time: np.ndarray, upsample: int, rng: np.random.Generator) -> None:
    data += log_uniform(rng, 0.0003, 0.012) * upsample**0.5 * rng.standard_normal(data.shape, np.float32)
    if rng.random() < 0.1:  # a radio transmitter, whose phase drifts from trace to trace
        phase = np.cumsum(rng.normal(rng.uniform(-1, 1), rng.uniform(0.05, 1), data.shape[1])).astype(
            np.float32
        )
        data += log_uniform(rng, 0.001, 0.01) * np.sin(
            2 * np.pi * rng.uniform(0.5, 2) * time[:, None] + phase
        )
    if rng.random() < 0.4:
        wow = rng.normal(0, 0.05) + rng.normal(0, 0.1) * np.clip(time, 0, 1) * np.exp(
            -time / rng.uniform(2, 10)
        )
        data += wow[:, None]


def _operator_gain(time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Gain points, joined by straight lines in decibels, over as much of the window as the operator keeps."""
    if rng.random() < 0.5:
        time = time[: round(len(time) * rng.uniform(0.55, 1))]
    rises_db = rng.dirichlet(np.full(rng.integers(2, 8), 3)) * rng.uniform(6, 42) * (rng.random() < 0.55)
    points = np.linspace(rng.uniform(time[0], 1), time[-1], len(rises_db) + 1)
    return (10 ** (np.interp(time, points, np.cumsum([0, *rises_db])) / 20)).astype(np.float32)


def _digitise(data: np.ndarray, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The converter's range, and dropped traces."""
    if rng.random() < 0.08:
        limit = rng.uniform(0.5, 1) * float(np.abs(data[: np.searchsorted(time, 1.5), ::8]).max())
        data = np.clip(data, -limit, limit)
    if rng.random() < 0.05:
        data[:, rng.integers(data.shape[1], size=rng.integers(1, 6))] = 0
    return data
