"""State dicts of the `yolov5` package (releases 6 and 7), renamed for the model here."""

import re
from collections.abc import Mapping
from typing import Any

from torch import Tensor

from detection.errors import DetectionError
from detection.models.normalisation import Normalisation

_LAYERS = {
    0: "backbone.stem",
    **{n + 1: f"backbone.stages.{n // 2}.{n % 2}" for n in range(8)},
    9: "backbone.pooling",
    10: "neck.reduce5",
    13: "neck.top_down4",
    14: "neck.reduce4",
    17: "neck.out3",
    18: "neck.down3",
    20: "neck.out4",
    21: "neck.down4",
    23: "neck.out5",
    24: "bbox_head",
}
_PARTS = [
    (r"^bbox_head\.m\.", "bbox_head.outputs."),
    (r"\.m\.(\d+)\.cv1\.", r".bottlenecks.\1.first."),
    (r"\.m\.(\d+)\.cv2\.", r".bottlenecks.\1.second."),
    (r"pooling\.cv2\.", "pooling.merge."),
    (r"\.cv1\.", ".entry."),
    (r"\.cv2\.", ".bypass."),
    (r"\.cv3\.", ".merge."),
]


def is_yolov5(state: Mapping[str, Tensor]) -> bool:
    return "model.0.conv.weight" in state


def from_yolov5(state: Mapping[str, Tensor], model: Any) -> dict[str, Tensor]:
    """Rename the tensors for `model`, and turn the anchors from cells into pixels."""
    scaling = Normalisation(model.data_preprocessor)
    if scaling.swaps_channels or (scaling.mean != 0).any() or (scaling.std != 255).any():
        raise DetectionError("yolov5 weights need a data_preprocessor with mean 0, std 255 and no RGB swap.")
    renamed = {_rename(name): tensor for name, tensor in state.items()}
    if (anchors := renamed.get("bbox_head.anchors")) is not None:
        strides = anchors.new_tensor(model.bbox_head.strides)
        renamed["bbox_head.anchors"] = anchors * strides[:, None, None]
    return renamed


def _rename(name: str) -> str:
    name = re.sub(r"^model\.(\d+)", lambda match: _LAYERS.get(int(match[1]), match[0]), name)
    for pattern, replacement in _PARTS:
        name = re.sub(pattern, replacement, name)
    return name
