"""The detector that joins backbone, neck and head."""

import inspect
from typing import Any

import numpy as np
import torch
from mmdet.models.detectors import BaseDetector, SingleStageDetector
from mmdet.registry import MODELS
from torch import Tensor, nn

from detection.errors import DetectionError
from detection.models.heads.yolov5 import YOLOv5Head
from detection.models.layers.blocks import set_activation
from detection.models.normalisation import Normalisation
from detection.models.recorder import PROBE_SIDE_PX
from detection.models.tiled import predict_tiled
from detection.runtime import Detections


@MODELS.register_module()
class YOLOv5(SingleStageDetector):
    """A single-stage detector whose neck and head size themselves from the part before them.

    One line, the backbone's `scale`, then sets the whole model's size. MMDetection's own backbones, necks
    and single-stage heads fit too. The layers from the first through
    `frozen_through` do not learn, and their batch norms keep their statistics.
    """

    def __init__(
        self,
        backbone: dict,
        neck: dict,
        bbox_head: dict,
        activation: str = "silu",
        frozen_through: str | None = None,
        train_cfg: dict | None = None,
        test_cfg: dict | None = None,
        data_preprocessor: dict | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        BaseDetector.__init__(self, data_preprocessor, init_cfg)
        self._frozen: list[nn.Module] = []
        self.backbone = MODELS.build(backbone)
        sizes = getattr(self.backbone, "neck_defaults", None) or {"in_channels": _channels(self.backbone)}
        self.neck = _build(neck, sizes)
        widths: Any = getattr(self.neck, "out_channels", None)
        if not isinstance(
            widths, tuple
        ):  # MMDetection's necks state one width, and not how many maps have it
            widths = _channels(nn.Sequential(self.backbone, self.neck))
        self.bbox_head = MODELS.build(
            bbox_head, default_args={"in_channels": widths, "train_cfg": train_cfg, "test_cfg": test_cfg}
        )
        self.train_cfg, self.test_cfg = train_cfg, test_cfg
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

    def predict(self, batch_inputs: Tensor, batch_data_samples: list, rescale: bool = True) -> list:
        """Images that `FrameImage` has framed are seen tile by tile, as the exported model will see them."""
        is_tiled = isinstance(self.bbox_head, YOLOv5Head) and all("tiling" in s for s in batch_data_samples)
        if not (is_tiled and rescale):
            return super().predict(batch_inputs, batch_data_samples, rescale)
        normalise = Normalisation(self.data_preprocessor)

        def predict_tiles(tiles: np.ndarray) -> list[Detections]:
            inputs = normalise(torch.from_numpy(tiles).to(batch_inputs).permute(0, 3, 1, 2))
            return self.bbox_head.detect(self.extract_feat(inputs), [tiles.shape[1:]] * len(tiles))

        images = normalise.undo(batch_inputs).round().clamp(0, 255).byte().permute(0, 2, 3, 1).cpu().numpy()
        predict_tiled(predict_tiles, list(images), batch_data_samples)
        return batch_data_samples


def _build(settings: dict, defaults: dict) -> Any:
    """With those of the defaults that the part takes."""
    kind = MODELS.get(settings["type"]) if isinstance(settings["type"], str) else settings["type"]
    taken = inspect.signature(kind).parameters if kind else {}
    is_open = any(parameter.kind is parameter.VAR_KEYWORD for parameter in taken.values())
    return MODELS.build(settings, default_args={k: v for k, v in defaults.items() if is_open or k in taken})


@torch.no_grad()
def _channels(network: nn.Module) -> list[int]:
    """The width of each map that it gives."""
    network.eval()
    widths = [x.shape[1] for x in network(torch.zeros(1, 3, PROBE_SIDE_PX, PROBE_SIDE_PX))]
    network.train()
    return widths
