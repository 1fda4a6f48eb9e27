"""One pass along a line that finds its defects, its lining's back and its steel."""

import math
import warnings
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from gpr.errors import InputError, InputWarning
from gpr.lining.bscan import Axis, BScan, Scale
from gpr.lining.columns import ColumnReader, read_columns, structure_scale
from gpr.lining.doubt import Doubt, find_doubts
from gpr.lining.findings import Finding, detect_boxes, find_defects
from gpr.lining.image_bscan import ImageBScan
from gpr.lining.model import Model, load_model
from gpr.lining.radar_bscan import RadarBScan
from gpr.lining.structure import Structure, find_structure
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
    bscan: BScan, model: Model, threshold: float | None, start: float = -np.inf, stop: float = np.inf
) -> Assessment:
    """What lies from trace `start` up to `stop`. A finding that crosses either end reaches on past it."""
    threshold = threshold or model.predictor.card.score_threshold
    window = seen = _window(bscan, start, stop)
    if model.scale == (scale := structure_scale(model.threads)):
        reader = ColumnReader(window, model.threads)
        boxes, columns = detect_boxes(window, reader.read, model.predictor, threshold), reader.result()
    else:
        seen = _window(bscan.redrawn(scale), start, stop)
        boxes = detect_boxes(window, window.pixels, model.predictor, threshold)
        columns = read_columns(seen, model.threads)
    findings, faint = find_defects(
        window, boxes, model.predictor.card.classes, threshold, columns if seen is window else None
    )
    return Assessment(
        [finding for finding in findings if finding.x1 > start and finding.x0 < stop],
        find_structure(seen, columns).between(start, stop),
        bscan.timing if isinstance(bscan, RadarBScan) else None,
        last_sample_of(bscan),
        tuple(
            replace(doubt, x0=max(doubt.x0, start), x1=min(doubt.x1, stop))
            for doubt in find_doubts(seen, columns, findings, faint)
            if doubt.x1 > start and doubt.x0 < stop
        ),
    )


def last_sample_of(bscan: BScan) -> float:
    return float(bscan.down.index_at(bscan.recorded_rows))


def _window(bscan: BScan, start: float, stop: float) -> BScan:
    """Some of the B-scan's columns, with the gains and the time zero of the whole line."""
    left, right = np.clip(bscan.along.position_of([start, stop]), 0, bscan.width)
    first = max(int(left) // _MARGIN_COLUMNS - 1, 0) * _MARGIN_COLUMNS
    window = copy(bscan)
    window.along = Axis(float(bscan.along.index_at(first)), bscan.along.indices_per_pixel)
    window.width = min(math.ceil(right) + _MARGIN_COLUMNS, bscan.width) - first
    window.drawn_columns = bscan.drawn_columns - first
    return window


def bscan_of(line: Line, scale: Scale, sign: int | None = None) -> BScan:
    if line.header.is_image:
        return ImageBScan(line.traces(0, line.shape[1]), scale)
    for applied in line.header.history:
        if applied.step not in _HARMLESS_STEPS:
            raise InputError(
                f"the step '{applied.step}' has changed what the model measures; give the raw file"
            )
    bscan = RadarBScan(line, scale, sign)
    low_mhz, high_mhz = KNOWN_MHZ
    if not low_mhz <= bscan.antenna_mhz <= high_mhz:
        message = f"the model knows antennas of {low_mhz} to {high_mhz} MHz, not {bscan.antenna_mhz:g}"
        warnings.warn(f"{message}; do not rely on its findings here", InputWarning, stacklevel=3)
    return bscan
