"""Permittivity from the data."""

from dataclasses import replace

import numpy as np

from gpr.errors import InputError
from gpr.physics import LIGHT_M_PER_NS
from gpr.processing.engine.blocks import LazyLine
from gpr.processing.engine.fusion import relabelled
from gpr.processing.engine.step import NotNegative, Permittivity, Positive, Step
from gpr.processing.steps.depth import timed
from gpr.processing.steps.hyperbola import HEIGHT_M, Paths, fit_hyperbola
from gpr.processing.steps.hyperbola_search import PermittivityFit, fit_hyperbolas
from gpr.processing.steps.spectrum import with_antenna


def permittivity_from_thickness(time_ns: float, thickness_m: float, offset_m: float) -> float:
    """The permittivity that brings the echo from a known thickness at `time_ns` after time zero."""
    value = float((LIGHT_M_PER_NS * time_ns / 2 / np.hypot(thickness_m, offset_m / 2)) ** 2)
    if not 1 <= value <= 100:
        raise InputError(
            f"{thickness_m:g} m in {time_ns:g} ns needs a permittivity of {value:.3g}, outside 1 to 100; "
            "check the units"
        )
    return value


@Step
def permittivity(
    line: LazyLine,
    *,
    value: Permittivity | None = None,
    time_ns: Positive | None = None,
    thickness_m: Positive | None = None,
    at_m: NotNegative | None = None,
    radius_m: NotNegative = 0.0,
    height_m: NotNegative = HEIGHT_M,
    paths: Paths = "auto",
) -> LazyLine:
    """Set the permittivity for `depth`, `migrate` and the depth axis.

    With no argument it fits all of the line's clear hyperbolas. Or give its `value`; or the `time_ns` of
    the echo from a known `thickness_m`; or the rough apex (`at_m`, `time_ns`) of one hyperbola. A fit allows
    for bars of `radius_m`, and under 1 GHz for antennas `height_m` over the surface; `paths` overrides that.
    """
    fitted = None
    if value is None:
        if time_ns and thickness_m and at_m is None:
            line, offset_m = timed(line)
            value = permittivity_from_thickness(time_ns, thickness_m, offset_m)
        elif time_ns and at_m is not None and not thickness_m:
            line, _ = with_antenna(line)
            fit = fit_hyperbola(line, at_m, time_ns, radius_m=radius_m, height_m=height_m, paths=paths)
            value, fitted = fit.permittivity, PermittivityFit(fit.permittivity, None, (fit,))
        elif not (time_ns or thickness_m) and at_m is None:
            line, _ = with_antenna(line)
            fitted = fit_hyperbolas(line, radius_m=radius_m, height_m=height_m, paths=paths)
            value = fitted.value
        else:
            raise InputError("give nothing, or value, or time_ns with thickness_m, or time_ns with at_m")
    result = relabelled(line, replace(line.header, permittivity=value))
    result.fit = fitted
    return result.choosing(value=value)
