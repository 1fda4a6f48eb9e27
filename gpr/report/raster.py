"""The plan, the thickness charts and annotated radargrams as images.

They hold only digits and Latin units. Names stay text beside them, so no Chinese font is needed here.
"""

import io
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gpr.physics import echo_time_ns
from gpr.plot.axes import ticks
from gpr.report.bscans import Window, cut_bscan, grey_image, jpeg, window_round
from gpr.report.charts import CHART_HEIGHT, COLOURS, WIDTH, Along, Bar, Chart, Lane, Marker, Ticks
from gpr.report.naming import Naming
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.results import LineResult

#: Beside the plan and the charts, in their own units.
MARGIN = 45
_PIXELS_PER_UNIT, _LANE_HEIGHT = 2, 42
_INK, _GRID = "#1c2733", "#dde2e8"
#: Of an annotated radargram: the B-scan's size, and the room at its left, top, right and bottom.
BSCAN_SIZE, _BSCAN_MARGINS = (600, 210), (40, 20, 48, 24)
#: The room that a chainage needs along it.
TICK_PIXELS = 120


class Box(NamedTuple):
    start: float
    end: float
    times: tuple[float, float]
    colour: str
    text: str = ""


class _Canvas:
    """In the units of `charts`."""

    def __init__(self, height: float, top: float = 0) -> None:
        size = _PIXELS_PER_UNIT * (WIDTH + 2 * MARGIN), round(_PIXELS_PER_UNIT * height)
        self.image, self._origin = Image.new("RGB", size, "white"), np.array([MARGIN, top])
        self.draw = ImageDraw.Draw(self.image)

    def at(self, points: object) -> list[float]:
        return (
            ((np.reshape(np.asarray(points, float), (-1, 2)) + self._origin) * _PIXELS_PER_UNIT)
            .ravel()
            .tolist()
        )

    def bars(
        self, bars: Sequence[Bar], colour: str, top: float, bottom: float, outline: str | None = None
    ) -> None:
        for x, width in bars:
            self.draw.rectangle(self.at([x, top, x + width, bottom]), colour, outline)

    def hatch(self, bars: Sequence[Bar], top: float, bottom: float) -> None:
        for x, width in bars:
            left, upper, right, lower = map(round, self.at([x, top, x + width, bottom]))
            stripes = np.add.outer(np.arange(upper, lower), np.arange(left, right)) % 12 < 4
            self.image.paste("white", (left, upper, right, lower))
            self.image.paste(COLOURS["unassessed"], (left, upper), Image.fromarray(stripes))

    def grid(self, along: Ticks, bottom: float) -> None:
        for x, _ in along:
            self.draw.line(self.at([x, 0, x, bottom]), _GRID, 2)

    def text(self, x: float, y: float, text: str, anchor: str = "mm") -> None:
        _write(self.image, self.at([x, y]), text, 13 * _PIXELS_PER_UNIT, anchor)

    def markers(self, markers: Sequence[Marker], top: float, bottom: float, outline: str | None) -> None:
        for marker in markers:
            self.bars([marker.bar], marker.colour, top, bottom, outline if marker.bar[1] > 2 else None)
        for (x, width), number, *_ in (marker for marker in markers if marker.has_room):
            self.text(x + width / 2, top - 7, str(number))

    def png(self) -> bytes:
        buffer = io.BytesIO()
        self.image.save(buffer, "PNG", compress_level=3)
        return buffer.getvalue()


def lane_image(lane: Lane, along: Ticks) -> bytes:
    canvas = _Canvas(_LANE_HEIGHT)
    canvas.grid(along, _LANE_HEIGHT)
    for bars, top, bottom in ((lane.above, 0, 15), (lane.below, 35, _LANE_HEIGHT)):
        canvas.bars(bars, COLOURS["one_body"], top, bottom)
    for kind in ("assessed", "checked", "doubtful"):
        canvas.bars(lane.bands[kind], COLOURS[kind], 15, 35)
    canvas.hatch(lane.bands["unassessed"], 15, 35)
    canvas.bars(lane.thin, COLOURS["under_design"], 36, 39.5)
    canvas.markers(lane.defects, 15, 35, _INK)
    return canvas.png()


def pours_image(pours: Sequence[Marker]) -> bytes:
    canvas = _Canvas(30)
    canvas.markers(pours, 16, 28, _INK)
    return canvas.png()


