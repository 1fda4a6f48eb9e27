"""The topographic correction."""

from dataclasses import replace

import numpy as np

from gpr.errors import InputError
from gpr.processing.engine.blocks import LazyLine, Rearranged
from gpr.processing.engine.step import Count, Step
from gpr.processing.estimators.track import at_traces, known_positions
from gpr.processing.steps.depth import depth
from gpr.processing.steps.geometry import MOST_SAMPLES

#: A receiver's heights are rougher than the ground.
_FIXES_AVERAGED = 9


@Step
def topography(line: LazyLine, *, average_points: Count | None = None) -> LazyLine:
    """Hang each trace from its elevation, so that the rows are elevations. It runs `depth` first if need be.

    The elevations are the control points', or else the fixes', each averaged with its neighbours:
    `average_points` in all (1 for control points, 9 for fixes).
    """
    if line.header.datum_m is not None:
        raise InputError("the line has had this correction")
    positions, count = known_positions(line.header), line.shape[1]
    average_points = average_points or (1 if line.header.control_points else _FIXES_AVERAGED)
    has_height = np.isfinite(positions.elevation_m)
    heights_m = _averaged(positions.elevation_m[has_height], average_points // 2)
    surface_m = at_traces(positions.traces[has_height], heights_m, np.arange(count))
    if missing := int(np.isnan(surface_m).sum()):
        raise InputError(
            f"{missing} of {count} traces have no elevation; crop them, or give a table of points"
        )
    level = line if line.header.dz_m else depth.apply(line)
    datum_m, samples = float(surface_m.max()), level.shape[0]
    part, whole = np.modf((datum_m - surface_m) / level.header.dz_m)
    rows = samples + int(whole.max()) + 1
    if rows > MOST_SAMPLES:
        raise InputError(
            f"{np.ptp(surface_m):g} m of relief needs {rows:,} rows, over the limit of {MOST_SAMPLES:,}; "
            "put depth:dz_m=VALUE first"
        )

    def hung(block: np.ndarray, traces: np.ndarray | slice) -> np.ndarray:
        lower, result = part[traces, None].astype(np.float32), np.zeros((block.shape[1], rows), np.float32)
        places = np.arange(len(result))[:, None], whole[traces, None].astype(int) + np.arange(samples)
        result[places] = block.T * (1 - lower)
        result[:, 1:][places] += block.T * lower
        return result.T

    return Rearranged(
        replace(level.header, datum_m=datum_m),
        (rows, count),
        lambda start, stop: hung(level.block(start, stop), slice(start, stop)),
        level.block_traces * samples // rows,
        lambda traces: hung(level.thinned(traces), traces),
    ).choosing(average_points=average_points)


def _averaged(values: np.ndarray, reach: int) -> np.ndarray:
    """The window narrows towards the ends, which keeps a slope."""
    index, totals = np.arange(len(values)), np.append(0, np.cumsum(values))
    reaches = np.minimum(reach, np.minimum(index, index[::-1]))
    return (totals[index + reaches + 1] - totals[index - reaches]) / (2 * reaches + 1)
