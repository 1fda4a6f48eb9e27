"""Labelled images, whatever format they came in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

SPLITS = ("train", "val", "test")
#: Of the data sets that this program writes.
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Mark:
    """One object: its class, its box (x0, y0, x1, y1 in pixels) and any outline, as COCO's `segmentation`."""

    name: str
    box: tuple[float, ...]
    segmentation: Any = field(default=None, repr=False)


@dataclass(frozen=True)
class LabelledPicture:
    """An image with no marks is a negative. A `group` is one object or scene, and is never split.

    `name` is the image's place in its data set, such as `cavity/12.jpg`. `extra` is the application's
    own, and is stored as JSON.
    """

    path: Path
    name: str
    width: int
    height: int
    marks: tuple[Mark, ...] = ()
    group: str | None = None
    split: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    #: Its id in the COCO file that it came from, by which `CocoMetric` knows it.
    coco_id: int | str | None = field(default=None, compare=False)

    @property
    def boxes(self) -> np.ndarray:
        return np.array([mark.box for mark in self.marks], np.float32).reshape(-1, 4)


@dataclass(frozen=True)
class LabelSet:
    """`notes` are what a user should know of it. `credit` is its source's COCO `info` and `licenses`."""

    classes: tuple[str, ...]
    pictures: tuple[LabelledPicture, ...]
    notes: tuple[str, ...] = ()
    credit: dict[str, Any] = field(default_factory=dict)

    def part(self, split: str) -> tuple[LabelledPicture, ...]:
        return tuple(image for image in self.pictures if image.split == split)

    def labels(self, image: LabelledPicture) -> np.ndarray:
        """The class index of each of the image's boxes."""
        return np.array([self.classes.index(mark.name) for mark in image.marks], np.int64)

    def presence(self, images: Sequence[LabelledPicture]) -> np.ndarray:
        """Images x (classes + 1): whether each shows each class and, last, whether it shows none."""
        shown = np.zeros((len(images), len(self.classes) + 1), bool)
        for row, image in zip(shown, images, strict=True):
            row[self.labels(image) if image.marks else -1] = True
        return shown


def some(names: Sequence[str], most: int = 3) -> str:
    """The first few, for a note."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
