"""How an image of any size becomes a model's tiles.

Training, validation and the deployed model all use these functions, so the model sees what it learnt from.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image

from detection.errors import DetectionError
from detection.runtime.pictures import as_image

MODES = ("fit", "stretch", "tiles")
#: A levelled image keeps highlights of up to 2.7 times its median.
_LEVELLING_GAMMA = 0.7


@dataclass(frozen=True)
class ImageFrame:
    """A tile's pixels. They show the image's `window` (x0, y0, x1, y1), enlarged by `zoom` (x, y)."""

    pixels: np.ndarray
    window: tuple[float, float, float, float]
    zoom: tuple[float, float]


@dataclass(frozen=True)
class Framing:
    """`fit` shrinks or enlarges the image into one tile, and `stretch` fills the tile with it.

    `tiles` covers it, `scale` times its size, with tiles that share at least `overlap` of their side.
    What an image leaves of a tile, to the right and below, has the colour `fill`.
    A `levelled` image is grey with its median at 128, so that neither colour nor exposure counts.
    """

    mode: str = "fit"
    scale: float = 1.0
    overlap: float = 0.25
    fill: tuple[int, ...] = (128, 128, 128)
    levelled: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "fill", tuple(self.fill))
        if self.mode not in MODES or not (self.scale > 0 and 0 <= self.overlap <= 0.9) or len(self.fill) != 3:
            raise DetectionError(
                f"{self} needs a mode of {', '.join(MODES)}, a scale above 0, an overlap from 0 to 0.9 "
                "and a fill of three levels."
            )
        if self.mode != "tiles" and (self.scale, self.overlap) != (Framing.scale, Framing.overlap):
            raise DetectionError(f"A framing's scale and overlap have no effect in the mode '{self.mode}'.")

    def resize(self, image: np.ndarray, tile_size: Sequence[int]) -> tuple[np.ndarray, tuple[float, float]]:
        """The image at the model's scale, and the factors (x, y) that took it there."""
        shape = np.array(image.shape[:2])
        filling = np.divide(tile_size, shape)
        factors = {"fit": filling.min(), "stretch": filling, "tiles": self.scale}[self.mode]
        height, width = np.maximum(np.round(shape * factors), 1).astype(int).tolist()
        zoom = (width / image.shape[1], height / image.shape[0])
        if zoom != (1, 1) or self.levelled:
            source = _levelled(as_image(image).convert("L")) if self.levelled else as_image(image)
            image = np.asarray(source.resize((width, height), Image.Resampling.BILINEAR).convert("RGB"))
        return image, zoom

    def corners(self, shape: Sequence[int], tile_size: Sequence[int]) -> list[tuple[int, int]]:
        """The (x, y) of each tile's corner in a resized image of `shape`, row by row."""
        ys, xs = (
            tile_starts(n, side, round(self.overlap * side))
            for n, side in zip(shape, tile_size, strict=False)
        )
        return [(x, y) for y in ys for x in xs]

    def cut(
        self,
        resized: np.ndarray,
        zoom: tuple[float, float],
        corner: tuple[int, int],
        tile_size: Sequence[int],
    ) -> ImageFrame:
        (x, y), (height, width) = corner, tile_size
        part = resized[y : y + height, x : x + width]
        pixels = np.empty((height, width, 3), np.uint8)
        pixels[len(part) :], pixels[:, part.shape[1] :] = self.fill, self.fill
        pixels[: len(part), : part.shape[1]] = part
        window = (x / zoom[0], y / zoom[1], (x + part.shape[1]) / zoom[0], (y + len(part)) / zoom[1])
        return ImageFrame(pixels, window, zoom)

    def frames(self, image: np.ndarray, tile_size: Sequence[int]) -> Iterator[ImageFrame]:
        """Every tile of a uint8 image, H x W x 3."""
        return self.tiles(*self.resize(image, tile_size), tile_size)

    def tiles(
        self, resized: np.ndarray, zoom: tuple[float, float], tile_size: Sequence[int]
    ) -> Iterator[ImageFrame]:
        """Every tile of an image that is already at the model's scale."""
        for corner in self.corners(resized.shape, tile_size):
            yield self.cut(resized, zoom, corner, tile_size)


def _levelled(grey: Image.Image) -> Image.Image:
    counts = np.cumsum(grey.histogram())
    median = max(int(np.searchsorted(counts, counts[-1] / 2)), 1)
    return grey.point(_levelling_table(median))


@cache
def _levelling_table(median: int) -> list[int]:
    return np.minimum(128 * (np.arange(256) / median) ** _LEVELLING_GAMMA, 255).round().astype(int).tolist()


def tile_starts(width: int, tile_width: int, overlap: int) -> list[int]:
    """Evenly spread from edge to edge, overlapping by at least `overlap`."""
    if (spare := width - tile_width) <= 0:
        return [0]
    return np.linspace(0, spare, -(-spare // (tile_width - overlap)) + 1).round().astype(int).tolist()
