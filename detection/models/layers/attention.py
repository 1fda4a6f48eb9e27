"""C3CSFM: a C3 block with attention over channels and then over space."""

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn

from detection.models.layers.blocks import C3


class ChannelGate(nn.Module):
    """A gate for each channel, from one MLP on the map's mean and on its maximum."""

    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.Conv2d(channels, hidden, 1), nn.ReLU(), nn.Conv2d(hidden, channels, 1))

    def forward(self, x: Tensor) -> Tensor:
        return (self.mlp(x.mean((2, 3), keepdim=True)) + self.mlp(x.amax((2, 3), keepdim=True))).sigmoid()


class SpatialGate(nn.Module):
    """The product of a gate for each row and a gate for each column."""

    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.shared = nn.Conv2d(2 * channels, hidden, 1)
        self.rows = nn.Conv2d(hidden, channels, 1)
        self.columns = nn.Conv2d(hidden, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.rows(self._strip(x, 3)).sigmoid() * self.columns(self._strip(x, 2)).sigmoid()

    def _strip(self, x: Tensor, axis: int) -> Tensor:
        # A 1 x 1 convolution gives the same on each strip as on the two joined end to end.
        return self.shared(torch.cat([x.mean(axis, keepdim=True), x.amax(axis, keepdim=True)], 1)).relu()


@MODELS.register_module()
class C3CSFM(C3):
    """Its pooling spans the whole image, so run it on tiles of the size that it was trained on."""

    def __init__(self, in_channels: int, out_channels: int, repeats: int = 1, shortcut: bool = True) -> None:
        super().__init__(in_channels, out_channels, repeats, shortcut)
        hidden = max(out_channels // 16, 8)
        self.channel_gate = ChannelGate(out_channels, hidden)
        self.spatial_gate = SpatialGate(out_channels, hidden)

    def forward(self, x: Tensor) -> Tensor:
        x = super().forward(x)
        x = x * (1 + self.channel_gate(x))
        return x * (1 + self.spatial_gate(x))
