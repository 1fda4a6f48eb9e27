"""Heat maps of where a detector looks, by LayerCAM."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib import colormaps
from mmengine.config import Config
from torch import Tensor
from torch.nn import functional as F

from detection.datasets.images import Pictures
from detection.datasets.samples import make_item
from detection.engine.loading import build_dataset, dataset_settings, load_detector
from detection.errors import DetectionError
from detection.labels.contact_sheet import Panel, draw_sheet
from detection.models.recorder import observe
from detection.runtime.framing import Framing
from detection.runtime.pictures import read_picture

_MOST_CANDIDATES = 64


def heat_map(detector: Any, inputs: Tensor, layers: Sequence[str], threshold: float) -> np.ndarray:
    """H x W, from 0 to 1: what in the layers' maps raises the confidence of the candidates above `threshold`.

    `inputs` is one normalised picture, 1 x 3 x H x W. With no such candidate, the map is blank.
    """
    with torch.enable_grad():
        seen = observe(detector, inputs.detach().requires_grad_(), layers, outputs=True)
        if not seen.features:
            raise DetectionError(f"The layers {layers} never run, so they give no maps.")
        # Logits, since a sure candidate's probability has no slope left.
        logits = seen.confidence[seen.confidence >= threshold].logit(1e-7)
        heat = inputs.new_zeros(inputs.shape[2:])
        # Each candidate has its own scale, or the steep slopes of a doubtful one would outshine the sure.
        for index in range(0, len(logits), len(logits) // _MOST_CANDIDATES + 1):
            slopes = torch.autograd.grad(
                logits[index], seen.features, retain_graph=True, materialize_grads=True
            )
            own = torch.zeros_like(heat)
            for x, slope in zip(seen.features, slopes, strict=True):
                cells = (slope.relu() * x.detach()).sum(1, keepdim=True).relu()
                own += F.interpolate(cells, heat.shape, mode="bilinear")[0, 0]
            heat = heat.maximum(own / own.max().clamp(min=1e-12))
    return heat.cpu().numpy()


def draw_heat_maps(
    config: Config,
    checkpoint: Path,
    out: Path,
    files: Sequence[Path] = (),
    count: int = 8,
    layers: Sequence[str] = ("backbone",),
    threshold: float | None = None,
) -> None:
    """A sheet with each tile's findings beside its heat map, for `files` or else for the test data."""
    detector, learnt = load_detector(config, checkpoint)
    card = config.get("model_card", {})
    classes = learnt or card.get("classes") or [str(n) for n in range(detector.bbox_head.num_classes)]
    least = card.get("score_threshold", 0.25) if threshold is None else threshold
    panels = []
    for caption, item in islice(_file_items(config, files) if files else _test_items(config, count), count):
        batch = detector.data_preprocessor({key: [item[key]] for key in ("inputs", "data_samples")})
        with torch.no_grad():
            found = detector.predict(batch["inputs"], batch["data_samples"], rescale=False)[0].pred_instances
        found = found[found.scores >= least].cpu().numpy()
        pixels = item["inputs"].permute(1, 2, 0).numpy()
        heat = heat_map(detector, batch["inputs"], layers, least)[: len(pixels), : pixels.shape[1], None]
        if card.get("preprocessing"):  # the application's channels are no colours
            pixels = pixels[..., :1].repeat(3, 2)
        texts = [
            f"{classes[label]} {score:.2f}" for label, score in zip(found.labels, found.scores, strict=True)
        ]
        plain = Panel(pixels, caption, found.bboxes, found.labels, texts)
        opacity = 0.3 + 0.5 * heat
        tinted = (1 - opacity) * pixels.mean(2, keepdims=True) + opacity * 255 * colormaps["inferno"](
            heat[..., 0]
        )[..., :3]
        panels += [plain, replace(plain, pixels=tinted.astype(np.uint8), caption="", texts=[""] * len(texts))]
    is_wide = panels[0].pixels.shape[1] > 3 * len(panels[0].pixels)
    draw_sheet(panels, out, columns=2 if is_wide or len(panels) == 2 else 4)


def _test_items(config: Config, count: int) -> Iterator[tuple[str, dict]]:
    dataset = build_dataset(config, "test")
    for index in np.unique(np.linspace(0, len(dataset) - 1, count).astype(int)).tolist():
        item = dataset[index]
        yield Path(item["data_samples"].get("img_path") or f"Test item {index}").name, item


def _file_items(config: Config, files: Sequence[Path]) -> Iterator[tuple[str, dict]]:
    """Drawn and framed as the test data's files are. If that has no files, each is fitted into one tile."""
    dataset = build_dataset(config, "test", lazy_init=True) if dataset_settings(config, "test") else None
    sources = [d for d in getattr(dataset, "datasets", [dataset]) if isinstance(d, Pictures)]
    for path in files:
        if sources:
            frames = sources[0].framing.frames(sources[0].draw(path).pixels, sources[0].tile_size)
        else:
            frames = Framing().frames(
                read_picture(path), config.get("model_card", {}).get("tile_size", (640, 640))
            )
        for frame in frames:
            yield path.name, make_item(frame.pixels, np.zeros((0, 4)), np.zeros(0))
