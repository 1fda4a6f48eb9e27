"""Random training tiles. Flip, scale, shift and crop are one warp, so a large image costs no more."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from mmdet.registry import TRANSFORMS

from detection.datasets.transforms.base import Augmentation, random_factor
from detection.datasets.transforms.framing import Tiling
from detection.datasets.transforms.geometric import BoxedImage, covered_shares, view
from detection.errors import DetectionError

_TRIES = 5
#: A patch may hide this much of an object, or all of it. Anything between would mislabel it.
_MOST_HIDDEN = 0.3


@TRANSFORMS.register_module()
@dataclass(frozen=True)
class RandomTile(Augmentation):
    """One tile of a framed image. Each change is off until asked for, since not all of them suit all data.

    Later steps flip and scale what they add to the tile by the same settings.

    Example: ``dict(type="RandomTile", flip_x=0.5, scale=0.25, mosaic=0.3)``
    """

    #: Probabilities.
    flip_x: float = 0.0
    flip_y: float = 0.0
    mosaic: float = 0.0
    cutmix: float = 0.0
    #: The probability that a crop of a larger image is placed on one of its objects.
    focus: float = 0.5
    #: Each is multiplied or divided by up to 1 + this.
    scale: float = 0.0
    aspect: float = 0.0
    #: The largest shift as a share of the tile's side: one number, or (x, y).
    shift: float | Sequence[float] = 0.0

    def apply(self, image: BoxedImage, results: dict, rng: np.random.Generator) -> BoxedImage:
        if "tiling" not in results:
            raise DetectionError(
                "RandomTile takes its size from a FrameImage step, which must come before it."
            )
        extent = np.array(results["tiling"].tile_size[::-1])
        if rng.random() < self.mosaic:
            tile, unpadded = self._mosaic(image, extent, results, rng), np.r_[0, 0, extent]
        else:
            tile, unpadded = self.crop(image, extent, results["tiling"], rng)
        if rng.random() < self.cutmix and (patch := _clear_patch(tile, extent, rng)) is not None:
            self._inlay(tile, self.supply(results).random_image(rng), patch, results["tiling"], rng)
        results.update(random_tile=self, unpadded=unpadded)
        return tile

    def factors(self, rng: np.random.Generator) -> tuple[float, float]:
        """Random factors along x and y. A negative one flips."""
        x, y = (-1 if rng.random() < share else 1 for share in (self.flip_x, self.flip_y))
        scale, widening = random_factor(self.scale, rng), random_factor(self.aspect, rng) ** 0.5
        return x * scale * widening, y * scale / widening

    def crop(
        self, image: BoxedImage, extent: np.ndarray, tiling: Tiling, rng: np.random.Generator
    ) -> tuple[BoxedImage, np.ndarray]:
        """A random view, and the box in it that is not padding. Plain floats beat NumPy on pairs."""
        # A stretched image never has padding in use, so it is only ever enlarged.
        least = 1 if tiling.framing.mode == "stretch" else 0
        factors = [math.copysign(max(abs(f), least), f) for f in self.factors(rng)]
        is_focused = len(image.boxes) and rng.random() < self.focus
        box = image.boxes[rng.integers(len(image.boxes))].tolist() if is_focused else None
        shifts = self.shift if isinstance(self.shift, Sequence) else (self.shift, self.shift)
        offset, within = [], [0] * 4
        for axis, (factor, side) in enumerate(zip(factors, extent.tolist(), strict=True)):
            scaled = abs(factor) * image.pixels.shape[1 - axis]
            turned, spare = scaled * (factor < 0), max(scaled - side, 0)
            if box:
                start = rng.uniform(*box[axis::2]) * factor + turned - rng.uniform(0.1, 0.9) * side
            else:  # overshooting gives the image's rim as many turns as its middle
                start = rng.uniform(-side / 4, spare + side / 4)
            # With no shift, a small image lies in the corner, as it will in use.
            corner = round(rng.uniform(-1, 1) * shifts[axis] * side - min(max(start, 0), spare))
            within[axis::2] = (int(min(max(edge, 0), side)) for edge in (corner, corner + scaled))
            offset.append(corner + turned)
        return view(image, factors, offset, extent.tolist(), tiling.framing.fill), np.array(within)

    def _mosaic(
        self, first: BoxedImage, extent: np.ndarray, results: dict, rng: np.random.Generator
    ) -> BoxedImage:
        (width, height), (x, y) = extent, (rng.uniform(0.3, 0.7, 2) * extent).astype(int)
        tile = BoxedImage(np.empty((height, width, 3), np.uint8), first.boxes[:0], first.labels[:0])
        quarters = rng.permutation([(0, 0, x, y), (x, 0, width, y), (0, y, x, height), (x, y, width, height)])
        for index, quarter in enumerate(quarters):
            image = self.supply(results).random_image(rng) if index else first
            self._inlay(tile, image, quarter, results["tiling"], rng)
        return tile

    def _inlay(
        self, tile: BoxedImage, image: BoxedImage, place: np.ndarray, tiling: Tiling, rng: np.random.Generator
    ) -> None:
        seen = self.crop(image, place[2:] - place[:2], tiling, rng)[0]
        tile.pixels[place[1] : place[3], place[0] : place[2]] = seen.pixels
        tile.add(seen.boxes + place[[0, 1, 0, 1]], seen.labels)


def _clear_patch(tile: BoxedImage, extent: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """A random box that is about to be covered. The objects wholly under it lose their labels."""
    for _ in range(_TRIES):
        sides = np.ceil(rng.uniform(0.25, 0.6, 2) * extent).astype(int)
        corner = rng.integers(0, extent - sides + 1)
        cover = np.r_[corner, corner + sides]
        hidden = covered_shares(tile.boxes, cover)
        kept = hidden <= _MOST_HIDDEN
        if (kept | (hidden == 1)).all():
            tile.boxes, tile.labels = tile.boxes[kept], tile.labels[kept]
            return cover
    return None
