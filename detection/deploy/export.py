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
from detection.deploy.familiar_images import learn_familiarity
from detection.deploy.onnx_file import round_kernels, save, store_kernels_as_fp16, trace
from detection.deploy.probes import input_pairs
from detection.deploy.quantisation import quantise
from detection.engine.loading import (
    build_dataset,
    load_detector,
    padding_colour,
    scored_settings,
    training_images,
)
from detection.errors import DetectionError
from detection.models.layers.blocks import freeze_for_inference
from detection.models.normalisation import Normalisation
from detection.runtime import Predictor
from detection.runtime.card import METADATA_KEY

BOX_TOLERANCE_PX = 0.05
SCORE_TOLERANCE = 1e-3
CALIBRATION_IMAGES = 128
#: More would need more images to learn their covariance from, and a large card.
_MOST_FEATURES = 48


class Deployed(nn.Module):
    """uint8 images (N x H x W x 3) to decoded candidates and features, with kernels rounded to fp16.

    It takes over the detector's layers, which cannot be trained afterwards. If its images are all grey, the
    first layer reads one channel, with the sum of its kernels for the three. It takes RGB, even if the
    detector learnt `from_bgr`.
    """

    def __init__(self, detector: Any, is_grey: bool = False, from_bgr: bool = False) -> None:
        super().__init__()
        self.backbone, self.neck, self.head = detector.backbone, detector.neck, detector.bbox_head
        self.normalise = Normalisation(detector.data_preprocessor, reverse=from_bgr)
        freeze_for_inference(self)
        self.channels, self.gives_features = slice(None), False
        if is_grey and len(self.normalise.mean.unique()) == len(self.normalise.std.unique()) == 1:
            first = next(layer for layer in self.backbone.modules() if isinstance(layer, nn.Conv2d))
            first.weight = nn.Parameter(first.weight.sum(1, keepdim=True), requires_grad=False)
            self.channels = slice(1, 2)
            self.normalise.mean, self.normalise.std = self.normalise.mean[:1], self.normalise.std[:1]
        round_kernels(self)

    def forward(self, images: Tensor) -> Any:
        outputs = self.outputs(self.normalise(images.permute(0, 3, 1, 2)[:, self.channels].float()))
        return outputs if self.gives_features else outputs[0]

    def outputs(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """From normalised inputs."""
        maps = self.backbone(inputs)
        return self.head.decode(self.head(self.neck(maps))), maps[0][:, :_MOST_FEATURES].abs().mean((2, 3))


def export_onnx(config: Config, checkpoint: Path, out: Path, int8: bool = False) -> tuple[float, float]:
    """Write the model file, once it has agreed with torch. Returns the largest box and score differences.

    With `int8`, it is the float network that is compared, before it is quantised on the training data.
    A model of image files also learns what its training images look like.

    Example: ``export_onnx(load_config("student.py"), Path("iter_600.pth"), Path("model.onnx"))``
    """
    if out.suffix != ".onnx":
        raise DetectionError(f"{out}: the model file's name must end in .onnx.")
    detector, trained_classes = load_detector(config, checkpoint)
    card, dataset = make_card(config, detector.bbox_head, trained_classes), scored_settings(config)
    known = training_images(config) if card.framing else []
    pairs = input_pairs(
        dataset,
        card,
        detector.data_preprocessor,
        Normalisation(detector.data_preprocessor, gives_bgr(dataset)),
    )
    deployed = Deployed(detector, bool(card.framing and card.framing.levelled), gives_bgr(dataset))
    deployed.gives_features = bool(known)
    example = torch.zeros(2, 3 * card.stride, 5 * card.stride, 3, dtype=torch.uint8)
    names = ["candidates", "features"] if known else ["candidates"]
    model = trace(deployed, example, names, {0: "batch", 1: "rows", 2: "columns"})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:

        def runnable(network: onnx.ModelProto) -> Predictor:
            save(network, draft := Path(folder, out.name), {METADATA_KEY: card.to_json()})
            return Predictor(draft, torch.get_num_threads())

        differences = _compare(runnable(model), deployed, pairs)
        model = quantise(model, _calibration_images(config, card.stride)) if int8 else model
        store_kernels_as_fp16(model)
        card = replace(card, familiarity=learn_familiarity(runnable(model), known))
    save(model, out, {METADATA_KEY: card.to_json()})
    return differences


def change_card(path: Path, **changes: Any) -> None:
    """Change fields of an exported model's card, such as its `score_threshold`, and nothing else."""
    card = replace(Predictor(path, 1).card, **changes)
    save(onnx.load(path), path, {METADATA_KEY: card.to_json()})


def _calibration_images(config: Config, stride: int) -> list[np.ndarray]:
    set_random_seed(0)
    dataset, fill = build_dataset(config, "train"), padding_colour(config)
    chosen = np.random.default_rng(0).permutation(len(dataset))[:CALIBRATION_IMAGES]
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
            np.abs(
                predictor.outputs(pixels)[0] - deployed.outputs(inputs[:, deployed.channels])[0].numpy()
            ).max((0, 1))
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
