"""YOLOv5's anchor-based head."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from mmengine.model import BaseModule
from mmengine.structures import InstanceData
from torch import Tensor, nn

from detection.datasets.collate import joined_truths
from detection.datasets.samples import is_labelled
from detection.errors import DetectionError, check_keys
from detection.models.heads.postprocessing import DEFAULT_SCORE_THR, suppression_of
from detection.models.heads.priors import assign, decode_boxes, make_priors
from detection.models.tiled import as_instances
from detection.runtime.overlap import size
from detection.runtime.suppression import Detections


@MODELS.register_module()
class YOLOv5Head(BaseModule):
    """One 1 x 1 convolution a level gives each anchor a box, an objectness and class logits.

    `anchors` is levels x anchors x (width, height) in pixels. With none given, they are placeholders
    until `FitAnchorsHook` fits them or weights are loaded.
    """

    anchors: Tensor

    def __init__(
        self,
        num_classes: int,
        in_channels: Sequence[int],
        strides: Sequence[int] = (8, 16, 32),
        anchors: Sequence[Sequence[Sequence[float]]] | None = None,
        loss: dict | None = None,
        train_cfg: dict | None = None,
        test_cfg: dict | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        check_keys("model.train_cfg", train_cfg or {}, ["max_anchor_ratio"])
        self.max_anchor_ratio = (train_cfg or {}).get("max_anchor_ratio", 4.0)
        self.num_classes, self.strides = num_classes, tuple(strides)
        if len(in_channels) != len(strides):
            raise DetectionError(
                f"The neck gives {len(in_channels)} maps, but bbox_head.strides is {self.strides}."
            )
        self.anchors_settled = anchors is not None
        anchors = anchors or [[(2 * s, 4 * s), (3 * s, 3 * s), (4 * s, 2 * s)] for s in strides]
        self.register_buffer("anchors", torch.tensor(anchors, dtype=torch.float32))
        self.outputs = nn.ModuleList(self._output_layer(channels) for channels in in_channels)
        self.criterion = MODELS.build(loss or {}, default_args={"type": "YOLOv5Loss"})
        self.score_threshold = (test_cfg or {}).get("score_thr", DEFAULT_SCORE_THR)
        self.suppression = suppression_of(test_cfg or {})

    def _output_layer(self, channels: int) -> nn.Conv2d:
        per_cell = self.anchors.shape[1]
        layer = nn.Conv2d(channels, per_cell * (5 + self.num_classes), 1)
        # Start from the base rates, or the first steps are spent on learning that objects are rare.
        bias = [0.0] * 4 + [math.log(0.005)] + [-math.log(self.num_classes)] * self.num_classes
        layer.bias = nn.Parameter(torch.tensor(bias * per_cell))
        return layer

    def set_anchors(self, anchors: Tensor) -> None:
        self.anchors.copy_(anchors.reshape_as(self.anchors))
        self.anchors_settled = True

    def _load_from_state_dict(self, state_dict: dict, prefix: str, *args: Any) -> None:
        # Trained box weights mean something only with the anchors that they were trained on.
        self.anchors_settled |= f"{prefix}anchors" in state_dict
        super()._load_from_state_dict(state_dict, prefix, *args)

    def forward(self, maps: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Each level's logits, N x (anchors * (5 + classes)) x rows x columns."""
        return tuple(layer(x) for layer, x in zip(self.outputs, maps, strict=True))

    def flatten(self, levels: Sequence[Tensor]) -> Tensor:
        """N x candidates x (5 + classes) logits, in full precision."""
        fields = 5 + self.num_classes
        return torch.cat([x.permute(0, 2, 3, 1).reshape(x.shape[0], -1, fields) for x in levels], 1).float()

    def decode(self, levels: Sequence[Tensor]) -> Tensor:
        """N x candidates x (x0, y0, x1, y1, objectness, class probabilities)."""
        priors = make_priors([x.shape[2:] for x in levels], self.strides, self.anchors)
        activations = self.flatten(levels).sigmoid()
        return torch.cat([decode_boxes(activations[..., :4], priors), activations[..., 4:]], -1)

    def loss(self, maps: Sequence[Tensor], samples: Sequence[DetDataSample]) -> dict[str, Tensor]:
        levels = self(maps)
        shapes = [x.shape[2:] for x in levels]
        image, boxes, labels = self._targets(samples)
        anchors = self.anchors.cpu()  # on a GPU, each of these many small steps would wait for it
        box, candidate = assign(boxes, shapes, self.strides, anchors, self.max_anchor_ratio)
        priors = make_priors(shapes, self.strides, anchors)
        priors, image, candidate, boxes, labels = (
            x.to(self.anchors.device) for x in (priors, image[box], candidate, boxes[box], labels[box])
        )
        return self.criterion(self.flatten(levels), priors, (image, candidate), boxes, labels)

    def _targets(self, samples: Sequence[DetDataSample]) -> tuple[Tensor, Tensor, Tensor]:
        """The batch's boxes and labels, and the image that each is in, on the CPU."""
        if not all(map(is_labelled, samples)):
            raise DetectionError("A training image has no gt_instances.bboxes: only a distiller can use it.")
        truths = joined_truths(samples).cpu()
        image, boxes, labels = truths.image_index, truths.bboxes, truths.labels
        if len(unknown := labels[(labels < 0) | (labels >= self.num_classes)]):
            raise DetectionError(f"The data has label {unknown[0]}, but num_classes is {self.num_classes}.")
        has_area = (size(boxes) > 0).all(1)  # a tile's edge can cut a box down to nothing
        return image[has_area], boxes[has_area], labels[has_area]

    def predict(
        self, maps: Sequence[Tensor], samples: Sequence[DetDataSample], rescale: bool = True
    ) -> list[InstanceData]:
        results = []
        for found, sample in zip(self.detect(maps, [s.img_shape for s in samples]), samples, strict=True):
            zoom = sample.get("scale_factor", (1, 1)) if rescale else (1, 1)
            results.append(as_instances(replace(found, boxes=found.boxes / np.tile(zoom, 2))))
        return [instances.to(self.anchors.device) for instances in results]

    def detect(self, maps: Sequence[Tensor], shapes: Sequence[Any]) -> list[Detections]:
        """The boxes of each image, within its shape (height, width)."""
        pairs = zip(self.decode(self(maps)).detach().cpu().numpy(), shapes, strict=True)
        return [self.suppression.select(own, shape[:2], self.score_threshold) for own, shape in pairs]
