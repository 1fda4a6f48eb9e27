"""How well boxes (..., x0 y0 x1 y1) agree. Inputs broadcast, and `xp` is NumPy or torch."""

from types import ModuleType
from typing import Any

import numpy as np

EPS = 1e-7


def iou(a: Any, b: Any, xp: ModuleType = np) -> Any:
    """Intersection over union."""
    intersection, union = _intersection_and_union(a, b, xp)
    return intersection / union


def giou(a: Any, b: Any, xp: ModuleType = np) -> Any:
    """IoU less the share of the enclosing box that neither covers."""
    intersection, union = _intersection_and_union(a, b, xp)
    return intersection / union - 1 + union / (_area(_enclosing_size(a, b, xp)) + EPS)


def diou(a: Any, b: Any, xp: ModuleType = np) -> Any:
    """IoU less the squared distance of the centres over the squared diagonal of the enclosing box."""
    offset = (a[..., :2] + a[..., 2:] - b[..., :2] - b[..., 2:]) / 2
    return iou(a, b, xp) - (offset**2).sum(-1) / ((_enclosing_size(a, b, xp) ** 2).sum(-1) + EPS)


def eiou(a: Any, b: Any, xp: ModuleType = np) -> Any:
    """DIoU less the squared differences of width and of height, each over the enclosing box's."""
    return diou(a, b, xp) - ((size(a) - size(b)) ** 2 / (_enclosing_size(a, b, xp) ** 2 + EPS)).sum(-1)


def size(boxes: Any) -> Any:
    """Width and height."""
    return boxes[..., 2:] - boxes[..., :2]


def _intersection_and_union(a: Any, b: Any, xp: ModuleType) -> tuple[Any, Any]:
    shared = (xp.minimum(a[..., 2:], b[..., 2:]) - xp.maximum(a[..., :2], b[..., :2])).clip(min=0)
    intersection = _area(shared)
    return intersection, _area(size(a)) + _area(size(b)) - intersection + EPS


def _area(extent: Any) -> Any:
    return extent[..., 0] * extent[..., 1]


def _enclosing_size(a: Any, b: Any, xp: ModuleType) -> Any:
    return xp.maximum(a[..., 2:], b[..., 2:]) - xp.minimum(a[..., :2], b[..., :2])
