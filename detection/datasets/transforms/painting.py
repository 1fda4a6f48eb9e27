"""Steps that make new surfaces of parts, and synthetic flaws on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from mmdet.registry import TRANSFORMS

from detection.datasets.transforms.base import Augmentation
from detection.datasets.transforms.geometric import BoxedImage
from detection.datasets.transforms.surface import FLAWS, blend, paint_flaw, paint_stains
from detection.errors import DetectionError
from detection.labels.source import folded

_MOST_FLAWS = 3


@TRANSFORMS.register_module()
@dataclass(frozen=True)
class BlendNegative(Augmentation):
    """With probability `prob`, mixes in the light and texture of an image that has no object."""

    prob: float

    def apply(self, image: BoxedImage, results: dict, rng: np.random.Generator) -> BoxedImage | None:
        if "random_tile" not in results:
            raise DetectionError("BlendNegative must come after RandomTile.")
        if rng.random() >= self.prob or not (negative := self.supply(results).random_negative(rng)):
            return None
        extent = np.array(image.pixels.shape[1::-1])
        other = results["random_tile"].crop(negative, extent, results["tiling"], rng)[0]
        return replace(image, pixels=blend(image.pixels, other.pixels, rng))


@TRANSFORMS.register_module()
@dataclass(frozen=True)
class PaintFlaws(Augmentation):
    """With probability `prob`, paints 1 to 3 flaws on a tile with no object.

    `flaws` pairs classes with kinds of flaw. Those of classes that the data lacks are not painted.

    Example: ``dict(type="PaintFlaws", prob=0.75, flaws=[("Blowhole", "pit"), ("Crack", "crack")])``
    """

    prob: float
    flaws: Sequence[Sequence[str]]

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(len(pair) != 2 or pair[1] not in FLAWS for pair in self.flaws):
            raise DetectionError(f"flaws is {self.flaws}, but must pair classes with {', '.join(FLAWS)}.")

    def apply(self, image: BoxedImage, results: dict, rng: np.random.Generator) -> BoxedImage | None:
        if len(image.boxes) or rng.random() >= self.prob:
            return None
        labels = {folded(name): label for label, name in enumerate(self.supply(results).classes)}
        if not (
            known := [(kind, labels[folded(name)]) for name, kind in self.flaws if folded(name) in labels]
        ):
            return None
        for which in rng.integers(len(known), size=rng.integers(_MOST_FLAWS) + 1):
            kind, label = known[which]
            paint_flaw(image, kind, label, rng)
        return image


@TRANSFORMS.register_module()
@dataclass(frozen=True)
class PaintStains(Augmentation):
    """With probability `prob`, paints harmless marks, which a model must learn to pass."""

    prob: float

    def apply(self, image: BoxedImage, results: dict, rng: np.random.Generator) -> BoxedImage | None:
        if rng.random() >= self.prob:
            return None
        paint_stains(image.pixels, rng)
        return image
