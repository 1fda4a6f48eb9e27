"""The place and size that each candidate starts from, and which candidates answer for which box.

Candidates are ordered by level, row, column and anchor. A prior is (column, row, stride, width, height).
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from detection.runtime.overlap import size


def make_priors(shapes: Sequence[Sequence[int]], strides: Sequence[int], anchors: Tensor) -> Tensor:
    """Candidates x 5, for maps of `shapes` (rows, columns) and `anchors` (levels x anchors x 2, pixels)."""
    levels = []
    for (rows, columns), stride, sizes in zip(shapes, strides, anchors, strict=True):
        column = torch.arange(columns, device=anchors.device).float()[None, :, None]
        row = torch.arange(rows, device=anchors.device).float()[:, None, None]
        fields = (column, row, sizes.new_tensor(stride), sizes[:, 0], sizes[:, 1])
        levels.append(torch.stack([f.expand(rows, columns, len(sizes)) for f in fields], -1).reshape(-1, 5))
    return torch.cat(levels)


def decode_boxes(activations: Tensor, priors: Tensor) -> Tensor:
    """Corners from four sigmoids: a centre up to half a cell outside its own, a size up to 4 anchors."""
    centre = (activations[..., :2] * 2 - 0.5 + priors[..., :2]) * priors[..., 2:3]
    half = activations[..., 2:] * activations[..., 2:] * 2 * priors[..., 3:]
    return torch.cat([centre - half, centre + half], -1)


def size_mismatch(sizes: Tensor, anchors: Tensor) -> Tensor:
    """Boxes x anchors: the larger factor by which width or height differs."""
    ratio = sizes[:, None] / anchors.reshape(-1, 2)
    return torch.maximum(ratio, 1 / ratio).amax(-1)


def assign(
    boxes: Tensor, shapes: Sequence[Sequence[int]], strides: Sequence[int], anchors: Tensor, max_ratio: float
) -> tuple[Tensor, Tensor]:
    """Pairs of box index and candidate index.

    A box takes every anchor within `max_ratio` of its size, and its best anchor in any case. It takes
    each in the cell of its centre and in the nearer neighbour along each axis.
    """
    per_cell = anchors.shape[1]
    mismatch = size_mismatch(size(boxes), anchors)
    box, anchor = ((mismatch < max_ratio) | (mismatch == mismatch.amin(1, keepdim=True))).nonzero().T
    level = anchor // per_cell
    grids = torch.tensor([(columns, rows) for rows, columns in shapes], device=boxes.device)
    counts = grids.prod(1) * per_cell
    grid, first = grids[level], (counts.cumsum(0) - counts)[level]

    centre = (boxes[box, :2] + boxes[box, 2:]) / 2 / boxes.new_tensor(strides)[level, None]
    own = torch.minimum(centre.long().clamp(min=0), grid - 1)
    towards = torch.where(centre - own < 0.5, -1, 1)
    cells = own + towards * own.new_tensor([[0, 0], [1, 0], [0, 1]])[:, None]
    inside = ((cells >= 0) & (cells < grid)).all(-1)
    candidate = first + (cells[..., 1] * grid[:, 0] + cells[..., 0]) * per_cell + anchor % per_cell
    return box.expand(3, -1)[inside], candidate[inside]
