"""The frozen teacher."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from detection.engine.loading import load_config, load_detector
from detection.models.layers.blocks import freeze_for_inference
from detection.models.normalisation import Normalisation
from detection.models.recorder import RecordedFeatures, observe


class Teacher:
    """A trained detector that looks at the student's images, with its own normalisation.

    It is deliberately no `nn.Module`, which keeps it out of the optimiser, the checkpoints and `train()`.
    """

    def __init__(self, config: str, checkpoint: str, student_preprocessor: nn.Module) -> None:
        self.detector, self.classes = load_detector(load_config(config), checkpoint)
        freeze_for_inference(self.detector)
        self._own = Normalisation(self.detector.data_preprocessor)
        self._students = Normalisation(student_preprocessor)
        self._device = torch.device("cpu")

    def __deepcopy__(self, memo: dict) -> "Teacher":
        return self  # the moving average copies the distiller, and needs no second teacher

    @torch.no_grad()
    def observe(self, student_inputs: Tensor, layers: Sequence[str], outputs: bool) -> RecordedFeatures:
        if student_inputs.device != self._device:
            self._device = student_inputs.device
            for module in (self.detector, self._own, self._students):
                module.to(self._device)
        return observe(self.detector, self._own(self._students.undo(student_inputs)), layers, outputs)
