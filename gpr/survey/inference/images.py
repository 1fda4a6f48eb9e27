"""The axes of a B-scan image, from what the user says of it."""

from gpr.errors import InputError
from gpr.io import FileLine
from gpr.io.discovery import is_bscan
from gpr.lining.bscan import Scale
from gpr.lining.image_bscan import plot_area
from gpr.lining.timing import Timing
from gpr.survey.survey import Entry


def image_axes(line: FileLine, entry: Entry) -> tuple[tuple[int, int], Timing | None]:
    """The first and the last column of the plot, and its time axis if the user gave one.

    The time window is that of the plot, without the margins round it, and its top edge is time zero.
    """
    if line.format == "image" and not is_bscan(line.path):
        raise InputError("the image does not look like a B-scan, and is not assessed")
    reading, header = entry.reading, line.header
    rows, columns = plot_area(line.traces(0, line.shape[1]))
    plotted, height = (columns.start, columns.stop - 1), rows.stop - rows.start
    dt_ns = reading.window_ns / height if reading.window_ns else header.dt_ns
    if not dt_ns:
        return plotted, None
    # With no frequency given, errors are reckoned in the periods that the model takes the image to have.
    scale = Scale()
    mhz = header.antenna_mhz or 1000 * scale.rows / scale.pixels_per_period / (dt_ns * height)
    return plotted, Timing(mhz, header.antenna_offset_m or 0.0, dt_ns, (rows.start - 0.5) * dt_ns, 1)
