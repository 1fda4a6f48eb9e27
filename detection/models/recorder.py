"""Reading a detector's inner values with hooks, so that it needs no edits."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from detection.errors import DetectionError
from detection.models.heads.yolov5 import YOLOv5Head

#: Of the blank image that shows a network's shapes.
PROBE_SIDE_PX = 128


@dataclass
class RecordedFeatures:
    """A pass's feature maps, its head's logits (N x candidates x logits) and each candidate's confidence."""

    features: list[Tensor] = field(default_factory=list)
    logits: Tensor = field(default_factory=lambda: torch.zeros(0))
    confidence: Tensor = field(default_factory=lambda: torch.zeros(0))

    @staticmethod
    def join(parts: Sequence["RecordedFeatures"]) -> "RecordedFeatures":
        """One batch from its consecutive parts."""
        if len(parts) == 1:
            return parts[0]
        return RecordedFeatures(
            [torch.cat(maps) for maps in zip(*(part.features for part in parts), strict=True)],
            torch.cat([part.logits for part in parts]),
            torch.cat([part.confidence for part in parts]),
        )


@contextmanager
def record(detector: nn.Module, layers: Sequence[str], outputs: bool) -> Iterator[RecordedFeatures]:
    """Record the named layers during one pass, in the order named, and the head too if `outputs`."""
    recording = RecordedFeatures()
    maps: dict[nn.Module, list[Tensor]] = {_find(detector, name): [] for name in layers}

    def keep_maps(layer: nn.Module, inputs: Any, output: Any) -> None:
        maps[layer].extend([output] if isinstance(output, Tensor) else output)

    def keep_outputs(head: nn.Module, inputs: Any, output: Any) -> None:
        recording.logits, recording.confidence = _candidates(head, output)

    with ExitStack() as hooks:
        for layer in maps:
            hooks.enter_context(layer.register_forward_hook(keep_maps))
        if outputs and not hasattr(detector, "bbox_head"):
            raise DetectionError(
                f"{type(detector).__name__} has two stages: set distiller.output.weight to 0."
            )
        if outputs:
            hooks.enter_context(_find(detector, "bbox_head").register_forward_hook(keep_outputs))
        yield recording
    recording.features = [x for found in maps.values() for x in found]


def observe(detector: Any, inputs: Tensor, layers: Sequence[str], outputs: bool) -> RecordedFeatures:
    """Record a pass that computes no loss."""
    with record(detector, layers, outputs) as recording:
        maps = detector.extract_feat(inputs)
        if outputs:
            detector.bbox_head(maps)  # the detector's own tensor mode would bypass the head's hooks
    return recording


def _find(detector: nn.Module, name: str) -> nn.Module:
    try:
        return detector.get_submodule(name)
    except AttributeError as error:
        raise DetectionError(
            f"{type(detector).__name__} has no layer '{name}'. {layer_list(detector)}"
        ) from error


@torch.no_grad()
def layer_list(detector: Any) -> str:
    """For an error: the upper layers that give feature maps, with each map's channels and stride."""
    found: dict[str, str] = {}

    def note(name: str, layer: nn.Module, inputs: Any, output: Any) -> None:
        maps = [output] if isinstance(output, Tensor) else output
        found[name] = ", ".join(f"{x.shape[1]}/{PROBE_SIDE_PX // x.shape[2]}" for x in maps)

    was_training = detector.training
    with ExitStack() as hooks:
        for name, layer in detector.named_modules():
            if re.fullmatch(
                r"(backbone|neck)(\.\w+)?|backbone\.stages\.\d+|neck\.\w+_convs\.\d+", name
            ) and list(layer.children()):
                hooks.enter_context(layer.register_forward_hook(partial(note, name)))
        detector.eval().extract_feat(
            next(detector.parameters()).new_zeros(1, 3, PROBE_SIDE_PX, PROBE_SIDE_PX)
        )
    detector.train(was_training)
    return (
        "Its layers (channels/stride) are "
        + "; ".join(f"{name} ({maps})" for name, maps in found.items())
        + "."
    )


def _candidates(head: Any, output: Any) -> tuple[Tensor, Tensor]:
    """All of a YOLOv5 head's logits with its objectness, or a stock head's class logits with the best."""
    if isinstance(head, YOLOv5Head):
        logits = head.flatten(output)
        return logits, logits[..., 4].sigmoid()
    classes = getattr(head, "cls_out_channels", None)
    if classes != head.num_classes:  # a softmax head has one more, for the background
        raise DetectionError(f"{type(head).__name__} has no sigmoid class maps: set the output weight to 0.")
    logits = torch.cat([x.permute(0, 2, 3, 1).reshape(len(x), -1, classes) for x in output[0]], 1).float()
    return logits, logits.amax(-1).sigmoid()
