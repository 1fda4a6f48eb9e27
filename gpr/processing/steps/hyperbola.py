"""Fitting the echo of a point or a round bar."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from gpr.errors import InputError
from gpr.physics import LIGHT_M_PER_NS, period_ns, speed_m_per_ns, wavelength_m
from gpr.processing.engine.bad_traces import mended
from gpr.processing.engine.blocks import LazyLine, lazy
from gpr.processing.engine.operators import filtered, multiply, resample_matrix
from gpr.processing.engine.step import interval_ns, spacing_m, times_ns
from gpr.processing.engine.threads import serial_blas
from gpr.processing.steps.depth import timed
from gpr.processing.steps.spectrum import with_antenna
from gpr.radargram import Line

Paths = Literal["auto", "surface", "straight"]
Values = float | np.ndarray

#: From an antenna's elements to the surface that its case rests on.
HEIGHT_M = 0.01
#: From here up antennas are hand-held and sit flush, with their case over much of a bar's hyperbola. A model
#: with open air over the surface then reads 40 to 70% more than the permittivity that focuses real bars.
_FLUSH_MHZ = 1000.0
#: Under this, the traces along the best curve do not agree enough to be one echo.
_LEAST_COHERENCE = 0.85
#: Noise hides the small difference in shape between the models, and must not choose between them.
_CLEARLY_BETTER = 5
#: Less of a bend than this, in periods, is a flat echo.
_LEAST_MOVEOUT = 0.25
#: Sooner than this after the direct wave, in periods, an echo is mixed with it.
_SOONEST = 1.1
_LEAST_TRACES, _ROWS_PER_PERIOD, _TRACES_PER_WAVELENGTH = 5, 16, 20
_PLANE_WAVES = 300
#: Each round of the search tries these steps in log permittivity, place and time, and then narrows.
_STEPS = np.array(list(product(np.linspace(-1, 1, 5), repeat=3)))
_ROUNDS, _APERTURE_ROUNDS, _NARROWING = 10, 5, 0.55


class Hyperbola(NamedTuple):
    permittivity: float
    at_m: float
    #: To the top of the target.
    depth_m: float
    #: From 0 for noise to 1 where every trace has the phase that the fit predicts.
    coherence: float
    #: Which model was fitted: "surface" or "straight".
    paths: str
    #: Of the apex.
    time_ns: float
    #: The echo as it was fitted: distances in metres, and times in ns.
    curve: tuple[tuple[float, ...], tuple[float, ...]]


class Apex(NamedTuple):
    """Where a search stands."""

    permittivity: float
    at_m: float
    time_ns: float


@dataclass(frozen=True)
class Section:
    """Part of a line as analytic traces, sampled finely in time and no more than is needed along it."""

    analytic: np.ndarray
    along_m: np.ndarray
    times_ns: np.ndarray
    antenna_mhz: float
    offset_m: float
    radius_m: float = 0.0
    height_m: float = HEIGHT_M

    @classmethod
    def of(cls, line: LazyLine, start: int, stop: int, last_ns: float = np.inf) -> "Section":
        line, offset_m = timed(line)
        line, mhz = with_antenna(line)
        dx_m, times = spacing_m(line), times_ns(line)
        group = max(min(int(wavelength_m(mhz) / _TRACES_PER_WAVELENGTH / dx_m), stop - start), 1)
        traces = mended(line).traces(start, stop - (stop - start) % group)
        traces = traces.T.reshape(-1, group, len(traces)).mean(axis=1).T
        fine = np.arange(max(times[0], 0), min(times[-1], last_ns), period_ns(mhz) / _ROWS_PER_PERIOD)
        if len(fine) < _ROWS_PER_PERIOD:
            raise InputError("the record ends within a period of time zero")
        traces = multiply(resample_matrix(len(times), interval_ns(line), fine - times[0]), traces)
        analytic = traces + 1j * filtered(traces, np.full(len(traces) + 1, -1j))
        along_m = dx_m * (start + group * np.arange(traces.shape[1]) + (group - 1) / 2)
        return cls(np.ascontiguousarray(analytic), along_m, fine, mhz, offset_m)

    def at(self, times: np.ndarray, columns: np.ndarray) -> np.ndarray:
        rows = (times - self.times_ns[0]) / (self.times_ns[1] - self.times_ns[0])
        places, width = rows.clip(0, len(self.times_ns) - 1.001), self.analytic.shape[1]
        row = places.astype(int)
        above, below = (self.analytic.take(row * width + (columns + skip)) for skip in (0, width))
        return (above + (below - above) * (places - row)) * (rows < len(self.times_ns))

    def centre_m(self, permittivity: Values, time_ns: Values) -> np.ndarray:
        slant_m = LIGHT_M_PER_NS / np.sqrt(permittivity) * time_ns / 2 + self.radius_m
        return np.sqrt(np.maximum(slant_m**2 - (self.offset_m / 2) ** 2, (slant_m / 10) ** 2))

    def straight_ns(
        self, permittivity: Values, at_m: Values, time_ns: Values, columns: np.ndarray
    ) -> np.ndarray:
        """The textbook hyperbola."""
        aside_m, depth_m = self.along_m[columns] - at_m, self.centre_m(permittivity, time_ns)
        path_m = sum(np.sqrt((aside_m + side * self.offset_m) ** 2 + depth_m**2) for side in (-0.5, 0.5))
        return (path_m - 2 * self.radius_m) * np.sqrt(permittivity) / LIGHT_M_PER_NS

    def curves_ns(self, apexes: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The same for each row of permittivity, place and time."""
        return self.straight_ns(apexes[:, :1], apexes[:, 1:2], apexes[:, 2:], columns)

    def surface_phase(self, apex: Apex, radians_per_ns: float, columns: np.ndarray) -> np.ndarray:
        """How far an echo at this frequency is ahead of the textbook hyperbola, in radians.

        A line source over a half-space, as a sum of plane waves. Past the critical angle part of the wave
        runs through the air and comes early, which straight paths take for faster ground.
        """
        in_air, depth_m = radians_per_ns / LIGHT_M_PER_NS, self.centre_m(apex.permittivity, apex.time_ns)
        in_ground = in_air * apex.permittivity**0.5
        aside_m = self.along_m[columns] - apex.at_m + np.array([[-0.5], [0.5]]) * self.offset_m
        lateral = np.arange(0.5, _PLANE_WAVES) * (in_ground + 5 / depth_m) / _PLANE_WAVES
        up, down = (np.sqrt(k**2 * (1 - 0.01j) - lateral**2) for k in (in_air, in_ground))
        waves = np.exp(-1j * (up * self.height_m + down * depth_m)) / (up + down)
        one_way = np.cos(np.multiply.outer(aside_m, lateral).astype(np.float32)) @ waves.astype(np.complex64)
        return np.angle((one_way * np.exp(1j * in_ground * np.hypot(aside_m, depth_m))).prod(axis=0))

    def fit(self, guess: Apex, paths: Paths = "auto") -> Hyperbola | None:
        """The clear hyperbola near a guess, if there is one."""
        straight = self._searched(guess, "straight")
        if paths == "straight" or straight is None or (paths == "auto" and self.antenna_mhz >= _FLUSH_MHZ):
            return straight
        surface = self._searched(Apex(straight.permittivity, straight.at_m, straight.time_ns), "surface")
        if paths == "surface" or surface is None:
            return surface
        return straight if _CLEARLY_BETTER * (1 - straight.coherence) < 1 - surface.coherence else surface

    def _searched(self, apex: Apex, paths: str) -> Hyperbola | None:
        period = period_ns(self.antenna_mhz)
        reach = np.array([0.5, 0.2 * wavelength_m(self.antenna_mhz), 0.3 * period])
        radians_per_ns, step_ns = 2 * np.pi / period, self.times_ns[1] - self.times_ns[0]
        for round_number in range(_ROUNDS):
            if round_number < _APERTURE_ROUNDS:
                columns, taper = self._aperture(apex, 2 * np.pi / radians_per_ns)
                if len(columns) < _LEAST_TRACES or not 1 <= apex.permittivity <= 100:
                    return None
            times = self.straight_ns(*apex, columns)
            turn = np.angle(np.vdot(self.at(times, columns), self.at(times + step_ns, columns)))
            radians_per_ns = max(float(turn) / step_ns, 2 / period)
            ahead = early_ns = np.zeros(len(columns))
            if paths == "surface":
                low, ahead, high = (
                    self.surface_phase(apex, radians_per_ns * k, columns) for k in (0.7, 1, 1.3)
                )
                early_ns = np.angle(np.exp(1j * (high - low))) / (0.6 * radians_per_ns)
            weights = taper * np.exp(-1j * (ahead - early_ns * radians_per_ns))
            tried = np.array([np.log(apex.permittivity), *apex[1:]]) + _STEPS * reach
            tried[:, 0] = np.exp(tried[:, 0])
            # The size of a complex sum, so that neither the pulse's phase nor its sign matters.
            sums = self.at(self.curves_ns(tried, columns) - early_ns, columns) @ weights
            apex, reach = Apex(*tried[np.abs(sums).argmax()].tolist()), reach * _NARROWING

        times = self.straight_ns(*apex, columns)
        matched = self.at(times - early_ns, columns) * weights
        coherence = float(abs(matched.sum()) / max(np.abs(matched).sum(), 1e-30))
        is_left = self.along_m[columns] < apex.at_m
        flanks = sorted(abs(matched[side].sum()) for side in (is_left, ~is_left))
        flat = abs(self.at(np.full(len(columns), apex.time_ns), columns) @ taper)
        is_bent = np.ptp(times) * radians_per_ns > 2 * np.pi * _LEAST_MOVEOUT and flat < abs(matched.sum())
        if coherence < _LEAST_COHERENCE or not is_bent or flanks[0] < flanks[1] / 2:
            return None
        apex_ns, ahead = apex.time_ns - float(early_ns[times.argmin()]), np.unwrap(ahead)
        if apex_ns < self.offset_m / LIGHT_M_PER_NS + _SOONEST * period:
            return None
        times += apex_ns - apex.time_ns - (ahead - ahead[times.argmin()]) / radians_per_ns
        depth_m = float(self.centre_m(apex.permittivity, apex.time_ns)) - self.radius_m
        curve = tuple(self.along_m[columns].tolist()), tuple(times.tolist())
        return Hyperbola(apex.permittivity, apex.at_m, depth_m, coherence, paths, apex_ns, curve)

    def _aperture(self, apex: Apex, period: float) -> tuple[np.ndarray, np.ndarray]:
        """The traces out to 45 degrees, or as far as the echo takes to bend, and their weights."""
        depth_m = self.centre_m(apex.permittivity, apex.time_ns)
        delay_m = 0.2 * speed_m_per_ns(apex.permittivity) * period
        half_m = max(depth_m, np.sqrt(2 * depth_m * delay_m + delay_m**2) + self.offset_m / 4)
        away = np.abs(self.along_m - apex.at_m) / half_m
        columns = np.flatnonzero(away < 1)
        return columns, np.minimum(3 * (1 - away[columns]), 1)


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

    line: needs its time zero, and its background removed.
    radius_m: of the bar or pipe. Leaving it out reads too low a permittivity for a shallow one.
    paths: `straight` is the textbook hyperbola, and `surface` models antennas `height_m` over the ground.
        `auto` takes the first from 1 GHz up, and wherever it fits far better.

    >>> fit_hyperbola(process(line), at_m=7.6, time_ns=9).permittivity
    """
    line, _ = timed(lazy(line))
    line, mhz = with_antenna(line)
    dx_m, times, period, wavelength = spacing_m(line), times_ns(line), period_ns(mhz), wavelength_m(mhz)
    length_m = (line.shape[1] - 1) * dx_m
    if not (0 <= at_m <= length_m and max(times[0], 0) < time_ns < times[-1]):
        raise InputError(f"the apex must lie within the line's {length_m:g} m and {times[-1]:g} ns")
    half_width_m = LIGHT_M_PER_NS * time_ns / 2 + wavelength  # 45 degrees in air
    low = max(int((at_m - half_width_m) / dx_m), 0)
    high = min(int((at_m + half_width_m) / dx_m) + 2, line.shape[1])
    with serial_blas():
        section = Section.of(line, low, high, 3 * time_ns + 3 * period)
        section = replace(section, radius_m=radius_m, height_m=height_m)
        fits = [section.fit(guess, paths) for guess in _guesses(section, at_m, time_ns)]
    near = [fit for fit in fits if fit and abs(fit.time_ns - time_ns) < 0.65 * period]
    if not near:
        raise InputError(
            f"there is no clear hyperbola at {at_m:g} m and {time_ns:g} ns; check the apex, "
            "and put the step background first"
        )
    return max(near, key=lambda fit: fit.coherence)


def _guesses(section: Section, at_m: float, time_ns: float) -> Iterator[Apex]:
    """One for each range of permittivity, since a wide curve can gather a row of neighbours' echoes."""
    wavelength, period = wavelength_m(section.antenna_mhz), period_ns(section.antenna_mhz)
    places, times = (
        at_m + wavelength * np.linspace(-0.5, 0.5, 11),
        time_ns + period * np.linspace(-0.3, 0.3, 3),
    )
    for values in np.geomspace(1.2, 90, 24).reshape(4, -1):
        half_m = speed_m_per_ns(values.mean()) * time_ns / 2 + wavelength / 2
        columns = np.flatnonzero(np.abs(section.along_m - at_m) < half_m)
        tried = np.array(list(product(values, places, times)))
        sums = section.at(section.curves_ns(tried, columns), columns).sum(axis=1)
        yield Apex(*tried[np.abs(sums).argmax()].tolist())
