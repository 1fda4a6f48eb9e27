"""YOLOv5's backbone, as in its releases 6 and 7."""

import math
from collections.abc import Sequence

from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from detection.errors import DetectionError
from detection.models.layers.blocks import Conv, build_block

# Factors on the number of bottlenecks and on the number of channels.
SCALES = {"n": (0.33, 0.25), "s": (0.33, 0.5), "m": (0.67, 0.75), "l": (1.0, 1.0), "x": (1.33, 1.25)}


@MODELS.register_module()
class YOLOv5Backbone(BaseModule):
    """Gives feature maps at strides 8, 16 and 32.

    `scale` is a letter or a pair (depth factor, width factor). `channels` are the widths of the stem
    and the four stages before scaling. `block`, `downsample` and `pooling` name registered blocks.
    """

    def __init__(
        self,
        scale: str | Sequence[float] = "s",
        channels: Sequence[int] = (64, 128, 256, 512, 1024),
        block: str = "C3",
        pooling: str | dict = "SPPF",
        downsample: str = "StridedConv",
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        if isinstance(scale, str) and scale not in SCALES:
            raise DetectionError(f"Scale '{scale}' is unknown: use {', '.join(SCALES)} or (depth, width).")
        depth, width = SCALES[scale] if isinstance(scale, str) else scale
        widths = [math.ceil(c * width / 8) * 8 for c in channels]
        repeats = [max(round(n * depth), 1) for n in (3, 6, 9, 3)]
        self.stem = Conv(3, widths[0], 6, 2)
        self.stages = nn.ModuleList(
            nn.Sequential(build_block(downsample, narrow, wide), build_block(block, wide, wide, repeats=n))
            for narrow, wide, n in zip(widths[:-1], widths[1:], repeats, strict=True)
        )
        self.pooling = build_block(pooling, widths[-1], widths[-1])
        self.neck_defaults = {"in_channels": widths[2:], "repeats": repeats[0]}

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        maps = [self.stem(x)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[2], maps[3], self.pooling(maps[4])
