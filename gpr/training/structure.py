"""The network that reads the lining's back and its steel, for `gpr.lining.structure`.

For each kind and column it gives a logit for every row. A softmax over those and a zero for "none" says
whether something is there and in which row. It is apart from the detector, which users may replace.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmdet.registry import METRICS, MODELS
from mmengine.config import Config
from mmengine.evaluator import BaseMetric
from mmengine.model import BaseModel
from torch import Tensor, nn
from torch.nn import functional as F

from detection.deploy.onnx_file import write_onnx
from detection.models.layers.blocks import Conv, freeze_for_inference, set_activation, upsample
from detection.models.normalisation import Normalisation
from gpr.lining.structure import CARD_KEY, FORMAT_VERSION, KINDS, STRIDE

#: The spread of each kind's target over rows.
_TARGET_ROWS = (0.7, 0.7, 1.0)


class _Context(Conv):
    """A residual layer that looks far along the line, to carry the back across a stretch where it fades."""

    def __init__(self, channels: int, reach: int) -> None:
        super().__init__(channels, channels, 3)
        self.conv = nn.Conv2d(channels, channels, 3, padding=(1, reach), dilation=(1, reach), bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


@MODELS.register_module()
class StructureNet(BaseModel):
    """A U-Net at strides 2 to 16, whose last layer unfolds each cell into four pixels."""

    def __init__(self, data_preprocessor: dict, widths: Sequence[int] = (16, 24, 48, 64)) -> None:
        super().__init__(MODELS.build(data_preprocessor))
        w2, w4, w8, w16 = widths
        self.down = nn.ModuleList(
            [
                Conv(3, w2, 4, 2),
                nn.Sequential(Conv(w2, w4, 3, 2), Conv(w4, w4, 3)),
                nn.Sequential(Conv(w4, w8, 3, 2), Conv(w8, w8, 3)),
                nn.Sequential(Conv(w8, w16, 3, 2), *(_Context(w16, reach) for reach in (1, 2, 4))),
            ]
        )
        self.narrow = nn.ModuleList([Conv(w16, w8), Conv(w8, w4), Conv(w4, w2)])
        self.up = nn.ModuleList([Conv(w8, w8, 3), Conv(w4, w4, 3), Conv(w2, w2, 3)])
        self.output = nn.Conv2d(w2, 4 * len(KINDS), 1)
        self.output.bias = nn.Parameter(torch.full((4 * len(KINDS),), -6.0))
        set_activation(self, "relu")
        self.to(memory_format=torch.channels_last)

    def logits(self, inputs: Tensor) -> Tensor:
        maps = [inputs]
        for stage in self.down:
            maps.append(stage(maps[-1]))
        x = maps.pop()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            x = up(upsample(narrow(x)) + maps.pop())
        return F.pixel_shuffle(self.output(x), 2)

    def forward(self, inputs: Tensor, data_samples: Any = None, mode: str = "tensor") -> Any:
        logits = self.logits(inputs.contiguous(memory_format=torch.channels_last)).contiguous().float()
        if mode == "tensor":
            return logits
        presence, rows = torch.cat([sample.gt_structure for sample in data_samples]).unbind(2)
        centres = torch.arange(logits.shape[2], device=logits.device)[:, None] + 0.5
        spread = logits.new_tensor(_TARGET_ROWS)[:, None, None]
        target = (-(((centres - rows[:, :, None]) / spread).square() / 2).clamp(max=30)).softmax(2)
        entropy = F.softplus(logits.logsumexp(2)) - presence * (target * logits).sum(2)
        if mode == "predict":
            return [{"entropy": picture.mean(1).cpu().numpy()} for picture in entropy]
        return {f"loss_{kind}": entropy[:, index].mean() for index, kind in enumerate(KINDS)}

    def export(self, config: Config, path: Path) -> None:
        card = {"format_version": FORMAT_VERSION, **config.to_dict()["model_card"]}
        freeze_for_inference(self)
        write_onnx(
            _Deployed(self),
            torch.zeros(1, card["preprocessing"]["rows"], 16 * STRIDE, 3, dtype=torch.uint8),
            path,
            output_name="logits",
            free_axes={2: "columns"},
            metadata={CARD_KEY: json.dumps(card)},
        )


class _Deployed(nn.Module):
    def __init__(self, net: StructureNet) -> None:
        super().__init__()
        self.net, self.normalise = net, Normalisation(net.data_preprocessor)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.net.logits(self.normalise(pictures.permute(0, 3, 1, 2).float()))


@METRICS.register_module()
class StructureEntropy(BaseMetric):
    """The loss on held-back tiles. benchmarks/lining.py scores thickness and steel in metres."""

    default_prefix = "structure"

    def process(self, data_batch: object, data_samples: Sequence[dict]) -> None:
        self.results += [sample["entropy"] for sample in data_samples]

    def compute_metrics(self, results: list) -> dict[str, float]:
        means = np.mean(results, axis=0).tolist()
        return {"entropy": sum(means), **dict(zip(KINDS, means, strict=True))}
