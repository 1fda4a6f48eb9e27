"""A file's results with what turns them into chainage and depth, and the files that make up each line."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gpr.lining.assessment import Assessment
from gpr.lining.timing import Timing
from gpr.phrases import Notice, Translator
from gpr.physics import period_ns
from gpr.survey.inference.files import SurveyFile
from gpr.survey.inference.placement import Placement
from gpr.survey.inference.predictions import Predictions
from gpr.survey.positions import position_key, position_order
from gpr.survey.verdicts import ReviewOverlay

#: They have no time axis, so they never share a line with radar files.
_IMAGES = "images"


@dataclass(frozen=True)
class Permittivity:
    value: float | None = None
    #: `given`, `cores`, `other_cores` or `header`; with no value, `implausible`, `no_time_zero` or `unknown`.
    source: str = "unknown"
    #: The range that the calibration leaves.
    least: float = 0.0
    most: float = 0.0
    #: What conflicts with the value. The range then takes in both.
    doubt: Notice | None = None

    @property
    def is_calibrated(self) -> bool:
        return self.source in ("given", "cores", "other_cores")


@dataclass(frozen=True, eq=False, kw_only=True)
class FileResult(SurveyFile):
    """A file that went through the models, with what they found and what a review has added."""

    placement: Placement
    #: Its place in the record's files.
    index: int
    predictions: Predictions
    review: ReviewOverlay = field(default_factory=ReviewOverlay)
    permittivity: Permittivity = field(default_factory=Permittivity)
    #: Beside the survey's other files, all of it was run with the antenna off the face.
    is_lifted: bool = False

    @classmethod
    def of(cls, file: SurveyFile, index: int, predictions: Predictions) -> Self:
        return cls(**vars(file), index=index, predictions=predictions)

    @property
    def assessment(self) -> Assessment:
        return self.predictions.assessment

    def is_placed(self, trace: ArrayLike) -> np.ndarray:
        first, last = self.placement.known
        return np.greater_equal(trace, first) & np.less_equal(trace, last)

    @property
    def timing(self) -> Timing | None:
        """An image has one only if its time window was given."""
        return self.assessment.timing or self.image_timing

    @property
    def is_timed(self) -> bool:
        return self.timing is not None

    @property
    def assessed_mhz(self) -> float:
        """The antenna frequency at which the models read it; 0 for an image."""
        return timing.antenna_mhz if (timing := self.assessment.timing) else 0.0

    @property
    def period_samples(self) -> float:
        return period_ns(timing.antenna_mhz) / timing.dt_ns if (timing := self.timing) else 0.0

    def time(self, sample: ArrayLike) -> np.ndarray:
        """Nanoseconds after time zero; in an image with no time axis, the row."""
        timing = self.timing
        return timing.time_ns(sample) if timing else np.asarray(sample, float)

    def sample(self, time: ArrayLike) -> np.ndarray:
        timing = self.timing
        return np.add(time, timing.zero_ns) / timing.dt_ns if timing else np.asarray(time, float)

    def depth_m(self, sample: ArrayLike) -> np.ndarray:
        """NaN where nothing gives a depth."""
        timing, value = self.timing, self.permittivity.value
        return timing.depth_m(sample, value) if timing and value else np.full(np.shape(sample), np.nan)

    def depth_range_m(self, sample: ArrayLike, error: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """What a pick's `error`, in samples, and the calibration leave. The two are independent."""
        depth_m, timing, permittivity = self.depth_m(sample), self.timing, self.permittivity
        if not (timing and permittivity.value):
            return depth_m, depth_m
        less_m, more_m = (
            np.hypot(self.depth_m(moved) - depth_m, timing.depth_m(sample, value) - depth_m)
            for moved, value in (
                (np.subtract(sample, error), permittivity.most),
                (np.add(sample, error), permittivity.least),
            )
        )
        return np.maximum(depth_m - less_m, 0), depth_m + more_m


@dataclass(frozen=True)
class SurveyLine:
    """The files of one line."""

    #: Empty where the line is a file with none.
    position: str
    #: Tells it from other lines of the position: a frequency, a channel or a file's name.
    detail: str
    #: `chainage`, `metres` from the start of its one file, or `traces`.
    unit: str
    indices: tuple[int, ...]

    def told(self, words: Translator) -> str:
        """The `detail` in the report's language."""
        if named := re.fullmatch(r"(.*) \(channel (\d+)\)", self.detail):
            return words("file_channel", name=named[1], channel=named[2])
        if self.unit != "chainage" or not self.position:
            return self.detail
        parts = re.sub(r"channel (\d+)", lambda m: words("line_channel", channel=m[1]), self.detail)
        return parts.replace(_IMAGES, words("line_images"))


def survey_lines(files: Sequence[SurveyFile], ordered: Sequence[str]) -> list[SurveyLine]:
    """Files with chainage are one line if they share a position and an antenna. Others are lines alone."""
    shared: dict[tuple[str, int | None, str], list[int]] = {}
    alone = []
    # Those of unknown frequency come last, so that they can join a line that has one.
    for index, file in sorted(enumerate(files), key=lambda pair: not _antenna(pair[1])):
        entry = file.entry
        if not entry.has_chainage or not entry.position:
            is_measured = not file.placement or file.placement.source != "none"
            unit = "chainage" if entry.has_chainage else "metres" if is_measured else "traces"
            alone.append(SurveyLine(entry.position, entry.label, unit, (index,)))
            continue
        place = position_key(entry.position), entry.reading.channel if entry.is_one_of_several else None
        fitting = (key for key in shared if key[:2] == place and (key[2] != _IMAGES or not file.placement))
        key = (*place, _antenna(file))
        shared.setdefault(key if key[2] else next(fitting, key), []).append(index)

    uses, tracks = Counter(key[0] for key in shared), []
    for (position, channel, antenna), indices in shared.items():
        details = [antenna, "" if channel is None else f"channel {channel}"]
        detail = ", ".join(filter(None, details)) if uses[position] > 1 else ""
        tracks.append(
            SurveyLine(files[min(indices)].entry.position, detail, "chainage", tuple(sorted(indices)))
        )
    present = {position_key(track.position) for track in (*tracks, *alone) if track.unit == "chainage"}
    absent = {position_key(name): name for name in ordered if position_key(name) not in present}
    tracks += [SurveyLine(name, "", "chainage", ()) for name in absent.values()]
    return sorted(
        [*tracks, *alone], key=lambda t: (t.unit != "chainage", position_order(t.position), t.indices)
    )


def _antenna(file: SurveyFile) -> str:
    if file.is_image:
        return _IMAGES
    mhz = file.antenna_mhz if file.placement else file.entry.reading.antenna_mhz
    return f"{mhz:g} MHz" if mhz else ""
