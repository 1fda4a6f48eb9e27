"""A stretch of the models' picture as a PNG file, which is how checked radar lines enter a data set."""

from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gpr.errors import InputError
from gpr.io import read
from gpr.lining.bscan import RECIPE, Axis, BScan, Scale
from gpr.lining.image_bscan import ImageBScan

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


def save_bscan(pixels: np.ndarray, path: Path) -> None:
    """The file names its recipe, so it is still known after a labelling tool has been over its folder."""
    info = PngInfo()
    info.add_text(_RECIPE_KEY, RECIPE)
    Image.fromarray(pixels).save(path, "PNG", pnginfo=info)


def open_bscan(path: Path, scale: Scale) -> BScan:
    """What the models see of an image file: its own pixels if `save_bscan` wrote it, or else a B-scan's."""
    with Image.open(path) as image:
        recipe = image.info.get(_RECIPE_KEY)
        if recipe is None:
            return ImageBScan(read(path).data, scale)
        if recipe != RECIPE or image.height != scale.rows:
            raise InputError(f"{path} was drawn for another model; make the data set again")
        return StoredBScan(np.asarray(image.convert("RGB")), scale)
