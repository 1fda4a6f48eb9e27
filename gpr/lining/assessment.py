"""One pass along a line that finds its defects, its lining's back and its steel."""

import math
import warnings
from copy import copy
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gpr.errors import InputError, InputWarning
from gpr.lining.bscan import Axis, BScan, Scale
from gpr.lining.findings import Finding, find_defects
from gpr.lining.image_bscan import ImageBScan
from gpr.lining.model import Model, load_model
from gpr.lining.radar_bscan import RadarBScan
from gpr.lining.structure import Points, Structure, StructureReader
from gpr.lining.timing import Timing
from gpr.processing.engine.threads import serial_blas
from gpr.radargram import Line

#: The simulated antennas, widened by how far off their stated frequencies are in training.
KNOWN_MHZ = (170, 2000)
#: Steps that leave the direct wave, the amplitudes and the echoes' shapes as the model learnt them.
_HARMLESS_STEPS = frozenset(
    {"antenna", "bandpass", "dc", "dewow", "distance", "permittivity", "resample", "reverse", "stack"}
)
#: The models see this far past the ends of a stretch, so that they judge its ends as they do its middle.
_MARGIN_COLUMNS = 128


@dataclass(frozen=True)
class Doubt:
    """A stretch, from trace `x0` to `x1`, in which a defect could have been missed."""

    x0: float
    x1: float
    #: `masked`: the reference gap would be lost in the clutter. `faint_echo`: something is there that is
    #: too faint to report.
    reason: Literal["masked", "faint_echo"]


@dataclass(frozen=True)
class Assessment:
    """What a line holds, in its own trace and sample indices."""

    findings: list[Finding]
    structure: Structure
    timing: Timing | None
    #: The sample at which the models stopped looking.
    last_sample: float
    doubts: tuple[Doubt, ...] = ()


def assess(
    line: Line, model: Model | None = None, *, threshold: float | None = None, sign: int | None = None
) -> Assessment:
    """Run a model, by default the packaged one at its own threshold, along a raw line or an image."""
    model = model or load_model()
    with serial_blas():  # idle BLAS threads spin, on the cores that the model needs
        return assess_stretch(bscan_of(line, model.scale, sign), model, threshold)


def assess_stretch(
    picture: BScan, model: Model, threshold: float | None, start: float = -np.inf, stop: float = np.inf
) -> Assessment:
    """What lies from trace `start` up to `stop`. A finding that crosses either end reaches on past it."""
    window = _window(picture, start, stop)
    reader = StructureReader(window, model.threads)

    def pixels(first: int, last: int) -> np.ndarray:
        strip = window.pixels(first, last)
        reader.read(first, strip)
        return strip

    def inside(points: Points) -> Points:
        kept = (points.traces >= start) & (points.traces < stop)
        return Points(points.traces[kept], points.samples[kept])

    findings = find_defects(
        window, pixels, model.predictor, threshold or model.predictor.card.score_threshold
    )
    structure = reader.result()
    return Assessment(
        [finding for finding in findings if finding.x1 > start and finding.x0 < stop],
        Structure(inside(structure.back), inside(structure.rebar), inside(structure.arches)),
        picture.timing if isinstance(picture, RadarBScan) else None,
        last_sample_of(picture),
    )


def last_sample_of(picture: BScan) -> float:
    return float(picture.down.index_at(picture.recorded_rows))


def _window(picture: BScan, start: float, stop: float) -> BScan:
    """Some of the picture's columns, with the gains and the time zero of the whole line."""
    left, right = np.clip(picture.along.position_of([start, stop]), 0, picture.width)
    first = max(int(left) // _MARGIN_COLUMNS - 1, 0) * _MARGIN_COLUMNS
    window = copy(picture)
    window.along = Axis(float(picture.along.index_at(first)), picture.along.indices_per_pixel)
    window.width = min(math.ceil(right) + _MARGIN_COLUMNS, picture.width) - first
    window.drawn_columns = picture.drawn_columns - first
    return window


def bscan_of(line: Line, scale: Scale, sign: int | None = None) -> BScan:
    if line.header.is_image:
        return ImageBScan(line.traces(0, line.shape[1]), scale)
    for applied in line.header.history:
        if applied.step not in _HARMLESS_STEPS:
            raise InputError(
                f"the step '{applied.step}' has changed what the model measures; give the raw file"
            )
    picture = RadarBScan(line, scale, sign)
    low_mhz, high_mhz = KNOWN_MHZ
    if not low_mhz <= picture.antenna_mhz <= high_mhz:
        message = f"the model knows antennas of {low_mhz} to {high_mhz} MHz, not {picture.antenna_mhz:g}"
        warnings.warn(f"{message}; do not rely on its findings here", InputWarning, stacklevel=3)
    return picture
