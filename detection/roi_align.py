"""RoI Align in plain torch, with the arguments of mmcv's compiled op, for two-stage detectors.

The mean of a bin's bilinear samples is separable: one matrix takes a map's rows to the bins' rows, and
another its columns to theirs.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from detection.errors import DetectionError

_ROIS_AT_ONCE = 128


def forward(maps: Tensor, rois: Tensor, output: Tensor, *argmaxes: Tensor, **settings: Any) -> None:
    """Fill `output` (RoIs x C x rows x columns). A RoI is (image, x0, y0, x1, y1)."""
    for image, chosen, down, along in _matrices(rois, maps.shape, **settings):
        output[chosen] = torch.einsum("kih,chw,kjw->kcij", down, maps[image].float(), along).to(output.dtype)


def backward(
    slopes: Tensor, rois: Tensor, _y: Tensor, _x: Tensor, map_slopes: Tensor, **settings: Any
) -> None:
    """Add the gradient of the maps to `map_slopes`."""
    for image, chosen, down, along in _matrices(rois, map_slopes.shape, **settings):
        map_slopes[image] += torch.einsum("kcij,kjw,kih->chw", slopes[chosen].float(), along, down)


def _matrices(
    rois: Tensor,
    shape: torch.Size,
    aligned_height: int,
    aligned_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    pool_mode: int,
    aligned: bool,
) -> Iterator[tuple[int, Tensor, Tensor, Tensor]]:
    if pool_mode != 1:
        raise DetectionError("RoIAlign's pool_mode 'max' needs mmcv in place of mmcv-lite.")
    corners = rois[:, 1:].float() * spatial_scale - 0.5 * aligned
    starts, sides = corners[:, :2], (corners[:, 2:] - corners[:, :2]).clamp(min=0 if aligned else 1)
    for image in rois[:, 0].unique().tolist():
        for chosen in (rois[:, 0] == image).nonzero()[:, 0].split(_ROIS_AT_ONCE):
            down = _axis_matrix(starts[chosen, 1], sides[chosen, 1], aligned_height, shape[2], sampling_ratio)
            along = _axis_matrix(starts[chosen, 0], sides[chosen, 0], aligned_width, shape[3], sampling_ratio)
            yield int(image), chosen, down, along


def _axis_matrix(starts: Tensor, sides: Tensor, bins: int, length: int, sampling_ratio: int) -> Tensor:
    """RoIs x bins x `length`: each cell's weight in each bin."""
    steps = (sides / bins)[:, None, None]
    counts = (torch.full_like(steps, sampling_ratio) if sampling_ratio > 0 else steps.ceil()).clamp(min=1)
    samples, cells = (torch.arange(n, device=starts.device) for n in (int(counts.max()), length))
    at = starts[:, None, None] + steps * (
        torch.arange(bins, device=starts.device)[:, None] + (samples + 0.5) / counts
    )
    shares = ((samples < counts) & (at >= -1) & (at <= length) & (steps > 0)) / counts
    return ((1 - (at.clamp(0, length - 1)[..., None] - cells).abs()).clamp(min=0) * shares[..., None]).sum(2)
