"""From boxes in the detector's picture to defects along the line."""

import warnings
from dataclasses import dataclass

import numpy as np

from detection.runtime.suppression import Detections
from detection.runtime.tiling import join, scan
from gpr.errors import InputError, InputWarning
from gpr.lining.model import Model, load_model
from gpr.lining.picture import Picture
from gpr.physics import echo_depth_m
from gpr.processing.depths import usable_permittivity
from gpr.processing.threads import serial_blas
from gpr.radargram import Header, Line

#: A faint stretch of a defect still counts towards its length, down to this part of the threshold.
_FAINT = 0.5
#: A box with this much of its length beside or under a better one is the same defect, or its ringing.
_SAME_DEFECT = 0.5
#: The simulated antennas, widened by how far off their stated frequencies are in training.
_KNOWN_MHZ = (170, 2000)
#: Steps that leave the direct wave, the amplitudes and the echoes' shapes as the model learnt them.
_HARMLESS_STEPS = frozenset(
    {"antenna", "bandpass", "dc", "dewow", "distance", "resample", "reverse", "stack"}
)


@dataclass(frozen=True)
class Finding:
    """A defect. `x` are trace and `y` sample indices of the input. What cannot be known is `None`."""

    label: str
    score: float
    x0: int
    y0: int
    x1: int
    y1: int
    start_m: float | None
    end_m: float | None
    top_m: float | None
    #: The peak of the echo from its top, after time zero.
    top_ns: float


@dataclass(frozen=True)
class Assessment:
    """A line's findings, in order along it, and what they rest on."""

    findings: list[Finding]
    antenna_mhz: float
    antenna_offset_m: float
    #: The scale along the line that the model worked at. It is assumed where the spacing is unknown.
    traces_per_wavelength: float
    #: `None` where there is none that can be trusted, and then no depth is given.
    permittivity: float | None
    #: Time zero, after the first sample.
    zero_ns: float
    #: How long after time zero the model stopped looking.
    assessed_ns: float

    def depth_m(self, time_ns: float) -> float | None:
        if self.permittivity is None:
            return None
        return float(echo_depth_m(time_ns, self.permittivity, self.antenna_offset_m))


def find_defects(
    line: Line,
    model: Model | None = None,
    *,
    threshold: float | None = None,
    permittivity: float | None = None,
) -> Assessment:
    """Run a model, by default the packaged one at its own threshold, along an unprocessed line.

    Depths use `permittivity`, or else the header's if that is plausible for concrete.
    """
    _check_unprocessed(line.header)
    model = model or load_model()
    card = model.predictor.card
    threshold = card.score_threshold if threshold is None else threshold
    with serial_blas():  # idle BLAS threads spin, on the cores that the model needs
        picture = Picture(line, model.scale)
        overlap = card.tile_size[1] // 4
        found = join(scan(model.predictor, picture.pixels, picture.width, overlap, _FAINT * threshold))
    low_mhz, high_mhz = _KNOWN_MHZ
    if not low_mhz <= picture.antenna_mhz <= high_mhz:
        message = f"the model knows antennas of {low_mhz} to {high_mhz} MHz, not {picture.antenna_mhz:g}"
        warnings.warn(f"{message}; do not rely on its findings here", InputWarning, stacklevel=2)
    found = found[(found.scores >= threshold) & (found.boxes[:, 1] < picture.recorded_rows)]
    found = _one_each(found, picture.rows_per_period)

    assessment = Assessment(
        findings=[],
        antenna_mhz=picture.antenna_mhz,
        antenna_offset_m=picture.offset_m,
        traces_per_wavelength=picture.traces_per_wavelength,
        permittivity=permittivity or usable_permittivity(line.header),
        zero_ns=picture.zero_ns,
        assessed_ns=float(picture.time_ns(picture.recorded_rows)) - picture.zero_ns,
    )
    for index in np.argsort(found.boxes[:, 0]):
        label, score = card.classes[found.labels[index]], float(found.scores[index])
        assessment.findings.append(_finding(label, score, found.boxes[index], picture, assessment))
    return assessment


def _check_unprocessed(header: Header) -> None:
    if header.is_image:
        raise InputError(
            "this model needs the radar's own samples, which a picture has lost; give the raw file"
        )
    for applied in header.history:
        if applied.step not in _HARMLESS_STEPS:
            raise InputError(
                f"the step '{applied.step}' has changed what the model measures; give the raw file"
            )


def _one_each(found: Detections, rows_per_period: float) -> Detections:
    """Join overlapping boxes of one class, and drop a box that repeats a better one of any class."""
    boxes, kept = found.boxes.copy(), np.zeros(len(found), bool)
    left, top, right, bottom = boxes.T
    for i in range(len(found)):  # best first
        shared = np.minimum(right[i], right) - np.maximum(left[i], left)
        apart = np.maximum(top[i], top) - np.minimum(bottom[i], bottom)
        continued = kept & (shared > 0) & (apart < -rows_per_period / 2) & (found.labels == found.labels[i])
        if continued.any():
            j = continued.argmax()
            left[j], right[j] = min(left[j], left[i]), max(right[j], right[i])
        else:
            kept[i] = not np.any(
                kept & (shared > _SAME_DEFECT * (right[i] - left[i])) & (apart < rows_per_period)
            )
    return Detections(boxes, found.scores, found.labels)[kept]


def _finding(label: str, score: float, box: np.ndarray, picture: Picture, assessment: Assessment) -> Finding:
    n_samples, n_traces = picture.line.shape
    traces = np.clip(picture.trace_at(box[[0, 2]]), 0, n_traces - 1)
    samples = np.clip(picture.time_ns(box[[1, 3]]) / picture.dt_ns, 0, n_samples - 1)
    top_row = box[1] + picture.scale.margin_periods * picture.rows_per_period
    top_ns = float(picture.time_ns(top_row)) - picture.zero_ns
    dx_m = picture.line.header.dx_m
    start_m, end_m = (traces * dx_m).tolist() if dx_m else (None, None)
    (x0, y0), (x1, y1) = np.rint([traces, samples]).astype(int).T.tolist()
    return Finding(label, score, x0, y0, x1, y1, start_m, end_m, assessment.depth_m(top_ns), top_ns)
