"""The detector that joins backbone, neck and head."""

import torch
from mmdet.models.detectors import BaseDetector, SingleStageDetector
from mmdet.registry import MODELS
from torch import Tensor

from detection.models.blocks import set_activation


@MODELS.register_module()
class YOLOv5(SingleStageDetector):
    """A single-stage detector whose neck and head size themselves from the part before them.

    One line, the backbone's `scale`, then sets the whole model's size. After a backbone from
    elsewhere, the config gives the neck its `in_channels`.
    """

    def __init__(
        self,
        backbone: dict,
        neck: dict,
        bbox_head: dict,
        activation: str = "silu",
        test_cfg: dict | None = None,
        data_preprocessor: dict | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        BaseDetector.__init__(self, data_preprocessor, init_cfg)
        self.backbone = MODELS.build(backbone)
        self.neck = MODELS.build(neck, default_args=getattr(self.backbone, "neck_defaults", None))
        self.bbox_head = MODELS.build(
            bbox_head, default_args={"in_channels": self.neck.out_channels, "test_cfg": test_cfg}
        )
        self.test_cfg = test_cfg
        set_activation(self, activation)
        self.to(memory_format=torch.channels_last)  # the layout of oneDNN's and cuDNN's fastest kernels

    def extract_feat(self, batch_inputs: Tensor) -> tuple[Tensor, ...]:
        return self.neck(self.backbone(batch_inputs.contiguous(memory_format=torch.channels_last)))
