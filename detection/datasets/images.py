"""The data set of labelled picture files."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mmdet.registry import DATASETS
from mmengine.logging import print_log
from pycocotools import mask as coco_masks
from torch.utils.data import Dataset

from detection.datasets.samples import item_rng, make_item
from detection.datasets.transforms.augmentation import AugmentationConfig, Augmenter
from detection.datasets.transforms.copy_paste import Cutting, cut_out
from detection.datasets.transforms.geometric import BoxedImage
from detection.datasets.transforms.surface import FLAWS
from detection.errors import DetectionError
from detection.labels import LabelledPicture, LabelSet, read_labels
from detection.labels.source import folded
from detection.runtime.framing import Framing
from detection.runtime.overlap import size
from detection.runtime.pictures import read_picture


@dataclass(frozen=True)
class Drawing:
    """uint8 pixels, H x W x 3, in which the file's point (x, y) lies at ((x, y) - `origin`) * `zoom`."""

    pixels: np.ndarray
    origin: tuple[float, float] = (0, 0)
    zoom: tuple[float, float] = (1, 1)


@dataclass(frozen=True)
class _PreparedImage:
    """A picture at the model's scale, `zoom` times its drawing. The file's points go there by `matrix`."""

    scene: BoxedImage
    zoom: tuple[float, float]
    matrix: np.ndarray
    segmentations: list[Any]


