"""One pass along a line that finds its defects, its lining's back and its steel."""

import warnings
from dataclasses import dataclass

import numpy as np

from gpr.errors import InputError, InputWarning
from gpr.lining.findings import Finding, find_defects
from gpr.lining.image_picture import ImagePicture
from gpr.lining.model import Model, load_model
from gpr.lining.picture import Picture, Scale
from gpr.lining.radar_picture import RadarPicture
from gpr.lining.structure import Structure, StructureReader
from gpr.lining.timing import Timing
from gpr.processing.threads import serial_blas
from gpr.radargram import Line

#: The simulated antennas, widened by how far off their stated frequencies are in training.
_KNOWN_MHZ = (170, 2000)
#: Steps that leave the direct wave, the amplitudes and the echoes' shapes as the model learnt them.
_HARMLESS_STEPS = frozenset(
    {"antenna", "bandpass", "dc", "dewow", "distance", "resample", "reverse", "stack"}
)


@dataclass(frozen=True)
class Assessment:
    """What a line holds, in its own trace and sample indices."""

    findings: list[Finding]
    structure: Structure
    timing: Timing | None
    #: The sample at which the models stopped looking.
    last_sample: float


def assess(
    line: Line, model: Model | None = None, *, threshold: float | None = None, sign: int | None = None
) -> Assessment:
    """Run a model, by default the packaged one at its own threshold, along a raw line or an image."""
    model = model or load_model()
    with serial_blas():  # idle BLAS threads spin, on the cores that the model needs
        picture = picture_of(line, model.scale, sign)
        reader = StructureReader(picture, model.threads)

        def pixels(start: int, stop: int) -> np.ndarray:
            strip = picture.pixels(start, stop)
            reader.read(start, strip)
            return strip

        threshold = threshold or model.predictor.card.score_threshold
        findings = find_defects(picture, pixels, model.predictor, threshold)
    timing = picture.timing if isinstance(picture, RadarPicture) else None
    return Assessment(findings, reader.result(), timing, float(picture.down.index_at(picture.recorded_rows)))


def picture_of(line: Line, scale: Scale, sign: int | None = None) -> Picture:
    if line.header.is_image:
        return ImagePicture(line.traces(0, line.shape[1]), scale)
    for applied in line.header.history:
        if applied.step not in _HARMLESS_STEPS:
            raise InputError(
                f"the step '{applied.step}' has changed what the model measures; give the raw file"
            )
    picture = RadarPicture(line, scale, sign)
    low_mhz, high_mhz = _KNOWN_MHZ
    if not low_mhz <= picture.antenna_mhz <= high_mhz:
        message = f"the model knows antennas of {low_mhz} to {high_mhz} MHz, not {picture.antenna_mhz:g}"
        warnings.warn(f"{message}; do not rely on its findings here", InputWarning, stacklevel=3)
    return picture
