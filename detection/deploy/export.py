"""A trained detector as one self-contained ONNX file."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from mmengine.config import Config
from mmengine.runner import set_random_seed
from torch import Tensor, nn

from detection.datasets.samples import padded_pixels
from detection.deploy.onnx_file import round_kernels, save, store_kernels_as_fp16, trace
from detection.deploy.quantisation import quantise
from detection.engine.loading import (
    build_dataset,
    dataset_settings,
    image_datasets,
    load_detector,
    padding_colour,
)
from detection.errors import DetectionError
from detection.models.heads.yolov5 import YOLOv5Head
from detection.models.layers.blocks import freeze_for_inference
from detection.models.normalisation import Normalisation
from detection.models.tta import check_mirrors, mean_logits
from detection.runtime import ModelCard, Predictor
from detection.runtime.card import METADATA_KEY
from detection.runtime.framing import Framing

BOX_TOLERANCE_PX = 0.05
SCORE_TOLERANCE = 1e-3
CALIBRATION_PICTURES = 128


class Deployed(nn.Module):
    """uint8 pictures (N x H x W x 3) to decoded candidates, with folded norms and kernels rounded to fp16.

    It takes over the detector's layers, which cannot be trained afterwards. If its pictures are all
    grey, the first layer reads one channel, with the sum of its kernels for the three.
    """

    def __init__(self, detector: Any, mirrors: Sequence[str] = (), is_grey: bool = False) -> None:
        super().__init__()
        check_mirrors(mirrors)
        self.mirrors = mirrors
        self.backbone, self.neck, self.head = detector.backbone, detector.neck, detector.bbox_head
        self.normalise = Normalisation(detector.data_preprocessor)
        freeze_for_inference(self)
        self.channels = slice(None)
        if is_grey and len(self.normalise.mean.unique()) == len(self.normalise.std.unique()) == 1:
            first = next(layer for layer in self.backbone.modules() if isinstance(layer, nn.Conv2d))
            first.weight = nn.Parameter(first.weight.sum(1, keepdim=True), requires_grad=False)
            self.channels = slice(1, 2)
        round_kernels(self)

    def forward(self, pictures: Tensor) -> Tensor:
        x = self.normalise(pictures.permute(0, 3, 1, 2).float())[:, self.channels]
        return self.head.decode(mean_logits(self._logits, x, self.mirrors, 5 + self.head.num_classes))

    def _logits(self, x: Tensor) -> tuple[Tensor, ...]:
        return self.head(self.neck(self.backbone(x)))


def export_onnx(config: Config, checkpoint: Path, out: Path, int8: bool = False) -> tuple[float, float]:
    """Write the model file, once it has agreed with torch. Returns the largest box and score differences.

    With `int8`, it is the float network that is compared, before it is quantised on the training data.
    """
    if out.suffix != ".onnx":
        raise DetectionError(f"{out}: the model file's name must end in .onnx.")
    detector, trained_classes = load_detector(config, checkpoint)
    card = _make_card(config, detector.bbox_head, trained_classes)
    pictures = _calibration_pictures(config, card.stride) if int8 else []
    deployed = Deployed(detector, config.get("mirrors", ()), bool(card.framing and card.framing.levelled))
    example = torch.zeros(2, 3 * card.stride, 5 * card.stride, 3, dtype=torch.uint8)
    model = trace(deployed, example, "candidates", {0: "batch", 1: "rows", 2: "columns"})
    metadata, differences = {METADATA_KEY: card.to_json()}, []

    def compare(draft: Path) -> None:
        differences.append(_compare(Predictor(draft, torch.get_num_threads()), deployed))

    if int8:
        with tempfile.TemporaryDirectory() as folder:
            save(model, Path(folder, out.name), metadata, compare)
        model = quantise(model, pictures)
    store_kernels_as_fp16(model)
    save(
        model, out, metadata, (lambda draft: Predictor(draft, 1).candidates(pictures[0])) if int8 else compare
    )
    return differences[0]


def set_threshold(path: Path, score_threshold: float) -> None:
    """Change an exported model's default threshold, and nothing else."""
    card = replace(Predictor(path, 1).card, score_threshold=score_threshold)
    save(onnx.load(path), path, {METADATA_KEY: card.to_json()}, lambda draft: Predictor(draft, 1))


def _calibration_pictures(config: Config, stride: int) -> list[np.ndarray]:
    set_random_seed(0)
    dataset, fill = build_dataset(config, "train"), padding_colour(config)
    chosen = np.random.default_rng(0).permutation(len(dataset))[:CALIBRATION_PICTURES]
    return [padded_pixels(dataset[int(index)]["inputs"], stride, fill)[None] for index in chosen]


def _validated_framing(config: Config) -> dict[str, Any]:
    """The card's `tile_size` and `framing`, if the config validates on picture files as they are."""
    ways = {
        (tuple(dataset["tile_size"]), Framing(**dataset.get("framing") or {}))
        for dataset in image_datasets(dataset_settings(config, "val") or dataset_settings(config, "test"))
    }
    if len(ways) > 1:
        raise DetectionError("The validation data sets differ in tile_size or framing, and a model has one.")
    return dict(zip(("tile_size", "framing"), ways.pop(), strict=True)) if ways else {}


def _make_card(config: Config, head: nn.Module, trained_classes: tuple[str, ...]) -> ModelCard:
    if not isinstance(head, YOLOv5Head):
        raise DetectionError(f"Only detectors with a YOLOv5Head can be exported, not {type(head).__name__}.")
    try:
        validated = _validated_framing(config)
        fields = {"classes": trained_classes, **validated, **config.to_dict().get("model_card", {})}
        fields["tile_size"] = tuple(fields.get("tile_size", ()))
        if isinstance(fields.get("framing"), dict):
            fields["framing"] = Framing(**fields["framing"])
        card = ModelCard(**fields, suppression=head.suppression, stride=max(head.strides))
        card.to_json()
    except TypeError as error:
        raise DetectionError(f"The config's model_card is incomplete or wrong: {error}") from error
    for name, value in validated.items():
        if fields[name] != value:
            raise DetectionError(f"model_card's {name} is {fields[name]}, but validation's is {value}.")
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
