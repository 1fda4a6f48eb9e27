"""A trained detector as one self-contained ONNX file."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.config import Config
from torch import Tensor, nn

from detection.errors import DetectionError
from detection.models.blocks import freeze_for_inference
from detection.models.head import YOLOv5Head
from detection.models.normalisation import Normalisation
from detection.onnx_file import round_kernels, write_onnx
from detection.runtime import ModelCard, Predictor
from detection.runtime.card import METADATA_KEY
from detection.training.loading import load_detector

BOX_TOLERANCE_PX = 0.05
SCORE_TOLERANCE = 1e-3


class Deployed(nn.Module):
    """uint8 pictures (N x H x W x 3) to decoded candidates, with folded norms and kernels rounded to fp16.

    It takes over the detector's layers, which cannot be trained afterwards.
    """

    def __init__(self, detector: Any) -> None:
        super().__init__()
        self.backbone, self.neck, self.head = detector.backbone, detector.neck, detector.bbox_head
        self.normalise = Normalisation(detector.data_preprocessor)
        freeze_for_inference(self)
        round_kernels(self)

    def forward(self, pictures: Tensor) -> Tensor:
        x = self.normalise(pictures.permute(0, 3, 1, 2).float())
        return self.head.decode(self.head(self.neck(self.backbone(x))))


def export_onnx(config: Config, checkpoint: Path, out: Path) -> tuple[float, float]:
    """Write the model file, once it has agreed with torch. Returns the largest box and score differences."""
    if out.suffix != ".onnx":
        raise DetectionError(f"{out}: the model file's name must end in .onnx.")
    detector, trained_classes = load_detector(config, checkpoint)
    card = _make_card(config, detector.bbox_head, trained_classes)
    deployed = Deployed(detector)
    # The tracer takes any size of 1 for a constant, so even the coarsest map has more cells than that.
    example = torch.zeros(2, 3 * card.stride, 5 * card.stride, 3, dtype=torch.uint8)
    batch, rows, columns = torch.export.dims("batch", "rows", "columns", min=2)
    differences = []
    write_onnx(
        deployed,
        example,
        out,
        output_name="candidates",
        dynamic_shapes=({0: batch, 1: card.stride * rows, 2: card.stride * columns},),
        metadata={METADATA_KEY: card.to_json()},
        check=lambda draft: differences.append(_compare(Predictor(draft, torch.get_num_threads()), deployed)),
    )
    return differences[0]


def _make_card(config: Config, head: nn.Module, trained_classes: tuple[str, ...]) -> ModelCard:
    if not isinstance(head, YOLOv5Head):
        raise DetectionError(f"Only detectors with a YOLOv5Head can be exported, not {type(head).__name__}.")
    try:
        fields = {"classes": trained_classes, **config.to_dict().get("model_card", {})}
        card = ModelCard(**fields, suppression=head.suppression, stride=max(head.strides))
        card.to_json()
    except TypeError as error:
        raise DetectionError(f"The config's model_card is incomplete or wrong: {error}") from error
    if len(card.classes) != head.num_classes:
        raise DetectionError(
            f"model_card names {len(card.classes)} classes; the model has {head.num_classes}."
        )
    if trained_classes and tuple(card.classes) != trained_classes:
        raise DetectionError(f"model_card names {card.classes}, but the weights learned {trained_classes}.")
    return card


def _compare(predictor: Predictor, deployed: Deployed) -> tuple[float, float]:
    """Run both on the trained size and on another, neither of them the traced one's batch."""
    stride, rng = predictor.card.stride, np.random.default_rng(0)
    differences = []
    for shape in ((1, *predictor.card.tile_size, 3), (3, stride, 2 * stride, 3)):
        pictures = rng.integers(0, 256, shape, dtype=np.uint8)
        with torch.no_grad():
            expected = deployed(torch.from_numpy(pictures)).numpy()
        differences.append(np.abs(predictor.candidates(pictures) - expected).max((0, 1)))
    worst = np.max(differences, 0)
    box_px, score = float(worst[:4].max()), float(worst[4:].max())
    if not (box_px <= BOX_TOLERANCE_PX and score <= SCORE_TOLERANCE):
        raise DetectionError(
            f"The exported model differs from torch's by {box_px:.3g} px and {score:.3g} in score, "
            "so it was not written. Did the training diverge?"
        )
    return box_px, score
