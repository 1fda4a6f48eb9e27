"""Labelled pictures from solved lines. Every augmentation is something that a survey could really do."""

from dataclasses import dataclass

import numpy as np

from gpr.lining.picture import Picture, Scale
from gpr.simulate.canvas import log_uniform
from gpr.simulate.instrument import record
from gpr.simulate.store import Solution
from gpr.simulate.truth import CLASSES

#: Water is so slow that the echo of a cavity's bottom is lost in its ringing. Its box stops here.
_MOST_WATER_PERIODS = 1.5
#: A tile's edge that leaves less of a defect than this, and under half of it, leaves no box.
_LEAST_PIXELS = 5


@dataclass(frozen=True)
class Outline:
    """A defect in a picture: its box's top and bottom at even steps from its left end to its right."""

    label: int
    columns: np.ndarray
    top_rows: np.ndarray
    bottom_rows: np.ndarray


@dataclass(frozen=True)
class View:
    pixels: np.ndarray
    outlines: list[Outline]

    def tile(self, start: int, width: int, mirrored: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pixels, boxes and labels. A mirrored tile is the same stretch driven the other way."""
        pixels = self.pixels[:, start : start + width]
        boxes, labels = [], []
        for outline in self.outlines:
            x = outline.columns - start
            inside = (x >= 0) & (x <= pixels.shape[1])
            if inside.any() and np.ptp(x[inside]) >= min(_LEAST_PIXELS, np.ptp(x) / 2):
                x0, x1 = x[inside][[0, -1]]
                if mirrored:
                    x0, x1 = pixels.shape[1] - x1, pixels.shape[1] - x0
                boxes.append((x0, outline.top_rows[inside].min(), x1, outline.bottom_rows[inside].max()))
                labels.append(outline.label)
        return (
            pixels[:, ::-1] if mirrored else pixels,
            np.array(boxes, np.float32).reshape(-1, 4),
            np.array(labels, np.int64),
        )


def random_view(solution: Solution, scale: Scale, rng: np.random.Generator) -> View:
    """Record the line with a random instrument, whose stated frequency and spacing are somewhat off."""
    truth, recording = solution.truth, record(solution, rng)
    stated = recording.line.replace(
        antenna_mhz=truth.antenna_mhz * log_uniform(rng, 0.85, 1.25),
        dx_m=truth.dx_m * log_uniform(rng, 0.78, 1.22),
    )
    picture = Picture(stated, scale)
    margin = scale.margin_periods * picture.rows_per_period
    outlines = []
    for defect in truth.defects:
        top, bottom = (
            picture.row_at(np.add(t, recording.pulse_ns)) for t in (defect.top_ns, defect.bottom_ns)
        )
        if defect.label == "CS":
            bottom = np.minimum(bottom, top + _MOST_WATER_PERIODS * picture.rows_per_period)
        columns = picture.column_at(np.linspace(defect.start_m, defect.end_m, len(top)) / truth.dx_m)
        heard = top < picture.recorded_rows - 2
        if heard.sum() > 1:
            top, bottom = np.maximum(top - margin, 0), np.minimum(bottom + margin, picture.recorded_rows)
            outlines.append(Outline(CLASSES.index(defect.label), columns[heard], top[heard], bottom[heard]))
    return View(picture.pixels(0, picture.width), outlines)
