"""A labelled picture, and the tiles that are cut from it."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
import torch

from detection.datasets.samples import make_item
from gpr.lining.image_bscan import BLANK

#: A tile's edge that leaves less of a defect than this, and under half of it, leaves no box.
_LEAST_PIXELS = 5


@dataclass(frozen=True)
class Outline:
    """A defect in a picture: its box's top and bottom at even steps from its left end to its right."""

    label: int
    columns: np.ndarray
    top_rows: np.ndarray
    bottom_rows: np.ndarray

    @classmethod
    def of_box(cls, label: int, x0: float, x1: float, y0: float, y1: float) -> "Outline":
        steps = max(round(x1 - x0), 2)
        return cls(label, np.linspace(x0, x1, steps), np.full(steps, y0), np.full(steps, y1))


@dataclass(frozen=True)
class View:
    pixels: np.ndarray
    outlines: list[Outline] = field(default_factory=list)
    #: For the back, bars and arches, at each column: how surely one is there, and its row. 3 x 2 x columns.
    structure: np.ndarray | None = None

    def tile(self, start: int, width: int, mirrored: bool = False) -> dict[str, Any]:
        """A data set's item. A mirrored tile is the same stretch driven the other way."""
        drawn = self.pixels[:, start : start + width]
        pixels = cv2.copyMakeBorder(drawn, 0, 0, 0, width - drawn.shape[1], cv2.BORDER_CONSTANT, value=BLANK)
        boxes, labels = [], []
        for outline in self.outlines:
            x = outline.columns - start
            inside = slice(x.searchsorted(0), x.searchsorted(width, "right"))
            seen = x[inside]
            if len(seen) and seen[-1] - seen[0] >= min(_LEAST_PIXELS, (x[-1] - x[0]) / 2):
                x0, x1 = (width - seen[-1], width - seen[0]) if mirrored else (seen[0], seen[-1])
                boxes.append((x0, outline.top_rows[inside].min(), x1, outline.bottom_rows[inside].max()))
                labels.append(outline.label)
        structure = np.zeros((1, 3, 2, width), np.float32)
        if self.structure is not None:
            structure[..., : drawn.shape[1]] = self.structure[..., start : start + width]
        step = -1 if mirrored else 1
        item = make_item(cv2.flip(pixels, 1) if mirrored else pixels, np.array(boxes), np.array(labels))
        item["data_samples"].gt_structure = torch.from_numpy(structure[..., ::step].copy())
        return item
