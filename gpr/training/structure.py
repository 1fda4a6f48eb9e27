"""The network that reads the lining's back, its steel and its defects' heights, for `gpr.lining.columns`.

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
from gpr.lining.columns import CARD_KEY, ESTIMATES, FORMAT_VERSION, KINDS, NEAR_ROWS, STRIDE
from gpr.simulate.truth import CLASSES
from gpr.training.view import STRUCTURE_LABELS

#: The spread of each kind's target over rows.
_TARGET_ROWS = (0.6, 0.7, 1.0, 0.7)
#: Estimates are made from the maps at this stride.
_COARSE = 4
#: The top rows, which hold the direct wave.
_DIRECT_ROWS = 16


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

    def __init__(self, data_preprocessor: dict, widths: Sequence[int] = (16, 32, 64, 96)) -> None:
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
        self.direct_wave = nn.Sequential(
            nn.Conv2d(w4, w8, (_DIRECT_ROWS // 4, 1)), nn.ReLU(), nn.Conv2d(w8, w8, 1)
        )
        self.narrow = nn.ModuleList([Conv(w16, w8), Conv(w8, w4), Conv(w4, w2)])
        self.up = nn.ModuleList([Conv(w8, w8, 3), Conv(w4, w4, 3), Conv(w2, w2, 3)])
        self.output = nn.Conv2d(w2, 4 * len(KINDS), 1)
        self.output.bias = nn.Parameter(torch.full((4 * len(KINDS),), -6.0))
        self.of_defect = nn.Sequential(Conv(w4 + w16, w8), nn.Conv2d(w8, len(CLASSES) + 2, 1))
        self.of_back = nn.Sequential(Conv(w4 + w16, w4), nn.Conv2d(w4, 2, 1))
        set_activation(self, "relu")
        self.to(memory_format=torch.channels_last)

    def predict(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """N x `KINDS` x rows x columns of logits, and N x (classes, `ESTIMATES`) x columns."""
        maps = [inputs]
        for stage in self.down[:-1]:
            maps.append(stage(maps[-1]))
        # The wavelet and time zero, which every row needs, are read from the direct wave over a few metres.
        wavelet = self.direct_wave(maps[2][:, :, : _DIRECT_ROWS // 4])
        maps[3] = maps[3] + F.avg_pool2d(wavelet, (1, 18), (1, 2), (0, 8), count_include_pad=False)
        x = coarsest = self.down[-1](maps[3])
        for narrow, up in zip(self.narrow, self.up, strict=True):
            coarse, x = x, up(upsample(narrow(x)) + maps.pop())
        cells = self.output(x)

        def estimates(head: nn.Module, kind: str) -> Tensor:
            """From the maps at the rows where this kind probably is."""
            first = 4 * KINDS.index(kind)
            weights = F.avg_pool2d(cells[:, first : first + 4].detach().mean(1, True), 2).float().softmax(2)
            near = (weights * coarse).sum(2, True)
            far = (F.avg_pool2d(weights, STRIDE // _COARSE) * (STRIDE // _COARSE) * coarsest).sum(2, True)
            joined = torch.cat([near, F.interpolate(far, scale_factor=(1, STRIDE // _COARSE))], 1)
            return F.interpolate(head(joined).float(), scale_factor=(1, _COARSE))[:, :, 0]

        found = torch.cat([estimates(self.of_defect, "top"), estimates(self.of_back, "back")], 1)
        return F.pixel_shuffle(cells, 2).contiguous().float(), found

    def forward(self, inputs: Tensor, data_samples: Any = None, mode: str = "tensor") -> Any:
        outputs = self.predict(inputs.contiguous(memory_format=torch.channels_last))
        if mode == "tensor":
            return outputs
        losses = _losses(*outputs, torch.cat([sample.gt_structure for sample in data_samples]))
        if mode == "predict":
            return [
                {"losses": {k: float(v[n].mean()) for k, v in losses.items()}} for n in range(len(inputs))
            ]
        return {f"loss_{name}": loss.mean() for name, loss in losses.items()}

    def export(self, config: Config, path: Path) -> None:
        card = {"format_version": FORMAT_VERSION, **config.to_dict()["model_card"]}
        freeze_for_inference(self)
        write_onnx(
            _Deployed(self),
            torch.zeros(1, card["preprocessing"]["rows"], 16 * STRIDE, 3, dtype=torch.uint8),
            path,
            output_name="columns",
            free_axes={2: "columns"},
            metadata={CARD_KEY: json.dumps(card)},
        )


def _losses(logits: Tensor, estimates: Tensor, labels: Tensor) -> dict[str, Tensor]:
    """Each is N x columns. Errors are those of Laplace distributions, whose spreads are learnt too."""
    weights, values = (dict(zip(STRUCTURE_LABELS, part.unbind(1), strict=True)) for part in labels.unbind(2))
    presence, rows = labels[:, : len(KINDS)].unbind(2)
    centres = torch.arange(logits.shape[2], device=logits.device)[:, None] + 0.5
    spread = logits.new_tensor(_TARGET_ROWS)[:, None, None]
    target = (-(((centres - rows[:, :, None]) / spread).square() / 2).clamp(max=30)).softmax(2)
    entropy = F.softplus(logits.logsumexp(2)) - presence * (target * logits).sum(2)
    classes, (height, height_error, back_error, visibility) = (
        estimates[:, : -len(ESTIMATES)],
        estimates[:, -len(ESTIMATES) :].unbind(1),
    )
    with torch.no_grad():
        back = logits[:, 0]
        near = back.masked_fill((centres - 0.5 - back.argmax(1, True)).abs() > NEAR_ROWS, -torch.inf).softmax(
            1
        )
        missed_rows = ((near * centres).sum(1) - values["back"]).abs().clamp(max=8)

    def laplace(error: Tensor, log_spread: Tensor) -> Tensor:
        return error.abs() * (-log_spread).exp() + log_spread

    return dict(zip(KINDS, entropy.unbind(1), strict=True)) | {
        "class": weights["class"] * F.cross_entropy(classes, values["class"].long(), reduction="none"),
        "height": weights["height"] * laplace(height - values["height"], height_error),
        "back_error": 0.3 * weights["back"] * laplace(missed_rows, back_error),
        "visibility": 0.5 * weights["visibility"] * (visibility - values["visibility"]).abs(),
    }


class _Deployed(nn.Module):
    """Gives one vector for each column: the rows of each kind, then the estimates.

    The classes only guide its learning: the detector tells them better.
    """

    def __init__(self, net: StructureNet) -> None:
        super().__init__()
        self.net, self.normalise = net, Normalisation(net.data_preprocessor)

    def forward(self, pixels: Tensor) -> Tensor:
        logits, estimates = self.net.predict(self.normalise(pixels.permute(0, 3, 1, 2).float()))
        return torch.cat([logits.flatten(1, 2), estimates[:, -len(ESTIMATES) :]], 1)


@METRICS.register_module()
class StructureEntropy(BaseMetric):
    """The loss on held-back tiles. benchmarks/lining.py scores thickness and steel in metres."""

    default_prefix = "structure"

    def process(self, data_batch: object, data_samples: Sequence[dict]) -> None:
        self.results += [sample["losses"] for sample in data_samples]

    def compute_metrics(self, results: list) -> dict[str, float]:
        means = {name: float(np.mean([losses[name] for losses in results])) for name in results[0]}
        return {"entropy": sum(means.values()), **means}
