"""An exported model file in the place of a detector, so that the same loop and metric score both."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from mmdet.registry import MODELS
from mmengine.model import BaseModel

from detection.datasets.samples import padded_pixels
from detection.models.tiled import as_instances, predict_tiled
from detection.runtime import Detections, Predictor


@MODELS.register_module()
class ExportedDetector(BaseModel):
    """`fill` is the colour that pads an image to the model's stride. With `from_bgr`, items are reversed."""

    def __init__(self, path: str, score_thr: float, fill: Any, from_bgr: bool) -> None:
        super().__init__()
        self.predictor = Predictor(path, torch.get_num_threads())
        self.score_thr, self.fill, self.channel_step = score_thr, fill, -1 if from_bgr else 1

    def forward(self, inputs: Any, data_samples: Any = None, mode: str = "predict") -> Any:
        images = [padded_pixels(image.cpu(), self.predictor.card.stride, self.fill) for image in inputs]
        if all("tiling" in sample for sample in data_samples):
            predict_tiled(lambda tiles: self._predict(tiles, tiles.shape[1:3]), images, data_samples)
            return data_samples
        for image, sample in zip(images, data_samples, strict=True):
            (found,) = self._predict(image[None], sample.img_shape[:2])
            boxes = found.boxes / np.tile(sample.get("scale_factor", (1, 1)), 2)
            sample.pred_instances = as_instances(replace(found, boxes=boxes))
        return data_samples

    def _predict(self, batch: np.ndarray, shape: tuple[int, int]) -> list[Detections]:
        candidates = self.predictor.candidates(batch[..., :: self.channel_step])
        return [self.predictor.card.suppression.select(own, shape, self.score_thr) for own in candidates]
