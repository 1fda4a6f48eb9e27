"""Test-time augmentation: the mean opinion of an image and its mirror images wavers less than any one."""

from collections.abc import Sequence
from functools import cache

import numpy as np

#: The axes of a batch, N x H x W x 3, that each mirror turns.
AXES = {"x": (2,), "y": (1,), "xy": (1, 2)}
#: A detector has a level at the model's stride, and at a half and a quarter of it.
_LEVELS = (4, 2, 1)


def mean_candidates(
    plain: np.ndarray,
    mirrored: Sequence[np.ndarray],
    mirrors: Sequence[str],
    shape: Sequence[int],
    stride: int,
) -> np.ndarray:
    """Each candidate's mean box, and the mean of its logits, over the views of a batch of that `shape`."""
    height, width = shape
    views = np.empty((1 + len(mirrors), *plain.shape), np.float32)
    views[0] = plain
    for view, seen, axes in zip(views[1:], mirrored, mirrors, strict=True):
        view[:] = seen[:, _counterparts(height // stride, width // stride, plain.shape[1], axes)]
        for axis, side in enumerate((width, height)):
            if "xy"[axis] in axes:
                view[..., [axis, axis + 2]] = side - view[..., [axis + 2, axis]]
    mean, chances = views.mean(0), views[..., 4:].clip(1e-6, 1 - 1e-6)
    odds = (chances / (1 - chances)).prod(0) ** (1 / len(views))
    mean[..., 4:] = odds / (1 + odds)
    return mean


@cache
def _counterparts(rows: int, columns: int, count: int, axes: str) -> np.ndarray:
    """For each candidate, its counterpart in the mirror image. They go by level, cell and anchor."""
    cells = np.array([rows * columns * finer**2 for finer in _LEVELS])
    levels = np.split(np.arange(count), np.cumsum(cells)[:-1] * (count // cells.sum()))
    grids = (level.reshape(1, rows * n, columns * n, -1) for level, n in zip(levels, _LEVELS, strict=True))
    return np.concatenate([np.flip(grid, AXES[axes]).ravel() for grid in grids])
