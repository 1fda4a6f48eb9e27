"""Steps of a pipeline for B-scan images, which draw them as the radar models learnt to see them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from mmdet.registry import TRANSFORMS

from detection.datasets.transforms import Drawing, FrameImage
from detection.datasets.transforms.base import Augmentation
from detection.datasets.transforms.geometric import BoxedImage
from detection.errors import DetectionError
from gpr.errors import InputError
from gpr.lining.bscan import BScan, Scale
from gpr.lining.image_bscan import BLANK, ImageBScan
from gpr.lining.stored_bscan import StoredBScan, open_bscan


@TRANSFORMS.register_module()
class DrawBScan(FrameImage):
    """Draws a B-scan image by the recipe `preprocessing`, for tiles of `width`, as `gpr detect` does.

    A model that is validated through this step is exported as a radar model. An array that has the recipe's
    rows and three different channels is taken as drawn already.

    Example: ``dict(type="DrawBScan", preprocessing=preprocessing, width=256)``
    """

    channel_step = 1

    def __init__(self, preprocessing: dict[str, Any], width: int) -> None:
        try:
            self.preprocessing, self.scale = dict(preprocessing), Scale.from_card(preprocessing)
        except InputError:
            raise DetectionError(
                f"DrawBScan's preprocessing names no known recipe: {preprocessing}"
            ) from None
        super().__init__((self.scale.rows, width), mode="tiles", fill=BLANK)

    def card_fields(self) -> dict[str, Any]:
        return {"tile_size": self.tile_size, "preprocessing": self.preprocessing}

    def draw(self, results: dict) -> Drawing:
        try:
            bscan = self._bscan(results)
        except InputError as error:
            raise DetectionError(f"{results.get('img_path') or 'The array'}: {error}") from None
        x, y = ((axis.first_index + 0.5, 1 / axis.indices_per_pixel) for axis in (bscan.along, bscan.down))
        return Drawing(bscan.pixels(0, bscan.drawn_columns), *zip(x, y, strict=True))

    def _bscan(self, results: dict) -> BScan:
        if results.get("img_path"):
            return open_bscan(Path(results["img_path"]), self.scale)
        pixels = np.atleast_3d(results["img"])
        if len(pixels) == self.scale.rows and np.ptp(pixels, 2).any():
            return StoredBScan(pixels, self.scale)
        return ImageBScan(pixels.mean(2), self.scale)


@TRANSFORMS.register_module()
@dataclass(frozen=True)
class InvertEchoes(Augmentation):
    """With probability `prob`, the echoes change sign. It suits classes that do not depend on polarity."""

    prob: float

    def apply(self, image: BoxedImage, results: dict, rng: np.random.Generator) -> BoxedImage | None:
        if rng.random() >= self.prob:
            return None
        image.pixels[..., 0] = 255 - image.pixels[..., 0]
        return image
