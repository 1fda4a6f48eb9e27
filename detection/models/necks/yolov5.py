"""YOLOv5's neck: a path-aggregation pyramid."""

from collections.abc import Sequence

import torch
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from detection.models.layers.blocks import Conv, build_block, upsample


@MODELS.register_module()
class YOLOv5Neck(BaseModule):
    """Passes context from stride 32 to stride 8, then detail back. Level n has stride 2^n.

    `block` and `downsample` name registered blocks, as the backbone's do.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        out_channels: Sequence[int] | None = None,
        repeats: int = 1,
        block: str = "C3",
        downsample: str = "StridedConv",
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        in3, in4, in5 = in_channels
        out3, out4, out5 = self.out_channels = tuple(out_channels or in_channels)
        self.block, self.repeats = block, repeats
        self.reduce5 = Conv(in5, out4)
        self.top_down4 = self._node((out4, in4), in3, out4)
        self.reduce4 = Conv(out4, out3)
        self.out3 = self._node((out3, in3), out4, out3)
        self.down3 = build_block(downsample, out3, out3)
        self.out4 = self._node((out3, out3), out4, out4)
        self.down4 = build_block(downsample, out4, out4)
        self.out5 = self._node((out4, out4), out3, out5)

    def _node(self, joined: tuple[int, int], other: int, out_channels: int) -> nn.Module:
        """A block on two levels of `joined` channels. The level with `other` channels is not used here."""
        return build_block(self.block, sum(joined), out_channels, repeats=self.repeats, shortcut=False)

    def _join(self, node: nn.Module, *maps: Tensor) -> Tensor:
        return node(torch.cat(maps, 1))

    def forward(self, maps: Sequence[Tensor]) -> tuple[Tensor, ...]:
        c3, c4, c5 = maps
        m5 = self.reduce5(c5)
        m4 = self.reduce4(self._join(self.top_down4, upsample(m5), c4))
        p3 = self._join(self.out3, upsample(m4), c3)
        p4 = self._join(self.out4, self.down3(p3), m4)
        p5 = self._join(self.out5, self.down4(p4), m5)
        return p3, p4, p5
