"""A line's permittivity from its hyperbolas."""

from gpr.processing import PermittivityFit, fit_hyperbolas, lazy, process
from gpr.processing.steps.hyperbola import HEIGHT_M, Paths
from gpr.radargram import Line


def fit_permittivity(
    line: Line, *, radius_m: float = 0.0, height_m: float = HEIGHT_M, paths: Paths = "auto"
) -> PermittivityFit:
    """Fit all the clear hyperbolas of a line, with no picking.

    A line that is unprocessed goes through the default chain first. Raises `InputError` where there are
    too few that agree.

    radius_m, height_m, paths: as for `gpr.processing.fit_hyperbola`.

    >>> fit = fit_permittivity(gpr.open_line("gpr-demo/crown-1.DZT"))
    >>> fit.value, fit.spread, len(fit.hyperbolas)
    """
    line = line if line.header.is_processed else process(lazy(line))
    return fit_hyperbolas(line, radius_m=radius_m, height_m=height_m, paths=paths)
