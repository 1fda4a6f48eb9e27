"""Migration: moving echoes to where they came from."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from gpr.errors import InputError
from gpr.physics import period_ns, speed_m_per_ns
from gpr.processing.engine.bad_traces import mended
from gpr.processing.engine.blocks import LazyLine, Neighbourly, check_reach
from gpr.processing.engine.fusion import linear
from gpr.processing.engine.operators import Banded, resample_taps
from gpr.processing.engine.step import Permittivity, Step, interval_ns, spacing_m, times_ns
from gpr.processing.steps.depth import required_permittivity, timed
from gpr.processing.steps.geometry import MOST_SAMPLES
from gpr.processing.steps.spectrum import with_antenna

#: An echo spreads a little past where its rays reach.
_MARGIN_TRACES = 16


@Step
def migrate(
    line: LazyLine,
    *,
    method: Literal["stolt", "kirchhoff"] = "stolt",
    permittivity: Permittivity | None = None,
) -> LazyLine:
    """Collapse hyperbolas to points and move dipping echoes into place, in ground of one permittivity.

    The antenna offset is allowed for. The rows stay times, so `depth` can follow.
    """
    line, offset_m = timed(line)
    value, dt_ns, times = required_permittivity(line, permittivity), interval_ns(line), times_ns(line)
    speed = speed_m_per_ns(value)
    surface_ns = offset_m / speed
    vertical_ns = np.sqrt(np.maximum(np.maximum(times, 0) ** 2 - surface_ns**2, 0))
    samples = int(vertical_ns[-1] / dt_ns) + 2
    if not 8 <= samples <= MOST_SAMPLES:
        raise InputError(
            f"the record ends {samples} samples under the surface; 8 to {MOST_SAMPLES} are allowed"
        )
    traces_per_sample = speed * dt_ns / 2 / spacing_m(line)
    reach = int(samples * traces_per_sample) + _MARGIN_TRACES

    section: Callable[[np.ndarray], np.ndarray]
    if method == "stolt":
        from gpr.processing.steps.stolt import Stolt

        check_reach(samples, reach)
        section = Stolt(samples, traces_per_sample, reach)
    else:
        from gpr.processing.steps.kirchhoff import Kirchhoff

        line, mhz = with_antenna(line)
        reach = min(reach, line.shape[1])
        check_reach(samples, reach)
        section = Kirchhoff(samples, traces_per_sample, reach, period_ns(mhz) / dt_ns)

    # Both methods want the transmitter on the receiver, so the times are moved there and back.
    there = resample_taps(len(times), dt_ns, np.hypot(dt_ns * np.arange(samples), surface_ns) - times[0])
    back = resample_taps(samples, dt_ns, vertical_ns)
    back[1][times < surface_ns] = 0
    migrated = Neighbourly(mended(linear(line, Banded(*there))), section, reach)
    return linear(migrated, Banded(*back), replace(line.header, permittivity=value))
