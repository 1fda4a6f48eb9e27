"""A stretch of the models' B-scan as a PNG file, which is how checked radar lines enter a data set."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gpr.errors import InputError
from gpr.io import read
from gpr.lining.bscan import RECIPES, Axis, BScan, Scale
from gpr.lining.image_bscan import ImageBScan
from gpr.lining.radar_bscan import RadarBScan, radargram_of

_RECIPE_KEY = "gpr-recipe"


class StoredBScan(BScan):
    """Its input's indices are its own pixels."""

    def __init__(self, pixels: np.ndarray, scale: Scale) -> None:
        self.scale, self.shape, self._pixels = scale, pixels.shape[:2], pixels
        self.recorded_rows, self.rows_per_period = len(pixels), scale.pixels_per_period
        self.width = self.drawn_columns = pixels.shape[1]
        self.down = self.along = Axis(-0.5, 1)

    def pixels(self, start: int, stop: int) -> np.ndarray:
        return self._pixels[:, start:stop]

    def redrawn(self, scale: Scale) -> BScan:
        if scale == self.scale or not self._pixels[..., 2].any():  # every recipe draws an image alike
            return StoredBScan(self._pixels, scale)
        return RadarBScan(radargram_of(self._pixels, self.scale), scale, sign=1)


def save_bscan(pixels: np.ndarray, path: Path, recipe: str) -> None:
    """The file names its recipe, so it is still known after a labelling tool has been over its folder."""
    info = PngInfo()
    info.add_text(_RECIPE_KEY, recipe)
    Image.fromarray(pixels).save(path, "PNG", pnginfo=info)


def open_bscan(path: Path, scale: Scale) -> BScan:
    """What the models see of an image file: its own pixels if `save_bscan` wrote it, or else a B-scan's."""
    with Image.open(path) as image:
        recipe = image.info.get(_RECIPE_KEY)
        if recipe is None:
            return ImageBScan(read(path).data, scale)
        if recipe not in RECIPES or image.height != scale.rows:
            raise InputError(f"{path} was drawn for another model; make the data set again")
        return StoredBScan(np.asarray(image.convert("RGB")), replace(scale, recipe=recipe)).redrawn(scale)
