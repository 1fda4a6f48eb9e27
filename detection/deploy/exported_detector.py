"""An exported model file in the place of a detector, so that the same loop and metric score both."""

from typing import Any

import numpy as np
import torch
from mmdet.registry import MODELS
from mmengine.model import BaseModel
from mmengine.structures import InstanceData

from detection.datasets.samples import padded_pixels
from detection.runtime import Predictor


@MODELS.register_module()
class ExportedDetector(BaseModel):
    """`fill` is the colour that pads a picture to the model's stride."""

    def __init__(self, path: str, score_threshold: float, fill: Any) -> None:
        super().__init__()
        self.predictor = Predictor(path, torch.get_num_threads())
        self.score_threshold, self.fill = score_threshold, fill

    def forward(self, inputs: Any, data_samples: Any = None, mode: str = "predict") -> Any:
        for picture, sample in zip(inputs, data_samples, strict=True):
            batch = padded_pixels(picture.cpu(), self.predictor.card.stride, self.fill)[None]
            candidates = self.predictor.candidates(batch)[0]
            found = self.predictor.card.suppression.select(
                candidates, sample.img_shape[:2], self.score_threshold
            )
            sample.pred_instances = InstanceData(
                bboxes=torch.from_numpy(found.boxes / np.tile(sample.get("scale_factor", (1, 1)), 2)),
                scores=torch.from_numpy(found.scores),
                labels=torch.from_numpy(found.labels),
            )
        return data_samples
