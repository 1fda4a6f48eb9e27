"""The detector that joins backbone, neck and head."""

import torch
from mmdet.models.detectors import BaseDetector, SingleStageDetector
from mmdet.registry import MODELS
from torch import Tensor, nn

from detection.errors import DetectionError
from detection.models.layers.blocks import set_activation


@MODELS.register_module()
class YOLOv5(SingleStageDetector):
    """A single-stage detector whose neck and head size themselves from the part before them.

    One line, the backbone's `scale`, then sets the whole model's size. After a backbone from
    elsewhere, the config gives the neck its `in_channels`. The layers from the first through
    `frozen_through` do not learn, and their batch norms keep their statistics.
    """

    def __init__(
        self,
        backbone: dict,
        neck: dict,
        bbox_head: dict,
        activation: str = "silu",
        frozen_through: str | None = None,
        test_cfg: dict | None = None,
        data_preprocessor: dict | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        BaseDetector.__init__(self, data_preprocessor, init_cfg)
        self._frozen: list[nn.Module] = []
        self.backbone = MODELS.build(backbone)
        self.neck = MODELS.build(neck, default_args=getattr(self.backbone, "neck_defaults", None))
        self.bbox_head = MODELS.build(
            bbox_head, default_args={"in_channels": self.neck.out_channels, "test_cfg": test_cfg}
        )
        self.test_cfg = test_cfg
        set_activation(self, activation)
        self.to(memory_format=torch.channels_last)  # the layout of oneDNN's and cuDNN's fastest kernels
        self.freeze_through(frozen_through)

    def freeze_through(self, last: str | None) -> None:
        if last:
            layers = list(self.named_modules())
            inside = [n for n, (name, _) in enumerate(layers) if f"{name}.".startswith(f"{last}.")]
            if not inside:
                raise DetectionError(f"There is no layer '{last}' to freeze. One is 'backbone.stages.0'.")
            # A layer's parents come before it in the list, and also hold later layers.
            self._frozen = [m for name, m in layers[1 : inside[-1] + 1] if not last.startswith(f"{name}.")]
        for layer in self._frozen:
            layer.requires_grad_(False)
            layer.eval()

    def train(self, mode: bool = True) -> "YOLOv5":
        super().train(mode)
        for layer in self._frozen:
            layer.eval()
        return self

    def extract_feat(self, batch_inputs: Tensor) -> tuple[Tensor, ...]:
        return self.neck(self.backbone(batch_inputs.contiguous(memory_format=torch.channels_last)))
