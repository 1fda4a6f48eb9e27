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

from detection.datasets.base import gives_bgr
from detection.datasets.samples import padded_pixels
from detection.deploy.card import make_card
from detection.deploy.onnx_file import round_kernels, save, store_kernels_as_fp16, trace
from detection.deploy.probes import input_pairs
from detection.deploy.quantisation import quantise
from detection.engine.loading import (
    build_dataset,
    load_detector,
    padding_colour,
    scored_settings,
)
from detection.errors import DetectionError
from detection.models.layers.blocks import freeze_for_inference
from detection.models.normalisation import Normalisation
from detection.models.tta import check_mirrors, mean_logits
from detection.runtime import Predictor
from detection.runtime.card import METADATA_KEY

BOX_TOLERANCE_PX = 0.05
SCORE_TOLERANCE = 1e-3
CALIBRATION_PICTURES = 128


class Deployed(nn.Module):
    """uint8 pictures (N x H x W x 3) to decoded candidates, with folded norms and kernels rounded to fp16.

    It takes over the detector's layers, which cannot be trained afterwards. If its pictures are all
    grey, the first layer reads one channel, with the sum of its kernels for the three. It takes RGB, even if
    the detector learnt `from_bgr`.
    """

    def __init__(
        self, detector: Any, mirrors: Sequence[str] = (), is_grey: bool = False, from_bgr: bool = False
    ) -> None:
        super().__init__()
        check_mirrors(mirrors)
        self.mirrors = mirrors
        self.backbone, self.neck, self.head = detector.backbone, detector.neck, detector.bbox_head
        self.normalise = Normalisation(detector.data_preprocessor, reverse=from_bgr)
        freeze_for_inference(self)
        self.channels = slice(None)
        if is_grey and len(self.normalise.mean.unique()) == len(self.normalise.std.unique()) == 1:
            first = next(layer for layer in self.backbone.modules() if isinstance(layer, nn.Conv2d))
            first.weight = nn.Parameter(first.weight.sum(1, keepdim=True), requires_grad=False)
            self.channels = slice(1, 2)
        round_kernels(self)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.candidates(self.normalise(pictures.permute(0, 3, 1, 2).float()))

    def candidates(self, inputs: Tensor) -> Tensor:
        """From what the detector's data preprocessor gives."""
        x = inputs[:, self.channels]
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
    card = make_card(config, detector.bbox_head, trained_classes)
    pictures = _calibration_pictures(config, card.stride) if int8 else []
    is_grey, from_bgr = bool(card.framing and card.framing.levelled), gives_bgr(scored_settings(config))
    deployed = Deployed(detector, config.get("mirrors", ()), is_grey, from_bgr)
    pairs = input_pairs(scored_settings(config), card, detector.data_preprocessor, deployed.normalise)
    example = torch.zeros(2, 3 * card.stride, 5 * card.stride, 3, dtype=torch.uint8)
    model = trace(deployed, example, "candidates", {0: "batch", 1: "rows", 2: "columns"})
    metadata, differences = {METADATA_KEY: card.to_json()}, []

    def compare(draft: Path) -> None:
        differences.append(_compare(Predictor(draft, torch.get_num_threads()), deployed, pairs))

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
    step = -1 if gives_bgr(scored_settings(config)) else 1
    return [
        padded_pixels(dataset[int(index)]["inputs"], stride, fill)[None, ..., ::step].copy()
        for index in chosen
    ]


def _compare(
    predictor: Predictor, deployed: Deployed, pairs: Sequence[tuple[np.ndarray, Tensor]]
) -> tuple[float, float]:
    """Each pair is the same images as the model file is given them, and as torch is."""
    with torch.no_grad():
        differences = [
            np.abs(predictor.candidates(pixels) - deployed.candidates(inputs).numpy()).max((0, 1))
            for pixels, inputs in pairs
        ]
    worst = np.max(differences, 0)
    box_px, score = float(worst[:4].max()), float(worst[4:].max())
    if not (box_px <= BOX_TOLERANCE_PX and score <= SCORE_TOLERANCE):
        raise DetectionError(
            f"The exported model differs from torch's by {box_px:.3g} px and {score:.3g} in score, "
            "so it was not written. Did the training diverge, or does the test pipeline change the pixels?"
        )
    return box_px, score
