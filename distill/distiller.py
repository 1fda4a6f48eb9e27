"""One distiller for any pair of MMDetection detectors."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from mmengine.logging import MessageHub
from mmengine.model import BaseModel
from torch import Tensor, nn
from torch.nn import functional as F

from detection.datasets.samples import is_labelled
from detection.errors import DetectionError, check_keys
from detection.models.heads.yolov5 import YOLOv5Head
from detection.models.recorder import PROBE_SIDE_PX, RecordedFeatures, layer_list, observe, record
from distill.losses import attention_loss, feature_loss, masked_loss, output_loss
from distill.teacher import Teacher
from distill.term import Term


class Distiller(BaseModel):
    """Trains a student on its own loss, where an image has labels, and on its teacher's view of all.

    The maps of `student_layers` and `teacher_layers` (a layer may give several) are paired in order.
    `output`, `feature`, `attention` and `masked` each hold a `Term`'s settings.
    """

    def __init__(
        self,
        student: dict,
        teacher_config: str | None = None,
        teacher_checkpoint: str | None = None,
        student_layers: Sequence[str] = ("neck",),
        teacher_layers: Sequence[str] = ("neck",),
        detection_weight: float = 1.0,
        output: dict | None = None,
        feature: dict | None = None,
        attention: dict | None = None,
        masked: dict | None = None,
    ) -> None:
        if not teacher_config or not teacher_checkpoint:
            raise DetectionError("Set distiller.teacher_config and distiller.teacher_checkpoint.")
        check_keys("distiller.attention", attention or {}, ["weight"])
        detector = MODELS.build(student)
        super().__init__(detector.data_preprocessor)
        self.student = detector
        # Building these must not shift the random stream, or a distilled and an undistilled run with
        # one seed would start from different weights.
        with torch.random.fork_rng(devices=[]):
            self.teacher = Teacher(teacher_config, teacher_checkpoint, detector.data_preprocessor)
            self.detection_weight = detection_weight
            self.output, self.feature, self.attention, self.masked = (
                Term(**settings or {}) for settings in (output, feature, attention, masked)
            )
            self.uses_outputs = self.output.weight > 0
            uses_maps = self.feature.weight + self.attention.weight + self.masked.weight > 0
            self.student_layers, self.teacher_layers = (
                (student_layers, teacher_layers) if uses_maps else ((), ())
            )
            self.adapters = self._size_adapters()
        if (heads := self._anchored_heads()) and not heads[0].anchors_settled:
            heads[0].set_anchors(heads[1].anchors)

    def _size_adapters(self) -> nn.ModuleList:
        """Show both detectors a blank image, to learn their shapes and check that they can be paired."""
        blank = torch.zeros(1, 3, PROBE_SIDE_PX, PROBE_SIDE_PX)
        self.student.eval()
        with torch.no_grad():
            student = self._observe_student(blank)
        self.student.train()
        teacher = self.teacher.observe(blank, self.teacher_layers, self.uses_outputs)
        if len(student.features) != len(teacher.features):
            raise DetectionError(
                f"student_layers give {len(student.features)} maps and teacher_layers "
                f"{len(teacher.features)}: name layers that give equally many.\n"
                f"The student: {layer_list(self.student)}\nThe teacher: {layer_list(self.teacher.detector)}"
            )
        if self.student_layers and not student.features:
            raise DetectionError(f"The layers {self.student_layers} never run. {layer_list(self.student)}")
        if student.logits.shape != teacher.logits.shape:
            raise DetectionError(
                "The student's and the teacher's heads differ in classes, strides or anchors: "
                "make them alike, or set the output weight to 0."
            )
        pairs = zip(student.features, teacher.features, strict=True)
        return nn.ModuleList(nn.Conv2d(s.shape[1], t.shape[1], 1) for s, t in pairs)

    def _anchored_heads(self) -> list[YOLOv5Head]:
        """The student's and the teacher's head, if their logits are compared anchor by anchor."""
        heads = [d.bbox_head for d in (self.student, self.teacher.detector)] if self.uses_outputs else []
        return heads if all(isinstance(head, YOLOv5Head) for head in heads) else []

    def check_ready(self, classes: Sequence[str]) -> None:
        """Refuse logits that mean different things, once the student's starting weights are loaded."""
        if (heads := self._anchored_heads()) and not heads[0].anchors.cpu().allclose(heads[1].anchors.cpu()):
            raise DetectionError(
                "The student's anchors differ from the teacher's: train it with the teacher's anchors, "
                "or set the output weight to 0."
            )
        if self.uses_outputs and classes and self.teacher.classes not in ((), tuple(classes)):
            raise DetectionError(f"The teacher learned {self.teacher.classes}, but the data has {classes}.")

    def forward(self, inputs: Tensor, data_samples: Any = None, mode: str = "tensor") -> Any:
        return self.loss(inputs, data_samples) if mode == "loss" else self.student(inputs, data_samples, mode)

    def loss(self, inputs: Tensor, samples: Sequence[DetDataSample]) -> dict[str, Any]:
        labelled = [i for i, sample in enumerate(samples) if is_labelled(sample)]
        unlabelled = [i for i in range(len(samples)) if i not in labelled]
        inputs = inputs[labelled + unlabelled] if unlabelled else inputs
        count = len(inputs) - len(unlabelled)  # one joined sample may stand for all the images
        losses, parts = {}, []
        if labelled:
            with record(self.student, self.student_layers, self.uses_outputs) as recording:
                own = self.student(inputs[:count], [samples[i] for i in labelled], "loss")
            parts.append(recording)
            logged = self.parse_losses(own)[1]
            del logged["loss"]  # their sum
            losses = {name: x * self.detection_weight if "loss" in name else x for name, x in logged.items()}
        if unlabelled:
            parts.append(self._observe_student(inputs[count:]))
        teacher = self.teacher.observe(inputs, self.teacher_layers, self.uses_outputs)
        return losses | self._imitation_losses(RecordedFeatures.join(parts), teacher)

    def _observe_student(self, inputs: Tensor) -> RecordedFeatures:
        return observe(self.student, inputs, self.student_layers, self.uses_outputs)

    def _imitation_losses(self, student: RecordedFeatures, teacher: RecordedFeatures) -> dict[str, Tensor]:
        progress = _progress()
        losses = {}
        if self.uses_outputs:
            # The student's own confidence counts too, or nothing would correct its false alarms.
            weights = torch.maximum(teacher.confidence, student.confidence.detach())
            temperature = self.output.temperature_at(progress)
            losses["loss_output"] = self.output.weight * output_loss(
                student.logits, teacher.logits, weights, temperature
            )
        pairs = [
            (_resize(adapter(s), t).float(), t.float())
            for adapter, s, t in zip(self.adapters, student.features, teacher.features, strict=True)
        ]

        def add(name: str, term: Term, loss: Callable[..., Tensor], *temperature: float) -> None:
            if term.weight:
                losses[name] = term.weight * torch.stack([loss(s, t, *temperature) for s, t in pairs]).mean()

        add("loss_feature", self.feature, feature_loss, self.feature.temperature_at(progress))
        add("loss_attention", self.attention, attention_loss)
        add("loss_masked", self.masked, masked_loss, self.masked.temperature_at(progress))
        return losses


def _resize(x: Tensor, like: Tensor) -> Tensor:
    return x if x.shape == like.shape else F.interpolate(x, like.shape[2:], mode="bilinear")


def _progress() -> float:
    """The runner's own count, so that a resumed run needs no state here."""
    hub = MessageHub.get_current_instance()
    return hub.get_info("iter", 0) / max(hub.get_info("max_iters", 1) - 1, 1)
