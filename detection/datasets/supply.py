"""A data set's images at the model's scale, cached, for its items and for the steps that mix in others."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as coco_masks

from detection.datasets.transforms.base import boxed_image
from detection.datasets.transforms.copy_paste import Cutting, cut_out
from detection.datasets.transforms.framing import file_to_frame
from detection.datasets.transforms.geometric import BoxedImage
from detection.labels import LabelledPicture, LabelSet
from detection.runtime.overlap import size


class ImageSupply:
    """`load` makes an image's results from its entry in `infos`. `numbers` lists the images by weight."""

    def __init__(
        self,
        labels: LabelSet,
        images: Sequence[LabelledPicture],
        infos: Sequence[dict],
        numbers: np.ndarray,
        load: Callable[[dict], Any],
        cache_mb: float,
    ) -> None:
        self.classes = labels.classes
        self._images, self._infos, self._numbers, self._load = images, infos, numbers, load
        shown = labels.presence(images)
        self._negatives = np.flatnonzero(shown[:, -1])
        self._showing = [(n, np.flatnonzero(column)) for n, column in enumerate(shown.T[:-1]) if column.any()]
        self._room_bytes = cache_mb * 1e6
        self._cache: dict[int, dict] = {}
        self._cuttings: dict[int, list[Cutting]] = {}

    def __deepcopy__(self, memo: dict) -> "ImageSupply":
        return self  # it travels in each item's results, which some of MMDetection's steps copy

    def results(self, number: int, copy: bool = False) -> dict:
        """Unless they are a `copy`, their arrays are the cache's own and must not be changed."""
        results = self._cache.get(number)
        if results is None:
            results = self._load({**self._infos[number], "supply": self})
            if "img" in results:
                results["img"] = np.ascontiguousarray(results["img"])
                if results["img"].nbytes <= self._room_bytes:
                    self._cache[number] = results
                    self._room_bytes -= results["img"].nbytes
        return deepcopy(results) if copy else dict(results)

    def random_image(self, rng: np.random.Generator) -> BoxedImage:
        return boxed_image(self.results(int(rng.choice(self._numbers))))

    def random_negative(self, rng: np.random.Generator) -> BoxedImage | None:
        return boxed_image(self.results(int(rng.choice(self._negatives)))) if len(self._negatives) else None

    def random_cutting(self, rng: np.random.Generator) -> Cutting | None:
        """Of any class as often as of any other."""
        if not self._showing:
            return None
        label, numbers = self._showing[rng.integers(len(self._showing))]
        number = int(rng.choice(numbers))
        if number not in self._cuttings:
            self._cuttings[number] = _cuttings(self._images[number], self.results(number))
        choice = [cutting for cutting in self._cuttings[number] if cutting.label == label]
        return choice[rng.integers(len(choice))] if choice else None


def _cuttings(image: LabelledPicture, results: dict) -> list[Cutting]:
    pixels, cuttings = results["img"], []
    factors = np.array(results.get("scale_factor", (1.0, 1.0)))
    matrix = np.c_[np.diag(factors), (factors - 1) / 2 - factors * results.get("origin", (0, 0))]
    boxes = file_to_frame(image.boxes, results)
    for box, mark, instance in zip(boxes, image.marks, results["instances"], strict=True):
        if (size(box) > 0).all():
            mask = _mask(mark.segmentation, image.height, image.width)
            if mask is not None:
                mask = cv2.warpAffine(255 * mask, matrix, pixels.shape[1::-1])
            outline = mask if mask is not None and mask.any() else None
            cuttings.append(cut_out(pixels, box, instance["bbox_label"], outline))
    return cuttings


def _mask(segmentation: Any, height: int, width: int) -> np.ndarray | None:
    """From COCO's polygons, run lengths or compressed run lengths."""
    if isinstance(segmentation, list):
        polygons = [polygon for polygon in segmentation if len(polygon) >= 6]
        runs = coco_masks.merge(coco_masks.frPyObjects(polygons, height, width)) if polygons else None
    elif segmentation and segmentation.get("size") == [height, width]:
        is_plain = isinstance(segmentation.get("counts"), list)
        runs = coco_masks.frPyObjects(segmentation, height, width) if is_plain else segmentation
    else:
        runs = None
    return None if runs is None else np.ascontiguousarray(coco_masks.decode(runs))
