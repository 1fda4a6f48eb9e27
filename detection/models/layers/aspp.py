"""ASPP: context at several ranges, from dilated convolutions."""

from collections.abc import Sequence

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn

from detection.models.layers.blocks import Conv


@MODELS.register_module()
class ASPP(nn.Module):
    """A 1 x 1 branch, a depthwise-separable one for each dilation, and one on the mean of the whole map."""

    def __init__(self, in_channels: int, out_channels: int, dilations: Sequence[int] = (2, 4, 6)) -> None:
        super().__init__()
        half = in_channels // 2
        self.branches = nn.ModuleList([Conv(in_channels, half)])
        for dilation in dilations:
            depthwise = Conv(in_channels, in_channels, 3, dilation=dilation, groups=in_channels)
            self.branches.append(nn.Sequential(depthwise, Conv(in_channels, half)))
        # No batch norm: it would see one value an image.
        self.whole = nn.Sequential(nn.Conv2d(in_channels, half, 1), nn.ReLU())
        self.merge = Conv(half * (len(dilations) + 2), out_channels)

    def forward(self, x: Tensor) -> Tensor:
        maps = [branch(x) for branch in self.branches]
        whole = self.whole(x.mean((2, 3), keepdim=True)).expand(-1, -1, *x.shape[2:])
        return self.merge(torch.cat([*maps, whole], 1))
