"""A line's B-scan, cut into stretches that fit a page, with the findings placed on them."""

import base64
import io
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from gpr.physics import echo_time_ns
from gpr.plot import bscan_pixels, grey_limits
from gpr.processing import DEFAULT_CHAIN, lazy, process
from gpr.radargram import Applied, Line
from gpr.report.measured import Assessment, Finding

#: Of a panel's picture. Every position below is in these units.
WIDTH, HEIGHT = 1200, 260
#: The length of a panel, at which hyperbolas are still recognisable.
_PANEL_WAVELENGTHS = 70
#: Of a line with more panels than this, only those with a finding are drawn.
MOST_PLAIN_PANELS = 40
#: A long record is shown down to this many times the assessed part.
_MOST_SHOWN = 2.5

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Box:
    number: int
    label: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Panel:
    jpeg_base64: str
    boxes: list[Box]
    distance_ticks: Ticks
    time_ticks: Ticks
    depth_ticks: Ticks
    marks: list[float]
    #: Where the model stopped looking, if the picture goes on below it.
    assessed_y: float | None
    #: Neighbouring stretches with no finding were left out before this one.
    follows_gap: bool


def draw_panels(line: Line, assessment: Assessment) -> list[Panel]:
    """The default chain's picture of a raw line."""
    # The findings' own time zero, since a second measurement could move the picture under their boxes.
    measured = {"time_zero": {"at_ns": assessment.zero_ns}}
    chain = [Applied(a.step, a.arguments | measured.get(a.step, {})) for a in DEFAULT_CHAIN]
    shown = lazy(process(line, [Applied("antenna", {"mhz": assessment.antenna_mhz}), *chain]))
    header, n_traces = shown.header, shown.shape[1]
    dt_ns, dx_m = header.dt_ns or 1.0, header.dx_m or 1.0
    n_rows = min(shown.shape[0], math.ceil(_MOST_SHOWN * assessment.assessed_ns / dt_ns))
    first_ns = (header.start_ns or 0) - dt_ns / 2
    last_ns = first_ns + n_rows * dt_ns
    limits = grey_limits(shown.sample[:n_rows])

    def y(time_ns: float) -> float:
        return (time_ns - first_ns) / (last_ns - first_ns) * HEIGHT

    def box(number: int, finding: Finding, left: float, right: float) -> Box:
        top, bottom = (max(y(sample * dt_ns - assessment.zero_ns), 0) for sample in (finding.y0, finding.y1))
        return Box(number, finding.label, left, top, right - left, bottom - top)

    time_ticks = _ticks(first_ns, last_ns, 6, y)
    depth_ticks = []
    if permittivity := assessment.permittivity:
        offset_m, deepest_m = assessment.antenna_offset_m, assessment.depth_m(last_ns) or 0
        depth_ticks = _ticks(0, deepest_m, 6, lambda d: y(float(echo_time_ns(d, permittivity, offset_m))))
    assessed_y = y(assessment.assessed_ns) if y(assessment.assessed_ns) < 0.97 * HEIGHT else None

    count = min(max(round(n_traces / assessment.traces_per_wavelength / _PANEL_WAVELENGTHS), 1), n_traces)
    edges = np.linspace(0, n_traces, count + 1).round().astype(int).tolist()
    panels, drawn_to = [], 0
    for start, stop in pairwise(edges):

        def x(trace: float, start: int = start, stop: int = stop) -> float:
            return min(max((trace + 0.5 - start) / (stop - start), 0), 1) * WIDTH

        boxes = [
            box(number, f, x(f.x0 - 0.5), x(f.x1 + 0.5))
            for number, f in enumerate(assessment.findings, 1)
            if f.x1 >= start and f.x0 < stop
        ]
        if boxes or count <= MOST_PLAIN_PANELS or start == 0:
            picture = _jpeg(bscan_pixels(shown.traces(start, stop)[:n_rows], limits))
            distance_ticks = _ticks(start * dx_m, (stop - 1) * dx_m, 14, lambda at: x(at / dx_m))
            marks = [x(mark) for mark in header.marks if start <= mark < stop]
            panels.append(
                Panel(
                    picture,
                    boxes,
                    distance_ticks,
                    time_ticks,
                    depth_ticks,
                    marks,
                    assessed_y,
                    start > drawn_to,
                )
            )
            drawn_to = stop
    return panels


def _jpeg(pixels: np.ndarray) -> str:
    buffer = io.BytesIO()
    Image.fromarray(pixels).resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC).save(buffer, "JPEG", quality=80)
    return base64.b64encode(buffer.getvalue()).decode("ascii")


def _ticks(low: float, high: float, most: int, place: Callable[[float], float]) -> Ticks:
    """Round values from `low` to `high`, with where each is drawn."""
    if high <= low:
        return []
    decade = 10 ** math.floor(math.log10((high - low) / most))
    step = next(decade * size for size in (1, 2, 5, 10) if (high - low) / (decade * size) <= most)
    values = (step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1))
    return [(place(value), f"{value:.10g}") for value in values]
