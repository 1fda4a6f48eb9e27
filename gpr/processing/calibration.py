"""Permittivity from the data."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gpr.errors import InputError
from gpr.physics import LIGHT_M_PER_NS, echo_depth_m, period_ns, speed_m_per_ns, wavelength_m
from gpr.processing.depths import timed
from gpr.processing.folding import relabelled
from gpr.processing.lines import LazyLine, lazy
from gpr.processing.mending import mended
from gpr.processing.operators import filtered
from gpr.processing.spectrum import with_antenna
from gpr.processing.steps import NotNegative, Permittivity, Positive, Step, interval_ns, spacing_m, times_ns
from gpr.radargram import Line

_SEARCHED = np.geomspace(1, 100, 120)
#: Under this, the traces along the best curve do not agree enough to be one echo.
_LEAST_COHERENCE = 0.6
_MOST_FITTED_TRACES = 200


class Hyperbola(NamedTuple):
    permittivity: float
    at_m: float
    #: To the top of the target.
    depth_m: float
    #: From 0 for noise to 1 where every trace along the curve has the same phase.
    coherence: float


def permittivity_from_thickness(time_ns: float, thickness_m: float, offset_m: float) -> float:
    """The permittivity that brings the echo from a known thickness at `time_ns` after time zero."""
    value = float((LIGHT_M_PER_NS * time_ns / 2 / np.hypot(thickness_m, offset_m / 2)) ** 2)
    if not 1 <= value <= 100:
        raise InputError(
            f"{thickness_m:g} m in {time_ns:g} ns needs a permittivity of {value:.3g}, outside 1 to 100; "
            "check the units"
        )
    return value


def fit_hyperbola(line: Line, at_m: float, time_ns: float, radius_m: float = 0.0) -> Hyperbola:
    """Fit the echo of a point or a round bar whose apex is within about half a wavelength of this place.

    The line needs its time zero, and its background removed.
    """
    from scipy.optimize import minimize

    line, offset_m = timed(lazy(line))
    line, mhz = with_antenna(line)
    dx_m, dt_ns, times, period = spacing_m(line), interval_ns(line), times_ns(line), period_ns(mhz)
    length_m = (line.shape[1] - 1) * dx_m
    if not (0 <= at_m <= length_m and max(times[0], 0) < time_ns < times[-1]):
        raise InputError(f"the apex must lie within the line's {length_m:g} m and {times[-1]:g} ns")
    wavelength = wavelength_m(mhz)
    half_width_m = max(wavelength * time_ns / period / 2, wavelength)  # to about 45 degrees in concrete
    low = max(int((at_m - half_width_m) / dx_m), 0)
    high = min(int((at_m + half_width_m) / dx_m) + 2, line.shape[1])
    if high - low < 7:
        raise InputError(f"only {high - low} traces cross the hyperbola, and 7 or more are needed")
    stride = -(-(high - low) // _MOST_FITTED_TRACES)
    traces = mended(line).traces(low, high)[:, ::stride].astype(float)
    # The analytic signal, so that the fit does not depend on the pulse's phase or sign.
    analytic = np.pad(traces + 1j * filtered(traces, np.full(len(traces) + 1, -1j)), ((0, 2), (0, 0)))
    along_m, columns = dx_m * np.arange(low, high, stride), np.arange(traces.shape[1])

    def on_curve(value: np.ndarray, apex_m: np.ndarray, apex_ns: np.ndarray) -> np.ndarray:
        speed = LIGHT_M_PER_NS / np.sqrt(value)
        centre_m = np.sqrt(np.maximum((speed * apex_ns / 2 + radius_m) ** 2 - (offset_m / 2) ** 2, 0))
        path_m = sum(np.hypot(along_m - apex_m + side * offset_m / 2, centre_m) for side in (-1, 1))
        rest, rows = np.modf(np.clip(((path_m - 2 * radius_m) / speed - times[0]) / dt_ns, 0, len(times)))
        rows = rows.astype(int)
        return analytic[rows, columns] * (1 - rest) + analytic[rows + 1, columns] * rest

    def weakness(guess: np.ndarray) -> np.ndarray:
        log_value, wavelengths, periods = guess[..., None]
        echoes = on_curve(np.exp(log_value), at_m + wavelengths * wavelength, time_ns + periods * period)
        return -np.abs(echoes.sum(axis=-1)) / max(np.abs(traces).max(), 1e-30)

    grid = np.array(np.meshgrid(np.log(_SEARCHED), np.linspace(-0.5, 0.5, 13), np.linspace(-0.5, 0.5, 5)))
    start = grid.reshape(3, -1)[:, weakness(grid).argmin()]
    simplex = start + 0.05 * np.eye(4, 3)
    best = minimize(weakness, start, method="Nelder-Mead", options={"initial_simplex": simplex}).x
    value, apex_m, apex_ns = np.exp(best[0]), at_m + best[1] * wavelength, time_ns + best[2] * period
    echoes = on_curve(value, apex_m, apex_ns)
    coherence = float(np.abs(echoes.sum()) / max(np.abs(echoes).sum(), 1e-30))
    flat = np.abs(analytic[np.abs(times - apex_ns).argmin()].sum())
    if coherence < _LEAST_COHERENCE or flat >= np.abs(echoes.sum()) or not 1 <= value <= 100:
        raise InputError(
            f"there is no clear hyperbola at {at_m:g} m and {time_ns:g} ns; check the apex, "
            "and put the step background first"
        )
    depth_m = echo_depth_m(apex_ns + 2 * radius_m / speed_m_per_ns(value), value, offset_m) - radius_m
    return Hyperbola(float(value), float(apex_m), float(depth_m), coherence)


@Step
def permittivity(
    line: LazyLine,
    *,
    value: Permittivity | None = None,
    time_ns: Positive | None = None,
    thickness_m: Positive | None = None,
    at_m: NotNegative | None = None,
    radius_m: NotNegative = 0.0,
) -> LazyLine:
    """Set the permittivity for `depth`, `migrate` and the depth axis.

    Give its `value`; or the `time_ns` of the echo from a known `thickness_m`; or the rough apex (`at_m`,
    `time_ns`) of a hyperbola from a point or a bar of `radius_m`.
    """
    if value is None:
        if time_ns and thickness_m and at_m is None:
            line, offset_m = timed(line)
            value = permittivity_from_thickness(time_ns, thickness_m, offset_m)
        elif time_ns and at_m is not None and not thickness_m:
            line, _ = with_antenna(line)
            value = fit_hyperbola(line, at_m, time_ns, radius_m).permittivity
        else:
            raise InputError("give value, or time_ns with thickness_m, or time_ns with at_m")
    return relabelled(line, replace(line.header, permittivity=value)).choosing(value=value)
