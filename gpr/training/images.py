"""Labelled B-scan images, drawn as the packaged models learnt to see them."""

from pathlib import Path
from typing import Any

from mmdet.registry import DATASETS

import gpr
from detection.datasets import Drawing, Pictures
from detection.datasets.samples import item_rng
from gpr.lining.bscan import Scale
from gpr.lining.image_bscan import BLANK, ImageBScan


@DATASETS.register_module()
class BScanImages(Pictures):
    """Tiles of `width` along each image. The other arguments are those of `Pictures`.

    `invert` is the share of tiles whose echoes change sign, for classes that do not depend on it.
    """

    def __init__(self, preprocessing: dict[str, Any], width: int, invert: float = 0, **pictures: Any) -> None:
        self.scale, self.invert = Scale.from_card(preprocessing), invert
        framing = {"mode": "tiles", "fill": BLANK}
        super().__init__(tile_size=(self.scale.rows, width), framing=framing, **pictures)

    def __getitem__(self, index: int) -> dict[str, Any]:
        item = super().__getitem__(index)
        if item_rng().random() < self.invert:
            item["inputs"][0] = 255 - item["inputs"][0]
        return item

    def draw(self, path: Path) -> Drawing:
        picture = ImageBScan(gpr.read(path).data, self.scale)
        axes = picture.along, picture.down
        x, y = ((axis.first_index + 0.5, 1 / axis.indices_per_pixel) for axis in axes)
        return Drawing(picture.pixels(0, picture.drawn_columns), *zip(x, y, strict=True))
