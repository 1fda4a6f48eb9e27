"""The verdict on one image of a part."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from detection.runtime.familiarity import BRIGHT, DARK, sampled_levels, sharpness
from detection.runtime.pictures import read_picture
from detection.runtime.predictor import Predictor
from detection.runtime.suppression import Detections
from detection.runtime.whole import detect
from gpr.errors import InputError
from gpr.models import MODELS_DIR, load_predictor, model_path
from gpr.phrases import Translator

PASS, REJECT, NOT_JUDGED = "pass", "reject", "not judged"
_LEAST_SIDE_PX = 16
#: Of 255. An image with less light or contrast than this shows no surface, as when a lamp has failed.
_LEAST_LIGHT, _LEAST_CONTRAST = 12, 4
_NOTHING = Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int))


@dataclass(frozen=True)
class PartVerdict:
    """`found` is in the upright image's pixels, and its labels index the model's classes."""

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
    """A model that learnt from image files. With `wrap` ("x" or "y") they show an unrolled cylinder."""

    name: str
    predictor: Predictor
    threshold: float
    wrap: str | None = None
    #: What `load` takes to give this model on another machine.
    source: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker loads the model once, and again if its file has changed."""
        return _loaded, (self.source, self.threshold, self.wrap, model_path(self.source).stat().st_mtime_ns)

    @classmethod
    def load(
        cls, model: str | Path = "magnet", threshold: float | None = None, wrap: str | None = None
    ) -> "Inspector":
        """By its packaged name or from a file. It uses one core for an image, and threads may share it.

        `threshold` replaces the model's own. Example: ``Inspector.load("magnet", threshold=0.3)``
        """
        path = model_path(model)
        return cls.of(path, load_predictor(path, 1), threshold, wrap)

    @classmethod
    def of(cls, path: Path, predictor: Predictor, threshold: float | None, wrap: str | None) -> "Inspector":
        framing = predictor.card.framing
        if not framing:
            raise InputError(f"{path.name} did not learn from image files")
        if wrap and framing.mode != "tiles":
            raise InputError(f"{path.name} sees an image whole; wrapping needs a model that learnt on tiles")
        source = path.stem if path.parent == MODELS_DIR else str(path.absolute())
        return cls(path.name, predictor, threshold or predictor.card.score_threshold, wrap, source)

    def read(self, path: str | Path) -> np.ndarray:
        """An image file as `judge` takes it."""
        framing = self.predictor.card.framing
        return read_picture(path, any_exposure=bool(framing and framing.levelled))

    def judge(self, image: np.ndarray) -> PartVerdict:
        """The verdict on uint8 RGB pixels, H x W x 3. An image unlike the model's own is not judged.

        Example: ``inspector.judge(inspector.read("part.png")).verdict``
        """
        card, network = self.predictor.card, _FeatureKeeper(self.predictor)
        familiarity = card.familiarity
        fault = _shows_nothing(image) or (familiarity and familiarity.exposure_fault(image))
        found = _NOTHING if fault else detect(network, image, self.threshold, self.wrap)
        if familiarity and not fault:
            fault = familiarity.texture_fault(np.mean(network.features, 0), float(np.mean(network.sharpness)))
        if fault:
            return PartVerdict(problem=Translator()(f"parts_reason_{fault}"), shape=image.shape[:2])
        return PartVerdict(found.without(card.harmless, card.classes), shape=image.shape[:2])


@lru_cache(4)
def _loaded(source: str, threshold: float, wrap: str | None, modified_ns: int) -> Inspector:
    return Inspector.load(source, threshold, wrap)


class _FeatureKeeper:
    """Predicts on one image's tiles, and keeps the features that the same passes give."""

    def __init__(self, predictor: Predictor) -> None:
        self.card, self._predictor = predictor.card, predictor
        self.features: list[np.ndarray] = []
        self.sharpness: list[float] = []

    def predict(self, batch: np.ndarray, score_threshold: float | None) -> list[Detections]:
        candidates, *features = self._predictor.outputs(batch)
        if self.card.familiarity:
            self.features += list(features[0])
            self.sharpness += list(sharpness(batch))
        return self._predictor.select(batch, candidates, score_threshold)


def _shows_nothing(image: np.ndarray) -> str | None:
    """Whatever the model, it finds nothing in a blank image, and that must not pass the part."""
    if min(image.shape[:2]) < _LEAST_SIDE_PX:
        return "small"
    levels = sampled_levels(image)[0]
    rare = len(levels) // 100
    if levels[-1 - rare] < _LEAST_LIGHT:
        return DARK
    if levels[rare] == 255:
        return BRIGHT
    is_flat = levels[-1] - levels[0] < _LEAST_CONTRAST and np.ptp(image.max(2)) < _LEAST_CONTRAST
    return "blank" if is_flat else None