def chart_image(chart: Chart) -> bytes:
    canvas, bottom = _Canvas(CHART_HEIGHT + 22, top=16), CHART_HEIGHT
    for outline in chart.ranges:  # first, since on a long line it would cover the points that fail
        canvas.draw.polygon(canvas.at(outline), COLOURS["range"])
    canvas.bars(chart.thin, COLOURS["thin_points"], 0, bottom)
    canvas.hatch(chart.blind, 0, bottom)
    canvas.grid(chart.ticks, bottom + 6)
    canvas.text(-6, -9, "cm", "rm")
    for y, text in chart.depth_ticks:
        canvas.draw.line(canvas.at([-3, y, WIDTH, y]), _GRID, 2)
        canvas.text(-6, y, text, "rm")
    for kind, curves in (("design", chart.design), ("measured", chart.mean)):
        for curve in curves:
            canvas.draw.line(canvas.at(np.vstack([curve, curve[-1] + (1, 0)])), COLOURS[kind], 3, "curve")
    canvas.bars(chart.corrected, COLOURS["corrected"], 0, 4)
    canvas.bars(chart.unmeasured, COLOURS["unmeasured"], bottom - 4, bottom)
    canvas.draw.rectangle(canvas.at([0, 0, WIDTH, bottom]), outline="#9aa6b4", width=2)
    for x, y in chart.cores:
        canvas.draw.ellipse(canvas.at([x - 5, y - 5, x + 5, y + 5]), "white", COLOURS["core"], 4)
    return canvas.png()


def box_of(defect: Defect, naming: Naming, number: int | None = None) -> Box:
    text = f"{number or defect.number} {defect.label}"
    return Box(defect.start, defect.end, defect.times, naming.colour(defect.label), text)


def defect_image(
    line: LineResult,
    defect: Defect,
    naming: Naming,
    number: int | None = None,
    size: tuple[int, int] = BSCAN_SIZE,
) -> bytes:
    """The radargram round a defect, with its box and its axes, as a JPEG."""
    window, files = window_round(defect), list(dict.fromkeys(part.source for part in defect.parts))
    along = (
        Along(window.left, window.right).ticks(line.track.unit, naming, size[0] // TICK_PIXELS)
        if defect.is_placed
        else []
    )
    return annotated(
        cut_bscan(files, window, size), window, along, files[0], [box_of(defect, naming, number)]
    )


def annotated(
    bscan: np.ndarray, window: Window, along: Ticks, file: FileResult, boxes: Sequence[Box]
) -> bytes:
    """A B-scan with time at its left, and at its right any depth that `file` gives."""
    (height, width), (left, top, right, bottom) = bscan.shape, _BSCAN_MARGINS
    image = Image.new("RGB", (left + width + right, top + height + bottom), "white")
    image.paste(grey_image(bscan), (left, top))
    draw = ImageDraw.Draw(image)
    draw.rectangle((left - 1, top - 1, left + width, top + height), outline=_INK)
    for x, text in along:
        x = left + x / WIDTH * width
        draw.line((x, top + height, x, top + height + 4), _INK)
        _write(image, (x, top + height + 14), text, 14, "mm")
    axes = [
        (left, -1, "ns" if file.is_timed else "px", [(t, t) for t in ticks(window.top, window.bottom, 6)])
    ]
    if (timing := file.timing) and (permittivity := file.permittivity.value):
        depths_m = ticks(1e-6, float(file.depth_m(file.sample(window.bottom))), 6)
        times = echo_time_ns(depths_m, permittivity, timing.antenna_offset_m).tolist()
        axes.append((left + width, 1, "m", list(zip(times, depths_m, strict=True))))
    for x, way, unit, marks in axes:
        anchor = "lm" if way > 0 else "rm"
        _write(image, (x + 7 * way, 7), unit, 14, anchor)
        for time, value in marks:
            y = top + float(window.y(time)) * height
            draw.line((x, y, x + 4 * way, y), _INK)
            _write(image, (x + 7 * way, y), f"{value:g}", 14, anchor)
    for box in boxes:
        x0, x1 = left + window.x([box.start, box.end]).clip(0, 1) * width
        y0, y1 = top + window.y(box.times).clip(0, 1) * height
        draw.rectangle((x0, y0, x1, y1), outline=box.colour, width=2)
        _write(image, ((x0 + x1) / 2, 9), box.text, 14, "mm")
    return jpeg(image)


def _write(image: Image.Image, at: Sequence[float], text: str, size: int, anchor: str) -> None:
    mask, (left, top) = _lettering(text.encode("ascii", "ignore").decode(), size, anchor)
    image.paste(_INK, (round(at[0]) + left, round(at[1]) + top), mask)


@lru_cache(maxsize=1024)
def _lettering(text: str, size: int, anchor: str) -> tuple[Image.Image, tuple[int, int]]:
    """Remembered, since setting the same few numbers again would take most of an image's time."""
    left, top, right, bottom = map(int, _font(size).getbbox(text, anchor=anchor))
    mask = Image.new("L", (right - left + 1, bottom - top + 1))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, _font(size), anchor)
    return mask, (left, top)


_font = lru_cache(ImageFont.load_default)
