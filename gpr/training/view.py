"""A labelled B-scan, and the tiles that are cut from it."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
import torch
from mmdet.datasets.transforms import PackDetInputs
from mmdet.registry import TRANSFORMS
from mmdet.structures.bbox import HorizontalBoxes

from gpr.lining.columns import KINDS
from gpr.lining.image_bscan import BLANK

#: A tile's edge that leaves less of a defect than this, and under half of it, leaves no box.
_LEAST_PIXELS = 5
#: What the structure network is taught at each column. A kind's value is its row. Then come the class and
#: the log of the greatest height of the defect there, and the log of the reference gap's visibility.
STRUCTURE_LABELS = (*KINDS, "class", "height", "visibility")


@dataclass(frozen=True)
class Outline:
    """A defect in a B-scan: its box's top and bottom at even steps from its left end to its right."""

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
    #: `STRUCTURE_LABELS` x (weight, value) x columns.
    structure: np.ndarray | None = None

    def tile_at(self, place: float, width: int, mirrored: bool = False) -> dict[str, Any]:
        """`place` runs from 0 at the first tile that fits to 1 at the last."""
        return self.tile(round(place * max(self.pixels.shape[1] - width, 0)), width, mirrored)

    def tile(self, start: int, width: int, mirrored: bool = False) -> dict[str, Any]:
        """What a pipeline starts from. A mirrored tile is the same stretch driven the other way."""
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
        structure = np.zeros((1, len(STRUCTURE_LABELS), 2, width), np.float32)
        if self.structure is not None:
            structure[..., : drawn.shape[1]] = self.structure[..., start : start + width]
        return {
            "img": cv2.flip(pixels, 1) if mirrored else pixels,
            "img_shape": pixels.shape[:2],
            "ori_shape": pixels.shape[:2],
            "scale_factor": (1.0, 1.0),
            "height": len(pixels),
            "width": width,
            "instances": [
                {"bbox": list(map(float, box)), "bbox_label": label, "ignore_flag": 0}
                for box, label in zip(boxes, labels, strict=True)
            ],
            "gt_bboxes": HorizontalBoxes(np.array(boxes, np.float32).reshape(-1, 4), clone=False),
            "gt_bboxes_labels": np.array(labels, np.int64),
            "gt_ignore_flags": np.zeros(len(labels), bool),
            "gt_structure": structure[..., ::-1].copy() if mirrored else structure,
        }


@TRANSFORMS.register_module()
class PackTile(PackDetInputs):
    """`PackDetInputs`, and the structure network's labels unless a transform has moved the tile's pixels."""

    def __init__(self) -> None:
        super().__init__(("img_id", "ori_shape", "img_shape", "scale_factor", "instances"))

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        packed = super().transform(results)
        if "gt_structure" in results and "homography_matrix" not in results:
            packed["data_samples"].gt_structure = torch.from_numpy(results["gt_structure"])
        return packed
