"""Heat maps of where a detector looks, by LayerCAM."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib import colormaps
from mmdet.structures import DetDataSample
from mmengine.config import Config
from torch import Tensor
from torch.nn import functional as F

from detection.datasets.base import framing_step, gives_bgr
from detection.datasets.transforms import FrameImage
from detection.engine.loading import build_dataset, displayed, load_detector, scored_settings
from detection.errors import DetectionError
from detection.labels.contact_sheet import Panel, draw_sheet
from detection.models.recorder import observe
from detection.runtime.pictures import read_picture

_MOST_CANDIDATES = 64


def heat_map(detector: Any, inputs: Tensor, layers: Sequence[str], threshold: float) -> np.ndarray:
    """H x W, from 0 to 1: what in the layers' maps raises the confidence of the candidates above `threshold`.

    `inputs` is one normalised image, 1 x 3 x H x W. With no such candidate, the map is blank.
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
        pixels = displayed(config, item["inputs"].permute(1, 2, 0).numpy())
        heat = heat_map(detector, batch["inputs"], layers, least)[: len(pixels), : pixels.shape[1], None]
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
        yield from _tiles(Path(item["data_samples"].get("img_path") or f"Test item {index}").name, item)


def _file_items(config: Config, files: Sequence[Path]) -> Iterator[tuple[str, dict]]:
    """Through the test pipeline's framing step. If it has none, each file is fitted into one tile."""
    framer = framing_step(scored_settings(config))
    order = 1 if framer or gives_bgr(scored_settings(config)) else -1
    framer = framer or FrameImage(config.get("model_card", {}).get("tile_size", (640, 640)))
    for path in files:
        results = framer(
            {"img": read_picture(path, framer.framing.levelled)[..., ::-1], "img_path": str(path)}
        )
        yield from _tiles(path.name, _item(results["img"][..., ::order], tiling=results["tiling"]))


def _tiles(caption: str, item: dict) -> Iterator[tuple[str, dict]]:
    if (tiling := item["data_samples"].get("tiling")) is None:
        yield caption, item
        return
    for frame in tiling.framing.tiles(item["inputs"].permute(1, 2, 0).numpy(), (1, 1), tiling.tile_size):
        yield caption, _item(frame.pixels)


def _item(pixels: np.ndarray, **metainfo: Any) -> dict:
    sample = DetDataSample(metainfo={"img_shape": pixels.shape[:2], "scale_factor": (1, 1), **metainfo})
    return {"inputs": torch.from_numpy(pixels.copy()).permute(2, 0, 1), "data_samples": sample}
