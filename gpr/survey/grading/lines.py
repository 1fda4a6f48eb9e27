"""A file's results with what turns them into chainage and depth, and the files that make up each line."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gpr.survey.inference.files import Opened, Run
from gpr.survey.inference.placement import Placement
from gpr.survey.inference.predictions import Predictions
from gpr.survey.positions import position_key, position_order

#: They have no time axis, so they never share a line with radar files.
_IMAGES = "images"


@dataclass(frozen=True)
class Permittivity:
    value: float | None = None
    #: `given`, `cores`, `other_cores`, `header`, or with no value `implausible` or `unknown`.
    source: str = "unknown"

    @property
    def is_calibrated(self) -> bool:
        return self.source in ("given", "cores", "other_cores")


@dataclass(frozen=True, eq=False)
class Pass:
    """A run that was examined."""

    #: Its place in the record's runs.
    index: int
    run: Run
    opened: Opened
    examined: Predictions
    permittivity: Permittivity

    @property
    def placement(self) -> Placement:
        return self.opened.placement

    def is_placed(self, trace: ArrayLike) -> np.ndarray:
        first, last = self.placement.known
        return np.greater_equal(trace, first) & np.less_equal(trace, last)

    def time(self, sample: ArrayLike) -> np.ndarray:
        """Nanoseconds after time zero; in an image, the row."""
        timing = self.examined.assessment.timing
        return timing.time_ns(sample) if timing else np.asarray(sample, float)

    def sample(self, time: ArrayLike) -> np.ndarray:
        timing = self.examined.assessment.timing
        return np.add(time, timing.zero_ns) / timing.dt_ns if timing else np.asarray(time, float)

    def depth_m(self, sample: ArrayLike) -> np.ndarray:
        """NaN where nothing gives a depth."""
        timing, value = self.examined.assessment.timing, self.permittivity.value
        return timing.depth_m(sample, value) if timing and value else np.full(np.shape(sample), np.nan)


@dataclass(frozen=True)
class SurveyLine:
    """The runs of one line."""

    #: Empty where the line is a file with none.
    position: str
    #: Tells it from other lines of the position: a frequency, a channel or a file's name.
    detail: str
    #: `chainage`, `metres` from the start of its one file, or `traces`.
    unit: str
    indices: tuple[int, ...]


def survey_lines(runs: Sequence[Run], ordered: Sequence[str]) -> list[SurveyLine]:
    """Files with chainage are one line if they share a position and an antenna. Others are lines alone."""
    shared: dict[tuple[str, int | None, str], list[int]] = {}
    alone = []
    # Those of unknown frequency come last, so that they can join a line that has one.
    for index, run in sorted(enumerate(runs), key=lambda pair: not _antenna(pair[1])):
        entry = run.entry
        if not entry.has_chainage or not entry.position:
            is_measured = not run.opened or run.opened.placement.source != "none"
            unit = "chainage" if entry.has_chainage else "metres" if is_measured else "traces"
            alone.append(SurveyLine(entry.position, entry.label, unit, (index,)))
            continue
        place = position_key(entry.position), entry.reading.channel if entry.is_one_of_several else None
        fitting = (key for key in shared if key[:2] == place and (key[2] != _IMAGES or not run.opened))
        key = (*place, _antenna(run))
        shared.setdefault(key if key[2] else next(fitting, key), []).append(index)

    uses, tracks = Counter(key[0] for key in shared), []
    for (position, channel, antenna), indices in shared.items():
        details = [antenna, "" if channel is None else f"channel {channel}"]
        detail = ", ".join(filter(None, details)) if uses[position] > 1 else ""
        tracks.append(
            SurveyLine(runs[min(indices)].entry.position, detail, "chainage", tuple(sorted(indices)))
        )
    present = {position_key(track.position) for track in (*tracks, *alone) if track.unit == "chainage"}
    absent = {position_key(name): name for name in ordered if position_key(name) not in present}
    tracks += [SurveyLine(name, "", "chainage", ()) for name in absent.values()]
    return sorted(
        [*tracks, *alone], key=lambda t: (t.unit != "chainage", position_order(t.position), t.indices)
    )


def _antenna(run: Run) -> str:
    if run.opened and run.opened.job.is_image:
        return _IMAGES
    mhz = run.opened.antenna_mhz if run.opened else run.entry.reading.antenna_mhz
    return f"{mhz:g} MHz" if mhz else ""
