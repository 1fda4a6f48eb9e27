"""From time to depth."""

from dataclasses import replace

import numpy as np

from gpr.errors import InputError
from gpr.physics import CONCRETE_PERMITTIVITY, echo_depth_m, echo_time_ns, speed_m_per_ns
from gpr.processing.engine.blocks import LazyLine
from gpr.processing.engine.fusion import linear
from gpr.processing.engine.operators import Banded, resample_taps
from gpr.processing.engine.step import Permittivity, Positive, Step, interval_ns, times_ns
from gpr.processing.steps.geometry import MOST_SAMPLES
from gpr.processing.steps.spectrum import with_antenna
from gpr.processing.steps.time_zero import antenna_offset_m
from gpr.radargram import Header


def permittivity_was_set(header: Header) -> bool:
    """Whether a step gave or measured the header's permittivity, which is otherwise the file's dial."""
    return any(
        applied.arguments.get("permittivity") or applied.step == "permittivity" for applied in header.history
    )


def usable_permittivity(header: Header) -> float | None:
    """The permittivity that a step set, or the file's if it is plausible for concrete."""
    low, high = CONCRETE_PERMITTIVITY
    value = header.permittivity
    return value if value and (low <= value <= high or permittivity_was_set(header)) else None


def required_permittivity(line: LazyLine, given: float | None) -> float:
    value = given or usable_permittivity(line.header)
    if not value:
        stated = line.header.permittivity
        reason = f"the file's permittivity of {stated:g} is not plausible for concrete" if stated else ""
        raise InputError(f"{reason or 'the permittivity is unknown'}; give permittivity=VALUE")
    return value


def timed(line: LazyLine) -> tuple[LazyLine, float]:
    """The line, which must have its time zero, and its antenna offset in metres."""
    interval_ns(line)
    if line.header.start_ns is None:
        raise InputError("time zero is not set; put the step time_zero first")
    if antenna_offset_m(line.header) is None:
        line, _ = with_antenna(line)
    return line, antenna_offset_m(line.header) or 0.0


@Step
def depth(
    line: LazyLine, *, permittivity: Permittivity | None = None, dz_m: Positive | None = None
) -> LazyLine:
    """Turn the rows from times into depths under the surface, allowing for the antenna offset."""
    line, offset_m = timed(line)
    value, times = required_permittivity(line, permittivity), times_ns(line)
    dz_m = dz_m or speed_m_per_ns(value) * interval_ns(line) / 2
    rows = int(echo_depth_m(times[-1], value, offset_m) / dz_m + 1e-6) + 1
    if not 2 <= rows <= MOST_SAMPLES:
        raise InputError(f"dz_m={dz_m:g} gives {rows} rows, and 2 to {MOST_SAMPLES} are allowed")
    wanted_ns = echo_time_ns(dz_m * np.arange(rows), value, offset_m) - times[0]
    header = replace(line.header, dt_ns=None, start_ns=None, dz_m=dz_m, permittivity=value)
    taps = resample_taps(line.shape[0], interval_ns(line), wanted_ns)
    return linear(line, Banded(*taps), header).choosing(dz_m=dz_m)
