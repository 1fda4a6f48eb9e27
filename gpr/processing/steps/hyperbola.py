"""Fitting the echo of a point or a round bar."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from gpr.errors import InputError
from gpr.physics import LIGHT_M_PER_NS, period_ns, speed_m_per_ns, wavelength_m
from gpr.processing.engine.bad_traces import mended
from gpr.processing.engine.blocks import lazy
from gpr.processing.engine.operators import BAND
from gpr.processing.engine.step import interval_ns, spacing_m, times_ns
from gpr.processing.engine.threads import serial_blas
from gpr.processing.steps.depth import timed
from gpr.processing.steps.spectrum import with_antenna
from gpr.radargram import Line

Paths = Literal["auto", "surface", "straight"]

#: From an antenna's elements to the surface that its case rests on.
HEIGHT_M = 0.01
#: Under this, the traces along the best curve do not agree enough to be one echo. Curves through the
#: crossing tails of a row of bars reach 0.73, and the bars themselves 0.83.
_LEAST_COHERENCE = 0.8
#: Noise hides the small difference in shape between the models, and must not choose between them.
_CLEARLY_BETTER = 5
_MOST_TRACES = 100
#: Permittivities of the first, coarse search.
_SEARCHED = np.geomspace(1, 100, 80)


class Hyperbola(NamedTuple):
    permittivity: float
    at_m: float
    #: To the top of the target.
    depth_m: float
    #: From 0 for noise to 1 where every trace has the phase that the fit predicts.
    coherence: float
    #: Which model was fitted: "surface" or "straight".
    paths: str


@dataclass(frozen=True)
class _Echo:
    """The traces round an apex as spectra, frequencies x traces, with phases counted from time zero."""

    spectra: np.ndarray
    radians_per_ns: np.ndarray
    along_m: np.ndarray
    offset_m: float
    radius_m: float
    height_m: float

    def centre_m(self, permittivity: float, apex_ns: float) -> float:
        slant_m = speed_m_per_ns(permittivity) * apex_ns / 2 + self.radius_m
        return float(np.sqrt(max(slant_m**2 - (self.offset_m / 2) ** 2, (slant_m / 10) ** 2)))

    def matched(self, paths: str, permittivity: float, at_m: float, apex_ns: float) -> np.ndarray:
        """Each trace's complex amplitude once the phase of this target's echo is taken out."""
        in_air = self.radians_per_ns / LIGHT_M_PER_NS
        in_ground, depth_m = in_air * permittivity**0.5, self.centre_m(permittivity, apex_ns)
        aside_m = self.along_m - at_m + np.array([[-0.5], [0.5]]) * self.offset_m
        if paths == "straight":
            phase = -in_ground * np.hypot(aside_m, depth_m).sum(axis=0)
        else:
            # A line source over a half-space, as a sum of plane waves. Past the critical angle part of the
            # wave runs through the air and comes early, which straight paths take for faster ground.
            lateral = np.arange(0.5, 800) * (in_ground.max() + 5 / depth_m) / 800
            up, down = (np.sqrt(k**2 * (1 - 0.01j) - lateral**2) for k in (in_air, in_ground))
            waves = np.exp(-1j * (up * self.height_m + down * depth_m)) / (up + down)
            phase = np.angle((waves @ np.cos(lateral[:, None] * aside_m[:, None, :])).prod(axis=0))
        return (self.spectra * np.exp(-1j * (phase + 2 * in_ground * self.radius_m))).sum(axis=0)


def fit_hyperbola(
    line: Line,
    at_m: float,
    time_ns: float,
    *,
    radius_m: float = 0.0,
    height_m: float = HEIGHT_M,
    paths: Paths = "auto",
) -> Hyperbola:
    """Fit the echo whose apex is within about half a wavelength and half a period of this place.

    The line needs its time zero, and its background removed. `surface` models antennas `height_m` over the
    ground. `straight` is the textbook hyperbola, which `auto` takes only where it fits clearly better.
    """
    from scipy.optimize import minimize

    line, offset_m = timed(lazy(line))
    line, mhz = with_antenna(line)
    dx_m, times, period, wavelength = spacing_m(line), times_ns(line), period_ns(mhz), wavelength_m(mhz)
    length_m = (line.shape[1] - 1) * dx_m
    if not (0 <= at_m <= length_m and max(times[0], 0) < time_ns < times[-1]):
        raise InputError(f"the apex must lie within the line's {length_m:g} m and {times[-1]:g} ns")
    half_width_m = wavelength * max(time_ns / period / 2, 1)  # to about 45 degrees in concrete
    low = max(int((at_m - half_width_m) / dx_m), 0)
    high = min(int((at_m + half_width_m) / dx_m) + 2, line.shape[1])
    if high - low < 7:
        raise InputError(f"only {high - low} traces cross the hyperbola, and 7 or more are needed")
    stride = -(-(high - low) // _MOST_TRACES)
    rows = (times > time_ns - 3 * period) & (times < min(3 * time_ns, time_ns + 40 * period) + 3 * period)
    traces = mended(line).traces(low, high)[rows, ::stride].astype(float)
    ghz = np.fft.rfftfreq(2 * len(traces), interval_ns(line))
    band = (ghz > BAND[0] / period) & (ghz < BAND[1] / period)
    radians_per_ns = 2 * np.pi * ghz[band, None]
    spectra = np.fft.rfft(traces, 2 * len(traces), axis=0)[band] * np.exp(
        -1j * radians_per_ns * times[rows][0]
    )
    unclear = InputError(
        f"there is no clear hyperbola at {at_m:g} m and {time_ns:g} ns; check the apex, "
        "and put the step background first"
    )
    if not spectra.any():
        raise unclear
    spectra /= np.abs(spectra).sum()
    echo = _Echo(spectra, radians_per_ns, dx_m * np.arange(low, high, stride), offset_m, radius_m, height_m)

    def target(guess: np.ndarray) -> tuple[float, float, float]:
        return (
            float(np.exp(guess[0])),
            float(at_m + guess[1] * wavelength),
            float(time_ns + guess[2] * period),
        )

    def weakness(guess: np.ndarray, model: str) -> float:
        # The size of a complex sum, so that neither the pulse's phase nor its sign matters.
        return -abs(echo.matched(model, *target(guess)).sum())

    grid = [np.array([np.log(value), aside, 0]) for value in _SEARCHED for aside in np.linspace(-0.5, 0.5, 9)]
    guess, fits = min(grid, key=lambda point: weakness(point, "straight")), {}
    for model in ("straight", "surface"):
        options = {"initial_simplex": guess + 0.1 * np.eye(4, 3), "xatol": 1e-3, "maxfev": 300}
        with serial_blas():
            guess = minimize(weakness, guess, (model,), "Nelder-Mead", options=options).x
        value, apex_m, apex_ns = target(guess)
        amplitudes = echo.matched(model, value, apex_m, apex_ns)
        coherence = float(abs(amplitudes.sum()) / np.abs(amplitudes).sum())
        flat = abs((spectra * np.exp(1j * radians_per_ns * apex_ns)).sum())
        if coherence > _LEAST_COHERENCE and flat < abs(amplitudes.sum()) and 1 <= value <= 100:
            fits[model] = Hyperbola(value, apex_m, echo.centre_m(value, apex_ns) - radius_m, coherence, model)

    allowed = [fit for fit in fits.values() if paths in ("auto", fit.paths)]
    if not allowed:
        raise unclear
    return min(
        allowed, key=lambda fit: (1 - fit.coherence) * (_CLEARLY_BETTER if fit.paths == "straight" else 1)
    )
