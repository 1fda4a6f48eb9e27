"""MDFPN: a pyramid in which every node sees every level."""

from collections.abc import Sequence

from mmdet.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from detection.models.layers.blocks import upsample
from detection.models.necks.fusion import WeightedFusion
from detection.models.necks.yolov5 import YOLOv5Neck


@MODELS.register_module()
class MDFPN(YOLOv5Neck):
    """The four nodes of `YOLOv5Neck`, each fed the latest map of all three levels.

    The added paths resize with no weights, so the neck grows only by its wider inputs.
    """

    def _node(self, joined: tuple[int, int], other: int, out_channels: int) -> nn.Module:
        return WeightedFusion((*joined, other), out_channels, self.block, self.repeats)

    def forward(self, maps: Sequence[Tensor]) -> tuple[Tensor, ...]:
        c3, c4, c5 = maps
        m5 = self.reduce5(c5)
        m5_at_4 = upsample(m5)
        m4 = self.reduce4(self.top_down4(m5_at_4, c4, F.max_pool2d(c3, 2)))
        p3 = self.out3(upsample(m4), c3, upsample(m5_at_4))
        p4 = self.out4(self.down3(p3), m4, m5_at_4)
        p5 = self.out5(self.down4(p4), m5, F.max_pool2d(p3, 4))
        return p3, p4, p5
