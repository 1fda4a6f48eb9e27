"""Cutting an object out of one image and blending it into another."""

from dataclasses import dataclass

import cv2
import numpy as np
from mmdet.registry import TRANSFORMS

from detection.datasets.transforms.base import Augmentation
from detection.datasets.transforms.geometric import BoxedImage, covered_shares

#: A cutting reaches this far beyond its box, and fades out there.
_MARGIN_PX = 4
_TRIES, _MOST_PASTES = 10, 3


@TRANSFORMS.register_module()
@dataclass(frozen=True)
class PasteObjects(Augmentation):
    """With probability `prob`, adds 1 to 3 objects from other images, any class as often as any other.

    Unlike MMDetection's `CopyPaste` it needs no masks, and each object takes the exposure of its new place.
    """

    prob: float

    def apply(self, image: BoxedImage, results: dict, rng: np.random.Generator) -> BoxedImage | None:
        if rng.random() >= self.prob:
            return None
        within = np.array(results.get("unpadded", (0, 0, *image.pixels.shape[1::-1])))
        for _ in range(rng.integers(_MOST_PASTES) + 1):
            if cutting := self.supply(results).random_cutting(rng):
                factors = results["random_tile"].factors(rng) if "random_tile" in results else (1, 1)
                paste(image, cutting, np.array(factors), within, rng)
        return image


@dataclass(frozen=True)
class Cutting:
    """An object's pixels, their opacity from 0 to 1, and its box among them."""

    pixels: np.ndarray
    opacity: np.ndarray
    box: np.ndarray
    label: int
    #: Whether it reaches its image's left, top, right and bottom edge.
    at_edges: np.ndarray


def cut_out(pixels: np.ndarray, box: np.ndarray, label: int, mask: np.ndarray | None = None) -> Cutting:
    """The object in `box`, along the outline of a `mask` of the whole image if there is one."""
    if mask is None:
        mask = np.zeros(pixels.shape[:2], np.uint8)
        mask[int(box[1]) : int(np.ceil(box[3])), int(box[0]) : int(np.ceil(box[2]))] = 1
    x0, y0 = np.maximum(box[:2].astype(int) - _MARGIN_PX, 0)
    x1, y1 = np.ceil(box[2:]).astype(int) + _MARGIN_PX
    distance = cv2.distanceTransform((mask[y0:y1, x0:x1] == 0).astype(np.uint8), cv2.DIST_L2, 3)
    opacity = np.clip(1 - (distance - 1) / (_MARGIN_PX - 1), 0, 1)
    at_edges = np.r_[x0 == 0, y0 == 0, x1 >= pixels.shape[1], y1 >= len(pixels)]
    return Cutting(pixels[y0:y1, x0:x1].copy(), opacity, box - (x0, y0, x0, y0), label, at_edges)


def paste(
    scene: BoxedImage, cutting: Cutting, factors: np.ndarray, within: np.ndarray, rng: np.random.Generator
) -> None:
    """Lay it, scaled and flipped by `factors`, on a free place in the box `within`, if there is one.

    What an edge of its own image cut off goes to the same edge, or it would end in a straight line.
    """
    old = np.array(cutting.opacity.shape[::-1])
    extent = np.maximum(np.round(old * np.abs(factors)), 1).astype(int)
    at_edges, room = cutting.at_edges.reshape(2, 2), within[2:] - within[:2]
    at_start, at_end = np.where(factors < 0, at_edges[::-1], at_edges)
    extent = np.where(at_start & at_end, room, extent)
    if (room < extent).any() or not extent.all():
        return
    places = rng.integers(within[:2], within[2:] - extent + 1, (_TRIES, 2))
    places = np.where(at_start, within[:2], np.where(at_end, within[2:] - extent, places))
    free = (at for at in places if not covered_shares(scene.boxes, np.r_[at, at + extent]).any())
    if (corner := next(free, None)) is None:
        return
    flips = np.s_[:: int(np.sign(factors[1])), :: int(np.sign(factors[0]))]
    patch = cv2.resize(cutting.pixels, extent.tolist())[flips].astype(np.float32)
    opacity = cv2.resize(cutting.opacity, extent.tolist())[flips][..., None]
    under = scene.pixels[corner[1] : corner[1] + extent[1], corner[0] : corner[0] + extent[0]]
    # The object takes the exposure of its new surroundings, or the model would learn to find seams.
    rim = 1 - opacity
    patch *= ((under * rim).sum((0, 1)) + 1) / ((patch * rim).sum((0, 1)) + 1)
    under[:] = np.clip(patch * opacity + under * rim + 0.5, 0, 255)
    corners = cutting.box.reshape(2, 2) * extent / old
    scene.add((np.sort(np.where(factors < 0, extent - corners, corners), 0) + corner).ravel(), cutting.label)
