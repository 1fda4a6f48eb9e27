"""Finding and fitting all of a line's hyperbolas."""

from dataclasses import dataclass, replace

import numpy as np

from gpr.errors import InputError
from gpr.physics import period_ns, speed_m_per_ns, wavelength_m
from gpr.processing.engine.blocks import lazy
from gpr.processing.engine.step import spacing_m
from gpr.processing.engine.threads import serial_blas
from gpr.processing.steps.depth import timed
from gpr.processing.steps.hyperbola import HEIGHT_M, Apex, Hyperbola, Paths, Section
from gpr.processing.steps.spectrum import with_antenna
from gpr.radargram import Line

#: A long line is searched in this many stretches of this many wavelengths, spread along it.
_MOST_STRETCHES, _STRETCH_WAVELENGTHS = 6, 80
_MOST_PERIODS = 40
_APEXES_PER_STRETCH = 40
#: Apexes show as bright points in a migration with one of these.
_TRIED = (2.5, 4, 6, 9, 14, 24)
_FAINTEST = 0.1
#: Nobody has pointed at these echoes, so they must be clearer than one that was picked.
_LEAST_COHERENCE = 0.95
#: The cleanest echo still has errors that its coherence does not show.
_MISFIT_FLOOR = 0.005
#: Hyperbolas within this part of the value agree with it. They must weigh as much as one very clean one.
_AGREE, _LEAST_WEIGHT = 0.15, 100.0
#: As a part of the value. With more, the echoes are not points in one material.
_MOST_SPREAD = 0.3
#: A mesh too fine for the antenna leaves stray arcs until this many periods. One alone there proves nothing.
_LONE_PERIODS = 2.5
#: The flanks of two bars cross this many periods under them.
_ABOVE_PERIODS = (0.4, 1.6)
_OTHERWISE = "give the apex of one that you trust, a known thickness, or a value"


@dataclass(frozen=True)
class PermittivityFit:
    """The permittivity that a line's hyperbolas agree on."""

    value: float
    #: The standard deviation between hyperbolas, by their median deviation; `None` for only one. It leaves
    #: out what they share, such as the size of the bars and an error in the trace spacing.
    spread: float | None
    hyperbolas: tuple[Hyperbola, ...]

    def __str__(self) -> str:
        if self.spread is None:
            return f"permittivity {self.value:.2f} from one hyperbola"
        return (
            f"permittivity {self.value:.2f}, spread {self.spread:.2f} over {len(self.hyperbolas)} hyperbolas"
        )


def fit_hyperbolas(
    line: Line, *, radius_m: float = 0.0, height_m: float = HEIGHT_M, paths: Paths = "auto"
) -> PermittivityFit:
    """Fit each clear hyperbola of a processed line, and take their median, weighted by how clear they are."""
    line, _ = timed(lazy(line))
    line, mhz = with_antenna(line)
    count = line.shape[1]
    width = min(max(round(_STRETCH_WAVELENGTHS * wavelength_m(mhz) / spacing_m(line)), 256), count)
    stretches = min(round(count / width), _MOST_STRETCHES)
    width = min(count // stretches, 2 * width)
    found: list[Hyperbola] = []
    with serial_blas():
        for start in np.linspace(0, count - width, stretches).astype(int).tolist():
            section = Section.of(line, start, start + width, _MOST_PERIODS * period_ns(mhz))
            found += _clear_ones(replace(section, radius_m=radius_m, height_m=height_m), paths)
    if not found:
        raise InputError(f"the line has no clear hyperbola; {_OTHERWISE}")
    values = np.array([fit.permittivity for fit in found])
    weights = 1 / (1 - np.array([fit.coherence for fit in found]) + _MISFIT_FLOOR)
    value = float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
    deviations = np.sort(np.abs(values - value))[1:]  # without the median's own
    spread = 1.48 * float(np.median(deviations)) if len(deviations) else None
    agreeing = weights[np.abs(values - value) < _AGREE * value].sum()
    is_lone_and_early = spread is None and found[0].time_ns < _LONE_PERIODS * period_ns(mhz)
    if agreeing < _LEAST_WEIGHT or is_lone_and_early or (spread or 0) > _MOST_SPREAD * value:
        raise InputError(f"the line has too few clear hyperbolas that agree; {_OTHERWISE}")
    return PermittivityFit(value, spread, tuple(sorted(found, key=lambda fit: fit.at_m)))


def _clear_ones(section: Section, paths: Paths) -> list[Hyperbola]:
    """Those that are neither an echo of a shallower target nor run together with a neighbour's."""
    mhz, every = section.antenna_mhz, _apexes(section)
    apexes = every[:_APEXES_PER_STRETCH]
    clear: list[Hyperbola] = []
    for apex in sorted(apexes, key=lambda apex: apex.time_ns):
        if any(abs(above.at_m - apex.at_m) < wavelength_m(mhz) / 3 for above in clear):
            continue
        fit = section.fit(apex, paths)
        if fit is None or fit.coherence < _LEAST_COHERENCE:
            continue
        half_m = (fit.curve[0][-1] - fit.curve[0][0]) / 2
        is_crowded = any(
            abs(other.at_m - apex.at_m) < half_m and abs(other.time_ns - apex.time_ns) < period_ns(mhz) / 2
            for other in apexes
            if other is not apex
        )
        if not is_crowded and not _is_a_crossing(fit, every, mhz):
            clear.append(fit)
    return clear


def _is_a_crossing(fit: Hyperbola, apexes: list[Apex], antenna_mhz: float) -> bool:
    """Between two bars and just under them, their flanks cross in an arc that fits as far slower ground."""
    sides = {
        apex.at_m > fit.at_m
        for apex in apexes
        if _ABOVE_PERIODS[0] < (fit.time_ns - apex.time_ns) / period_ns(antenna_mhz) < _ABOVE_PERIODS[1]
        and abs(apex.at_m - fit.at_m) < wavelength_m(antenna_mhz)
    }
    return len(sides) == 2


def _apexes(section: Section) -> list[Apex]:
    """The points that focus, the most striking first."""
    from scipy.ndimage import maximum_filter

    from gpr.processing.engine.operators import envelope_of
    from gpr.processing.steps.stolt import Stolt

    if section.analytic.shape[1] < 2:
        return []
    times, traces = section.times_ns[::2], section.analytic.real[::2].astype(np.float32)
    dt_ns, dx_m = times[1] - times[0], section.along_m[1] - section.along_m[0]
    above = round(times[0] / dt_ns)
    traces = np.pad(traces, ((above, 0), (0, 0)))
    paces = [speed_m_per_ns(value) * dt_ns / 2 / dx_m for value in _TRIED]
    focused = np.array(
        [envelope_of(Stolt(len(traces), pace, int(len(traces) * pace / 2))(traces))[above:] for pace in paces]
    )
    best = focused.max(axis=0)
    rows_apart = 2 * round(0.75 * period_ns(section.antenna_mhz) / dt_ns) + 1
    columns_apart = 2 * max(round(0.4 * wavelength_m(section.antenna_mhz) / dx_m), 1) + 1
    is_peak = (best == maximum_filter(best, (rows_apart, columns_apart))) & (best > _FAINTEST * best.max())
    rows, columns = np.nonzero(is_peak)
    # Against its row too, or whatever the gain has raised most would take every place.
    score = best[rows, columns] / np.sqrt(best.mean(axis=1))[rows]
    return [
        Apex(_TRIED[focused[:, row, column].argmax()], float(section.along_m[column]), float(times[row]))
        for row, column in np.transpose([rows, columns])[np.argsort(-score)]
    ]
