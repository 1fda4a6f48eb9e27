"""The axes of a B-scan image, from what the user says of it."""

from dataclasses import replace

import numpy as np

from gpr.errors import InputError
from gpr.io import FileLine
from gpr.io.discovery import is_bscan
from gpr.lining.image_bscan import plot_area
from gpr.lining.quality import has_direct_wave
from gpr.lining.timing import Timing
from gpr.physics import LIGHT_M_PER_NS
from gpr.processing.estimators.curves import decimated
from gpr.processing.estimators.direct_wave import find_direct_wave
from gpr.processing.steps.spectrum import dominant_mhz
from gpr.processing.steps.time_zero import antenna_offset_m
from gpr.radargram import Header
from gpr.survey.survey import Entry

#: A level band further down the plot than this share is an echo.
_LATEST_DIRECT = 0.2


def image_axes(line: FileLine, entry: Entry) -> tuple[tuple[int, int], Timing | None]:
    """The first and the last column of the plot, and its time axis if the user gave one.

    The time window is that of the plot, without the margins round it. Time zero is at the direct wave if
    that shows whole, and otherwise at the plot's top edge.
    """
    if line.format == "image" and not is_bscan(line.path):
        raise InputError("the image does not look like a B-scan, and is not assessed")
    reading, header = entry.reading, line.header
    rows, columns = plot_area(grey := line.traces(0, line.shape[1]))
    plotted, height = (columns.start, columns.stop - 1), rows.stop - rows.start
    dt_ns = reading.window_ns / height if reading.window_ns else header.dt_ns
    if not dt_ns:
        return plotted, None
    return plotted, _timing(grey[rows, columns], rows.start, header, dt_ns)


def _timing(plot: np.ndarray, top_row: int, header: Header, dt_ns: float) -> Timing:
    traces, offset_m = decimated(plot, 128).astype(np.float32), antenna_offset_m(header) or 0.0
    mhz = header.antenna_mhz or dominant_mhz(traces, dt_ns)
    direct = find_direct_wave(traces, dt_ns, mhz)
    timing = Timing(mhz, offset_m, dt_ns, direct.time_ns - offset_m / LIGHT_M_PER_NS, 1)
    is_shown = direct.time_ns < _LATEST_DIRECT * dt_ns * len(plot) and has_direct_wave(traces, traces, timing)
    return replace(timing, zero_ns=timing.zero_ns * is_shown + top_row * dt_ns)
