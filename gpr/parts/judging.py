"""The verdict on one picture of a part."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from detection.runtime.pictures import read_picture
from detection.runtime.predictor import Predictor
from detection.runtime.suppression import Detections
from detection.runtime.whole import detect
from gpr.errors import InputError
from gpr.models import load_predictor, model_path

PASS, REJECT, NOT_JUDGED = "pass", "reject", "not judged"
_LEAST_SIDE_PX = 16
#: Of 255. A picture with less light or contrast than this shows no surface, as when a lamp has failed.
_LEAST_LIGHT, _LEAST_CONTRAST = 12, 4
_NOTHING = Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int))


@dataclass(frozen=True)
class PartVerdict:
    """`found` is in the upright picture's pixels, and its labels index the model's classes."""

    found: Detections = _NOTHING
    #: Why there is no verdict.
    problem: str = ""
    #: Height and width, if the file could be read.
    shape: tuple[int, ...] | None = None

    @property
    def verdict(self) -> str:
        return NOT_JUDGED if self.problem else REJECT if len(self.found) else PASS


@dataclass(frozen=True)
class Inspector:
    """A model that learnt from picture files. With `wrap` ("x" or "y") they show an unrolled cylinder."""

    name: str
    predictor: Predictor
    threshold: float
    wrap: str | None = None

    @classmethod
    def load(
        cls, model: str | Path = "magnet", threshold: float | None = None, wrap: str | None = None
    ) -> "Inspector":
        """By its packaged name or from a file. It uses one core for a picture, and threads may share it."""
        path = model_path(model)
        return cls.of(path, load_predictor(path, 1), threshold, wrap)

    @classmethod
    def of(cls, path: Path, predictor: Predictor, threshold: float | None, wrap: str | None) -> "Inspector":
        framing = predictor.card.framing
        if not framing:
            raise InputError(f"{path.name} did not learn from picture files")
        if wrap and framing.mode != "tiles":
            raise InputError(f"{path.name} sees a picture whole; wrapping needs a model that learnt on tiles")
        return cls(path.name, predictor, threshold or predictor.card.score_threshold, wrap)

    def read(self, path: str | Path) -> np.ndarray:
        framing = self.predictor.card.framing
        return read_picture(path, any_exposure=bool(framing and framing.levelled))

    def judge(self, picture: np.ndarray) -> PartVerdict:
        """`picture` is uint8, H x W x 3."""
        if problem := _unfit(picture):
            return PartVerdict(problem=problem, shape=picture.shape[:2])
        found, card = detect(self.predictor, picture, self.threshold, self.wrap), self.predictor.card
        return PartVerdict(found.without(card.harmless, card.classes), shape=picture.shape[:2])


def _unfit(picture: np.ndarray) -> str:
    """A model finds nothing in a blank picture, and that must not pass the part."""
    if min(picture.shape[:2]) < _LEAST_SIDE_PX:
        return f"it is under {_LEAST_SIDE_PX} pixels across, too small to show a defect"
    step = max(min(picture.shape[:2]) // 32, 1)
    levels = np.sort(picture[::step, ::step].max(2), axis=None)
    rare = len(levels) // 100
    if levels[-1 - rare] < _LEAST_LIGHT:
        return "it is too dark to show a defect"
    if levels[rare] == 255:
        return "it is too bright to show a defect"
    is_flat = np.ptp(levels) < _LEAST_CONTRAST and np.ptp(picture.max(2)) < _LEAST_CONTRAST
    return "it is blank" if is_flat else ""
