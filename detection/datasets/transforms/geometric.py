"""A random view of a labelled image: flipped, scaled, shifted and cropped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from detection.runtime.overlap import size

#: An edge leaves a box on what shows of an object if that is this share of it, or this long both ways.
_LEAST_SHARE, _LEAST_PX = 0.3, 16


@dataclass
class BoxedImage:
    """uint8 pixels, H x W x 3, with their boxes and labels."""

    pixels: np.ndarray
    boxes: np.ndarray
    labels: np.ndarray

    def add(self, boxes: np.ndarray, labels: Any) -> None:
        self.boxes, self.labels = np.vstack([self.boxes, boxes]), np.append(self.labels, labels)


def view(
    scene: BoxedImage,
    factors: Sequence[float],
    offset: Sequence[float],
    extent: Sequence[int],
    fill: tuple[int, ...],
) -> BoxedImage:
    """The part from (0, 0) to `extent` of the scene at x * factors + offset. A negative factor flips."""
    (fx, fy), (x, y) = factors, offset
    # OpenCV counts from the first pixel's centre, and boxes from its corner.
    matrix = np.array([(fx, 0, x + (fx - 1) / 2), (0, fy, y + (fy - 1) / 2)])
    pixels = cv2.warpAffine(scene.pixels, matrix, extent, borderValue=fill)
    if not len(scene.boxes):
        return BoxedImage(pixels, scene.boxes, scene.labels)
    moved = scene.boxes.reshape(-1, 2, 2) * factors + offset
    moved.sort(1)
    cut = np.minimum(np.maximum(moved, 0), extent)
    whole, shown = moved[:, 1] - moved[:, 0], cut[:, 1] - cut[:, 0]
    is_large = (shown >= np.minimum(_LEAST_PX, whole - 1e-3)).all(1)
    kept = (is_large | (shown.prod(1) >= _LEAST_SHARE * whole.prod(1))) & (shown > 0).all(1)
    return BoxedImage(pixels, cut[kept].reshape(-1, 4), scene.labels[kept])


def covered_shares(boxes: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """How much of each box lies under another."""
    return size(boxes.clip(np.tile(cover[:2], 2), np.tile(cover[2:], 2))).prod(1) / size(boxes).prod(1)
