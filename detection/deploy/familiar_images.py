"""Learning what a model's own images look like, through its model file."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageFilter

from detection.labels import LabelledPicture
from detection.runtime import Predictor
from detection.runtime.familiarity import Familiarity, exposure, sharpness
from detection.runtime.pictures import read_picture

_MOST_IMAGES, _MOST_TILES = 1000, 16
#: Each image also counts softened by up to this many of the tile's pixels, as another lens or resizing would.
_MOST_BLUR_PX = 0.6


def learn_familiarity(predictor: Predictor, images: Sequence[LabelledPicture]) -> Familiarity | None:
    """From sound and defective images alike. One group alone cannot show how far parts differ."""
    framing, rng = predictor.card.framing, np.random.default_rng(0)
    if framing is None or len({image.group or image.name for image in images}) < 2:
        return None
    rows = []
    for index in rng.permutation(len(images))[:_MOST_IMAGES]:
        image = images[index]
        pixels = read_picture(image.path, framing.levelled)
        tiles = [frame.pixels for frame in framing.frames(pixels, predictor.card.tile_size)]
        tiles = [tiles[n] for n in rng.permutation(len(tiles))[:_MOST_TILES]]
        blur = ImageFilter.GaussianBlur(rng.uniform(0, _MOST_BLUR_PX))
        for view in (tiles, [np.asarray(Image.fromarray(tile).filter(blur)) for tile in tiles]):
            features = predictor.outputs(np.stack(view))[1].mean(0)
            rows.append(
                (features, image.group or image.name, exposure(pixels), sharpness(np.stack(tiles)).mean())
            )
    return Familiarity.fit(*map(np.array, zip(*rows, strict=True)))
