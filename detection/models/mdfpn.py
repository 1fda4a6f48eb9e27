"""MDFPN: a pyramid in which every node sees every level."""

from collections.abc import Sequence

from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor
from torch.nn import functional as F

from detection.models.blocks import Conv, upsample
from detection.models.fusion import WeightedFusion


@MODELS.register_module()
class MDFPN(BaseModule):
    """The four nodes of `YOLOv5Neck`, each fed the latest map of all three levels.

    The added paths resize with no weights, so the neck grows only by its wider inputs.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        out_channels: Sequence[int] | None = None,
        repeats: int = 1,
        block: str = "C3",
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        in3, in4, in5 = in_channels
        out3, out4, out5 = self.out_channels = tuple(out_channels or in_channels)
        self.reduce5 = Conv(in5, out4)
        self.top_down4 = WeightedFusion((in3, in4, out4), out4, block, repeats)
        self.reduce4 = Conv(out4, out3)
        self.out3 = WeightedFusion((in3, out3, out4), out3, block, repeats)
        self.down3 = Conv(out3, out3, 3, 2)
        self.out4 = WeightedFusion((out3, out3, out4), out4, block, repeats)
        self.down4 = Conv(out4, out4, 3, 2)
        self.out5 = WeightedFusion((out3, out4, out4), out5, block, repeats)

    def forward(self, maps: Sequence[Tensor]) -> tuple[Tensor, ...]:
        c3, c4, c5 = maps
        m5 = self.reduce5(c5)
        m5_at_4 = upsample(m5)
        m4 = self.reduce4(self.top_down4(F.max_pool2d(c3, 2), c4, m5_at_4))
        p3 = self.out3(c3, upsample(m4), upsample(m5_at_4))
        p4 = self.out4(self.down3(p3), m4, m5_at_4)
        p5 = self.out5(F.max_pool2d(p3, 4), self.down4(p4), m5)
        return p3, p4, p5
