"""Images on which an export is checked, each taken the whole way to the model file and to the detector."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmcv.transforms import LoadAnnotations, LoadImageFromFile
from mmengine.dataset import Compose, pseudo_collate
from PIL import Image
from torch import Tensor, nn

from detection.datasets.base import framing_step, is_step, steps_of
from detection.errors import DetectionError
from detection.runtime import ModelCard
from detection.runtime.pictures import read_picture


def input_pairs(
    dataset: dict[str, Any], card: ModelCard, preprocessor: nn.Module, normalise: nn.Module
) -> list[tuple[np.ndarray, Tensor]]:
    """Batches of uint8 pixels with the detector's inputs for them, none of the shape that was traced."""
    rng, pairs = np.random.default_rng(0), []
    for shape in ((1, *card.tile_size, 3), (3, card.stride, 2 * card.stride, 3)):
        pixels = rng.integers(0, 256, shape, dtype=np.uint8)
        pairs.append((pixels, normalise(torch.from_numpy(pixels).permute(0, 3, 1, 2).float())))
    steps = list(steps_of(dataset["datasets"][0] if "datasets" in dataset else dataset))
    if steps and is_step(steps[0], LoadImageFromFile):
        pipeline = Compose([step for step in steps if not is_step(step, LoadAnnotations)])
        is_drawn = card.framing is None and framing_step(dataset) is not None
        pairs.append(_from_file(pipeline, card, preprocessor, is_drawn))
    return pairs


def _from_file(
    pipeline: Compose, card: ModelCard, preprocessor: nn.Module, is_drawn: bool
) -> tuple[np.ndarray, Tensor]:
    """A colour file, as the test pipeline and as the runtime read it. An application draws it for both."""
    shape: tuple[int, ...] = card.tile_size
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "probe.png")
        for _ in range(2):  # a stock Resize leaves alone only an image of the size that it makes
            grey = np.random.default_rng(0).integers(0, 160, (*shape, 1), dtype=np.uint8)
            Image.fromarray(grey + np.array((0, 0, 0) if is_drawn else (90, 30, 0), np.uint8)).save(path)
            item: Any = pipeline({"img_path": str(path), "img_id": 0})
            if card.framing or is_drawn or shape == (shape := tuple(item["inputs"].shape[1:])):
                break
        pixels = item["inputs"].permute(1, 2, 0).numpy() if is_drawn else read_picture(path)
    if card.framing:
        pixels = card.framing.resize(pixels, card.tile_size)[0]
    if pixels.shape[:2] != item["inputs"].shape[1:]:
        raise DetectionError("The test pipeline resizes images otherwise than the model's card says.")
    inputs = preprocessor(pseudo_collate([item]))["inputs"]
    rows, columns = (side - side % card.stride for side in pixels.shape[:2])
    return pixels[None, :rows, :columns], inputs[..., :rows, :columns]
