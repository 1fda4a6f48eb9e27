"""What a real instrument does to the field. One solve gives as many different recordings as are asked for."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from detection.draws import log_uniform
from gpr.physics import LIGHT_M_PER_NS, period_ns
from gpr.radargram import Radargram
from gpr.simulate.canvas import smooth_noise
from gpr.simulate.solver import ricker
from gpr.simulate.store import Solution


@dataclass(frozen=True)
class Recording:
    line: Radargram
    #: When the pulse left, counted from the first sample. A real file does not say.
    pulse_ns: float


def record(solution: Solution, rng: np.random.Generator, upsample: int = 1) -> Recording:
    """Record a solved line with a random instrument, at `upsample` times the solution's sampling rate."""
    truth = solution.truth
    period = period_ns(truth.antenna_mhz)
    dt_periods = solution.dt_ns / period
    # Times below are in periods after the pulse left, and amplitudes in direct waves.
    time = (solution.start_ns / period + np.arange(len(solution.field_v_m)) * dt_periods).astype(np.float32)
    data = _propagate(solution.field_v_m, time, rng)
    _add_air_echoes(data, time, truth.dx_m / (LIGHT_M_PER_NS * period), rng)
    delay = rng.uniform(0, 0.8)
    data = _shape_pulse(data, dt_periods, delay, upsample, rng)
    time = (time[0] - delay + np.arange(len(data)) * dt_periods / upsample).astype(np.float32)
    _add_ringing(data, time, rng)
    _add_noise(data, time, upsample, rng)
    line = Radargram(
        _digitise(data, time, rng),
        dt_ns=solution.dt_ns / upsample,
        dx_m=truth.dx_m,
        antenna_mhz=truth.antenna_mhz,
        antenna_offset_m=truth.antenna_offset_m,
        permittivity=round(truth.permittivity, 2),
    )
    return Recording(line, -float(time[0]) * period)


def _along(rng: np.random.Generator, n_traces: int, shortest: float, longest: float) -> np.ndarray:
    return smooth_noise(rng, (n_traces,), (log_uniform(rng, shortest, longest),))


def _propagate(field_v_m: np.ndarray, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Go from a bare line source towards a shielded point source in lossier ground."""
    direct = np.median(field_v_m[:, ::8], axis=1) * np.clip(2.2 - time, 0, 1)
    late = np.maximum(time, 1)
    fade = np.ones_like(late)
    if rng.random() < 0.5:
        fade = late ** -rng.uniform(0, 0.5) * np.exp(-rng.uniform(0, 0.08) * (late - 1))
    shielding = log_uniform(rng, 0.5, 2.2) if rng.random() < 0.5 else 1.0
    data = (field_v_m + (shielding - 1) * direct[:, None]) * (fade / np.abs(direct).max())[:, None]
    return data.astype(np.float32)


def _add_air_echoes(data: np.ndarray, time: np.ndarray, dx_periods: float, rng: np.random.Generator) -> None:
    """Lamps and brackets, heard through the air: wide, faint hyperbolas."""
    for _ in range(rng.poisson(1.5) if rng.random() < 0.15 else 0):
        nearest = rng.uniform(1.5, 7)
        away = np.hypot(nearest, (np.arange(data.shape[1]) - rng.uniform(0, data.shape[1])) * dx_periods)
        seen = away < time[-1] / 2 + 1
        strength = rng.choice((-1, 1)) * log_uniform(rng, 0.005, 0.05) * (nearest / away[seen]) ** 3
        data[:, seen] += strength * ricker(time[:, None] - 2 * away[seen], 1000)


def _shape_pulse(
    data: np.ndarray, dt_periods: float, delay: float, upsample: int, rng: np.random.Generator
) -> np.ndarray:
    """Change the wavelet, let it reverberate, delay it, and let the trigger jitter and drift."""
    n_samples, n_traces = data.shape
    size = fft.next_fast_len(int(1.3 * n_samples), real=True)
    frequency = fft.rfftfreq(size, dt_periods)
    tilt, turn = (rng.uniform(-0.9, 0.4), rng.normal(0, 0.25)) if rng.random() < 0.7 else (0.0, 0.0)
    response = np.hypot(frequency, 0.15) ** tilt * np.exp(1j * (turn - 2 * np.pi * frequency * delay))
    if rng.random() < 0.35:  # a narrow antenna, whose wavelet has more cycles
        tuned = frequency / rng.uniform(0.85, 1.15)
        response *= tuned / (tuned + 1j * rng.uniform(0.3, 1.2) * (tuned**2 - 1))
    if rng.random() < 0.6:
        bounce = rng.uniform(-0.3, 0.3) * np.exp(-2j * np.pi * frequency * log_uniform(rng, 0.5, 2.5))
        response *= 1 + bounce + bounce**2
    response /= np.abs(response[np.searchsorted(frequency, 1)])
    jitter = log_uniform(rng, 0.001, 0.03) * rng.standard_normal(n_traces)
    jitter += log_uniform(rng, 0.002, 0.06) * _along(rng, n_traces, 3, 40)
    angle = np.outer((2 * np.pi * frequency).astype(np.float32), jitter.astype(np.float32))
    spectrum = fft.rfft(data, size, axis=0) * response.astype(np.complex64)[:, None]
    spectrum *= np.cos(angle) + 1j * np.sin(angle)
    return upsample * fft.irfft(spectrum, size * upsample, axis=0)[: n_samples * upsample]


def _add_ringing(data: np.ndarray, time: np.ndarray, rng: np.random.Generator) -> None:
    """Level bands that come from the antenna and its cables, and the coupling that modulates everything."""
    n_traces = data.shape[1]
    for _ in range(rng.choice(3, p=(0.25, 0.5, 0.25))):
        envelope = (
            log_uniform(rng, 0.01, 0.3) * np.clip(time, 0, 1) * np.exp(-time / log_uniform(rng, 1.2, 8))
        )
        band = envelope * np.sin(2 * np.pi * (rng.uniform(0.5, 1.4) * time + rng.random()))
        data += np.outer(
            band.astype(np.float32), 1 + log_uniform(rng, 0.01, 0.35) * _along(rng, n_traces, 2, 40)
        )
    coupling = log_uniform(rng, 0.01, 0.18) * _along(rng, n_traces, 2, 30)
    data *= np.exp(coupling + log_uniform(rng, 0.002, 0.04) * rng.standard_normal(n_traces, np.float32))


def _add_noise(data: np.ndarray, time: np.ndarray, upsample: int, rng: np.random.Generator) -> None:
    data += log_uniform(rng, 0.0003, 0.02) * upsample**0.5 * rng.standard_normal(data.shape, np.float32)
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


def _digitise(data: np.ndarray, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The operator's gain curve and time window, the converter's range and sign, and dropped traces."""
    if rng.random() < 0.25:
        rise = np.clip((time - 0.5) / rng.uniform(6, 18), 0, 1) ** rng.uniform(0.6, 1.2)
        data *= (log_uniform(rng, 2, 25) ** rise)[:, None]
    if rng.random() < 0.15:
        limit = rng.uniform(0.4, 1) * float(np.abs(data[time < 1.5, ::8]).max())
        data = np.clip(data, -limit, limit)
    if rng.random() < 0.05:
        data[:, rng.integers(data.shape[1], size=rng.integers(1, 6))] = 0
    if rng.random() < 0.3:
        data = data[: round(len(data) * rng.uniform(0.65, 1))]
    return data if rng.random() < 0.5 else -data
