"""YOLOv5's training loss, for all levels and images at once."""

import math
from collections.abc import Callable, Sequence

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from detection.errors import DetectionError
from detection.models.heads.priors import decode_boxes
from detection.runtime.overlap import EPS, diou, eiou, giou, iou, size


def ciou(a: Tensor, b: Tensor) -> Tensor:
    """DIoU less a penalty on the difference in aspect ratio."""
    angle_a, angle_b = (torch.atan2(*(size(boxes) + EPS).unbind(-1)) for boxes in (a, b))
    aspect = (2 / math.pi * (angle_a - angle_b)) ** 2
    with torch.no_grad():
        trade_off = aspect / (1 - iou(a, b, torch) + aspect + EPS)
    return diou(a, b, torch) - trade_off * aspect


OVERLAPS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "ciou": ciou,
    "eiou": lambda a, b: eiou(a, b, torch),
    "giou": lambda a, b: giou(a, b, torch),
}


@MODELS.register_module()
class YOLOv5Loss(nn.Module):
    """Box, objectness and class terms, each summed and divided by the number of assigned candidates.

    Sums keep the gains valid for any tile size and number of classes. An assigned candidate's
    objectness is taught its box's IoU; `positive_weight` scales that term against the background's.
    """

    def __init__(
        self,
        overlap: str = "ciou",
        box_gain: float = 5.0,
        objectness_gain: float = 1.0,
        class_gain: float = 1.0,
        positive_weight: float = 1.0,
        class_weights: Sequence[float] | None = None,
    ) -> None:
        super().__init__()
        if overlap not in OVERLAPS:
            raise DetectionError(f"Box loss '{overlap}' is unknown: use one of {', '.join(OVERLAPS)}.")
        self.overlap = overlap
        self.box_gain, self.objectness_gain, self.class_gain = box_gain, objectness_gain, class_gain
        self.positive_weight = positive_weight
        self.class_weights = class_weights

    def forward(
        self, logits: Tensor, priors: Tensor, assigned: tuple[Tensor, Tensor], boxes: Tensor, labels: Tensor
    ) -> dict[str, Tensor]:
        """`assigned` indexes `logits` by image and candidate; `boxes` and `labels` are their targets."""
        image, candidate = assigned
        # The floor keeps a batch with few or no boxes from giving its background a huge gradient.
        count = max(len(candidate), 3 * len(logits))
        positives = logits[image, candidate]
        predicted = decode_boxes(positives[:, :4].sigmoid(), priors[candidate])
        box_loss = (1 - OVERLAPS[self.overlap](predicted, boxes)).sum()

        objectness = logits[..., 4].flatten()
        quality = torch.zeros_like(objectness).scatter_reduce_(
            0, image * logits.shape[1] + candidate, iou(predicted.detach(), boxes, torch), "amax"
        )
        objectness_loss = F.binary_cross_entropy_with_logits(
            objectness, quality, pos_weight=quality.new_full((), self.positive_weight), reduction="sum"
        )

        classes = positives[:, 5:]
        class_loss = F.binary_cross_entropy_with_logits(
            classes,
            F.one_hot(labels, classes.shape[1]).float(),
            weight=None
            if self.class_weights is None
            else classes.new_tensor(self.class_weights)[labels, None],
            reduction="sum",
        )
        return {
            "loss_box": box_loss * (self.box_gain / count),
            "loss_objectness": objectness_loss * (self.objectness_gain / count),
            "loss_class": class_loss * (self.class_gain / count),
        }
