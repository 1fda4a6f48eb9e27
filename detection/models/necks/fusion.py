"""Joining feature maps by learned weights."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from detection.models.layers.blocks import build_block


class WeightedFusion(nn.Module):
    """Scales each map by its share of non-negative weights, and passes their concatenation to a block."""

    def __init__(self, in_channels: Sequence[int], out_channels: int, block: str, repeats: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(len(in_channels)))
        self.block = build_block(block, sum(in_channels), out_channels, repeats=repeats, shortcut=False)

    def forward(self, *maps: Tensor) -> Tensor:
        weights = self.weights.relu()
        shares = weights / (1e-4 + weights.sum())
        return self.block(torch.cat([x * shares[i] for i, x in enumerate(maps)], 1))
