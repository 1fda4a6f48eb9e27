"""BiFPN-concat: YOLOv5's neck with learned weights on what it joins."""

from mmdet.registry import MODELS
from torch import Tensor, nn

from detection.models.necks.fusion import WeightedFusion
from detection.models.necks.yolov5 import YOLOv5Neck


@MODELS.register_module()
class BiFPNConcat(YOLOv5Neck):
    def _node(self, joined: tuple[int, int], other: int, out_channels: int) -> nn.Module:
        return WeightedFusion(joined, out_channels, self.block, self.repeats)

    def _join(self, node: nn.Module, *maps: Tensor) -> Tensor:
        return node(*maps)
