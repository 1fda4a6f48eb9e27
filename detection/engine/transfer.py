"""Starting a run from weights that learnt other classes."""

from collections.abc import Sequence
from typing import Any

import torch
from mmdet.models.detectors import BaseDetector
from mmengine.hooks import Hook
from mmengine.model import BaseModule, is_model_wrapper
from mmengine.runner import Runner
from torch import Tensor

from detection.compat import read_checkpoint
from detection.errors import DetectionError
from detection.models.heads.yolov5 import YOLOv5Head


def prepare_start(runner: Runner, path: str, resume: bool) -> None:
    """Check the weights that the runner is about to load, and have them fitted to its model."""
    _, detector = _detector(runner)
    saved = read_checkpoint(path)["state_dict"].keys()
    # Transfer may leave some tensors unloaded, but MMEngine only warns even if that is all of them.
    if not saved & detector.state_dict().keys():
        raise DetectionError(
            f"{path} has no tensor of this model. Convert yolov5 weights with `gpr export` first."
        )
    backbone = getattr(detector, "backbone", None)
    if isinstance(backbone, BaseModule) and saved >= backbone.state_dict(prefix="backbone.").keys():
        backbone.is_init = True  # its own pretrained weights would be fetched only to be overwritten
    if not resume:
        runner.register_hook(_TransferHook(), "HIGHEST")


def _detector(runner: Runner) -> tuple[str, Any]:
    """The detector being trained, and the prefix of its tensors' names if something wraps it."""
    model: Any = runner.model.module if is_model_wrapper(runner.model) else runner.model
    inside = ((f"{name}.".lstrip("."), m) for name, m in model.named_modules() if isinstance(m, BaseDetector))
    return next(inside, ("", model))


class _TransferHook(Hook):
    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        prefix, detector = _detector(runner)
        everything = checkpoint["state_dict"]
        state = {k.removeprefix(prefix): everything.pop(k) for k in list(everything) if k.startswith(prefix)}
        if hasattr(detector, "convert_weights"):
            state = detector.convert_weights(state)
        if isinstance(head := getattr(detector, "bbox_head", None), YOLOv5Head):
            old = tuple(checkpoint.get("meta", {}).get("dataset_meta", {}).get("classes", ()))
            new = tuple(getattr(runner.train_dataloader.dataset, "metainfo", {}).get("classes", ()))
            if new and len(new) != head.num_classes:
                raise DetectionError(
                    f"The data has the classes {new}, but num_classes is {head.num_classes}."
                )
            if note := transfer_head(state, head, old, new):
                runner.logger.info(note)
        everything.update({prefix + name: tensor for name, tensor in state.items()})


@torch.no_grad()
def transfer_head(state: dict[str, Tensor], head: YOLOv5Head, old: Sequence[str], new: Sequence[str]) -> str:
    """Fit the head's tensors in `state` from the `old` classes to the `new`, and say what was done.

    A class keeps its rows by name. The box and objectness rows go with the anchors: they stay if every
    class is known, and otherwise start afresh, so that the anchors can be fitted to the new objects.
    """
    fresh = head.state_dict(prefix="bbox_head.")
    if all(name in state and state[name].shape == t.shape for name, t in fresh.items()) and (
        old == new or not old or not new
    ):
        return ""
    known = [name for name in new if name in old]
    pairs = [(5 + new.index(name), 5 + old.index(name)) for name in known]
    per_cell, anchors = head.anchors.shape[1], state.get("bbox_head.anchors", torch.zeros(0))
    fields = [name for name in fresh if name != "bbox_head.anchors"]
    rows = per_cell * (5 + len(old))
    if anchors.shape != head.anchors.shape or any(
        name not in state or state[name].shape != (rows, *fresh[name].shape[1:]) for name in fields
    ):
        known, pairs = [], []
    keeps_boxes = bool(known) and len(known) == len(new)
    if keeps_boxes:
        pairs += [(row, row) for row in range(5)]
    else:
        state.pop("bbox_head.anchors", None)
    for name in fields:
        tensor = fresh[name].cpu().clone()
        for to, source in pairs:
            tensor[to :: 5 + len(new)] = state[name][source :: 5 + len(old)]
        state[name] = tensor
    boxes = "keep their anchors and boxes" if keeps_boxes else "start afresh with new anchors"
    return f"The weights learnt other classes. The output layers {boxes}, and keep the classes {known}."
