"""A detector's mean opinion of a picture and its mirror images, which wavers less than any one of them."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from detection.errors import DetectionError

_DIMENSIONS = {"x": [3], "y": [2], "xy": [2, 3]}


def check_mirrors(mirrors: Sequence[str]) -> None:
    if isinstance(mirrors, str) or not set(mirrors) <= set(_DIMENSIONS):
        raise DetectionError(f"mirrors is {mirrors}, but must list some of {', '.join(_DIMENSIONS)}.")


def mean_logits(
    network: Callable[[Tensor], Sequence[Tensor]], x: Tensor, mirrors: Sequence[str], fields: int
) -> Sequence[Tensor]:
    """`network` gives a YOLOv5 head's levels, with `fields` logits for each anchor."""
    if not mirrors:
        return network(x)
    means = []
    for level in network(torch.cat([x, *(x.flip(_DIMENSIONS[axes]) for axes in mirrors)])):
        total, *others = level.chunk(1 + len(mirrors))
        for axes, other in zip(mirrors, others, strict=True):
            # A centre's offset is symmetric about its cell's middle, so a mirror only turns its logit's sign.
            signs = [-1.0 if axis in axes else 1.0 for axis in "xy"] + [1.0] * (fields - 2)
            turned = x.new_tensor(signs * (level.shape[1] // fields))[:, None, None]
            total = total + other.flip(_DIMENSIONS[axes]) * turned
        means.append(total / (1 + len(mirrors)))
    return means
