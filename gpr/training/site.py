"""The data set of a user's own labelled B-scans."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from mmdet.registry import DATASETS

from detection.datasets.samples import item_rng
from detection.errors import DetectionError
from detection.labels import LabelledPicture, read_labels
from gpr.errors import InputError
from gpr.lining.bscan import BScan, Scale
from gpr.lining.stored_bscan import open_bscan
from gpr.simulate.canvas import smooth_noise
from gpr.training.tiles import Tiles
from gpr.training.view import Outline, View
from gpr.training.warp import read_at
from gpr_utils.sampling import log_uniform


def opened(labelled: LabelledPicture, scale: Scale) -> BScan:
    try:
        return open_bscan(labelled.path, scale)
    except InputError as error:
        raise DetectionError(f"{labelled.name}: {error}") from None


@DATASETS.register_module()
class SiteTiles(Tiles):
    """Random tiles from the train split of `folder`, which holds checked stretches of lines, or images."""

    def __init__(
        self, folder: str, classes: Sequence[str], preprocessing: dict[str, Any], width: int, **tiles: Any
    ) -> None:
        labels, scale = read_labels(folder, classes=classes), Scale.from_card(preprocessing)
        self._views = [_view(p, labels.labels(p), opened(p, scale)) for p in labels.part("train")]
        widths = np.array([view.pixels.shape[1] for view in self._views])
        self._shares, self.width = widths / widths.sum(), width
        super().__init__(metainfo={"classes": tuple(classes)}, **tiles)

    def load_data_list(self) -> list[dict[str, Any]]:
        # Anchors for new classes are fitted to one pass.
        return [{"img_id": index} for index in range(max(len(self._views), 200))]

    def tile(self, img_id: int) -> dict[str, Any]:
        rng = item_rng()
        view = self._views[rng.choice(len(self._views), p=self._shares)]
        return _varied(view, self.width, rng).tile(0, self.width, rng.random() < 0.5)


def _view(labelled: LabelledPicture, labels: np.ndarray, bscan: BScan) -> View:
    columns = bscan.along.position_of(labelled.boxes[:, ::2] - 0.5).clip(0, bscan.drawn_columns)
    rows = bscan.down.position_of(labelled.boxes[:, 1::2] - 0.5).clip(0, bscan.recorded_rows)
    outlines = [Outline.of_box(label, *x, *y) for label, x, y in zip(labels, columns, rows, strict=True)]
    return View(bscan.pixels(0, bscan.drawn_columns), outlines)


def _varied(view: View, width: int, rng: np.random.Generator) -> View:
    """A random stretch, at another spacing, depth and gain. The top, where the direct wave is, stays put."""
    height, length = view.pixels.shape[:2]
    zoom = max(log_uniform(rng, 0.8, 1.25), min(width / length, 1.25))
    start = np.clip(rng.uniform(-0.15, 1.15), 0, 1) * max(length - width / zoom, 0)
    columns = np.arange(min(width, round(length * zoom))) + 0.5
    deeper = np.exp(rng.uniform(-0.1, 0.1) + rng.uniform(0, 0.06) * smooth_noise(rng, columns.shape, (30,)))
    x, y = start + columns / zoom - 0.5, (np.arange(height)[:, None] + 0.5) / deeper - 0.5
    pixels = read_at(view.pixels, x, y, cv2.BORDER_REPLICATE)
    echoes = (pixels[..., :2] - np.float32(128)) * log_uniform(rng, 0.8, 1.25)
    echoes += rng.uniform(0, 5) * rng.standard_normal((*y.shape, 1), np.float32)
    pixels[..., :2] = np.clip(128.5 + echoes, 0, 255)

    outlines = []
    for outline in view.outlines:
        at = (outline.columns - start) * zoom
        factor = np.interp(at, columns, deeper)
        bottom_rows = np.minimum(factor * outline.bottom_rows, height)
        outlines.append(Outline(outline.label, at, factor * outline.top_rows, bottom_rows))
    return View(pixels, outlines)