@DATASETS.register_module()
class Pictures(Dataset):
    """One split of a folder that `read_labels` can read, as tiles of `tile_size` (height, width).

    In `training`, which is the default for the train split, an item is a random tile. Otherwise the items are
    the tiles that a deployed model would see, and `BoxMAP` joins them into whole pictures again.
    A subclass overrides `draw` to say how a file becomes pixels. `pipeline` and `lazy_init` are for
    MMDetection's `inference_detector` and `init_detector`, which need no folder.
    """

    def __init__(
        self,
        folder: str,
        split: str,
        tile_size: Sequence[int],
        framing: dict | None = None,
        augment: dict | None = None,
        flaws: Sequence[Sequence[str]] = (),
        training: bool | None = None,
        balance: float = 0.5,
        negative_share: float | None = None,
        classes: Sequence[str] = (),
        rename: Mapping[str, str] | None = None,
        drop: Sequence[str] = (),
        cache_mb: float = 2000,
        pipeline: list | None = None,
        lazy_init: bool = False,
    ) -> None:
        self.tile_size, self.framing = tuple(tile_size), Framing(**framing or {})
        self.training = split == "train" if training is None else training
        settings = AugmentationConfig(**augment or {})
        if balance < 0 or not 0 <= (negative_share or 0) <= 1:
            raise DetectionError("balance must be 0 or more, and negative_share from 0 to 1.")
        self.balance, self.negative_share = balance, negative_share
        self.label_set = (
            LabelSet(tuple(classes), ())
            if lazy_init
            else read_labels(folder, classes=classes, rename=rename, drop=drop)
        )
        self.pictures = self.label_set.part(split)
        if not self.pictures and not lazy_init:
            raise DetectionError(
                f"{folder} has no pictures in the split '{split}'. `gpr dataset` makes splits."
            )
        self.metainfo = {"classes": self.label_set.classes}
        painted = _painted(flaws, self.label_set.classes) if self.training else []
        self.augmenter = Augmenter(settings, self, self.tile_size, self.framing, painted)
        self._room_bytes = cache_mb * 1e6
        self._cache: dict[int, _PreparedImage] = {}
        self._cuttings: dict[int, list[Cutting]] = {}

    def draw(self, path: Path) -> Drawing:
        return Drawing(read_picture(path, self.framing.levelled))

    def __len__(self) -> int:
        return len(self.pictures) if self.training else len(self._tiles)

    def __getitem__(self, index: int) -> dict[str, Any]:
        if self.training:
            rng = item_rng()
            # Each index draws from its own stretch of the weights, so one pass keeps their proportions.
            scene = self._scene_at((index + rng.random()) / len(self))
            tile = self.augmenter.tile(scene, rng)
            return make_item(tile.pixels, tile.boxes, tile.labels, img_id=index)
        number, corner = self._tiles[index]
        prepared = self._prepared(number)
        scene, zoom = prepared.scene, prepared.zoom
        frame = self.framing.cut(scene.pixels, zoom, corner, self.tile_size)
        return make_item(
            frame.pixels,
            scene.boxes / np.tile(zoom, 2),
            scene.labels,
            img_id=number,
            img_path=str(self.pictures[number].path),
            ori_shape=(round(len(scene.pixels) / zoom[1]), round(scene.pixels.shape[1] / zoom[0])),
            scale_factor=zoom,
            window=frame.window,
        )

    def random_scene(self, rng: np.random.Generator) -> BoxedImage:
        return self._scene_at(rng.random())

    def random_negative(self, rng: np.random.Generator) -> BoxedImage | None:
        return self._prepared(int(rng.choice(self._negatives))).scene if len(self._negatives) else None

    def random_cutting(self, rng: np.random.Generator) -> Cutting | None:
        """Of any class as often as of any other."""
        if not self._showing:
            return None
        label, numbers = self._showing[rng.integers(len(self._showing))]
        number = int(rng.choice(numbers))
        if number not in self._cuttings:
            self._cuttings[number] = _cuttings(self.pictures[number], self._prepared(number))
        choice = [cutting for cutting in self._cuttings[number] if cutting.label == label]
        return choice[rng.integers(len(choice))] if choice else None

    @cached_property
    def _negatives(self) -> np.ndarray:
        return np.flatnonzero(self.label_set.presence(self.pictures)[:, -1])

    @cached_property
    def _showing(self) -> list[tuple[int, np.ndarray]]:
        shown = self.label_set.presence(self.pictures)[:, :-1]
        return [(label, np.flatnonzero(column)) for label, column in enumerate(shown.T) if column.any()]

    @cached_property
    def _weight_sums(self) -> np.ndarray:
        """A picture's weight is its rarest class's count of pictures to the power of -`balance`."""
        shown = self.label_set.presence(self.pictures)
        weights = (shown * np.maximum(shown.sum(0), 1.0) ** -self.balance).max(1)
        is_negative = shown[:, -1]
        if self.negative_share is not None and 0 < is_negative.sum() < len(shown):
            weights *= (1 - self.negative_share) / weights[~is_negative].sum()
            weights[is_negative] = self.negative_share / is_negative.sum()
        sums = np.cumsum(weights)
        return sums / sums[-1]

    @cached_property
    def _tiles(self) -> list[tuple[int, tuple[int, int]]]:
        return [
            (number, corner)
            for number in range(len(self.pictures))
            for corner in self.framing.corners(self._prepared(number).scene.pixels.shape, self.tile_size)
        ]

    def _scene_at(self, place: float) -> BoxedImage:
        return self._prepared(int(np.searchsorted(self._weight_sums, place))).scene

    def _prepared(self, number: int) -> _PreparedImage:
        if number in self._cache:
            return self._cache[number]
        picture = self.pictures[number]
        drawing = self.draw(picture.path)
        pixels, zoom = self.framing.resize(np.ascontiguousarray(drawing.pixels), self.tile_size)
        factors = np.multiply(drawing.zoom, zoom)
        boxes = (picture.boxes - np.tile(drawing.origin, 2)) * np.tile(factors, 2)
        boxes = boxes.clip(0, pixels.shape[1::-1] * 2)
        drawn = np.flatnonzero((size(boxes) > 0).all(1))
        prepared = _PreparedImage(
            BoxedImage(pixels, boxes[drawn], self.label_set.labels(picture)[drawn]),
            zoom,
            np.c_[np.diag(factors), (factors - 1) / 2 - factors * drawing.origin],
            [picture.marks[index].segmentation for index in drawn],
        )
        if pixels.nbytes <= self._room_bytes:
            self._cache[number] = prepared
            self._room_bytes -= pixels.nbytes
        return prepared


def _painted(flaws: Sequence[Sequence[str]], classes: Sequence[str]) -> list[tuple[str, int]]:
    """The kind and the label of each flaw whose class the data has."""
    if any(len(pair) != 2 or pair[1] not in FLAWS for pair in flaws):
        raise DetectionError(f"flaws is {flaws}, but must pair classes with the kinds {', '.join(FLAWS)}.")
    labels = {folded(name): label for label, name in enumerate(classes)}
    if absent := [name for name, _ in flaws if folded(name) not in labels]:
        print_log(f"The data has no class {', '.join(absent)} to paint.", "current", logging.WARNING)
    return [(kind, labels[folded(name)]) for name, kind in flaws if folded(name) in labels]


def _cuttings(picture: LabelledPicture, prepared: _PreparedImage) -> list[Cutting]:
    scene, cuttings = prepared.scene, []
    for box, label, outline in zip(scene.boxes, scene.labels, prepared.segmentations, strict=True):
        mask = _mask(outline, picture.height, picture.width)
        if mask is not None:
            mask = cv2.warpAffine(255 * mask, prepared.matrix, scene.pixels.shape[1::-1])
        cuttings.append(cut_out(scene.pixels, box, label, mask if mask is not None and mask.any() else None))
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
