"""The data set of tiles cut from simulated lines."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmdet.registry import DATASETS
from mmdet.structures import DetDataSample
from mmengine.structures import InstanceData
from torch.utils.data import Dataset

from detection.errors import DetectionError
from gpr.errors import InputError
from gpr.lining.picture import Scale
from gpr.simulate import store
from gpr.simulate.truth import CLASSES
from gpr.training.views import View, random_view


@DATASETS.register_module()
class SimulatedTiles(Dataset):
    """Tiles from the lines that `gpr simulate` left in `folder`, `tiles_per_line` from each.

    With `tiles_per_view`, for training, tiles are drawn afresh each time, and a line is recorded by a new
    instrument after that many. Without it, an index always gives the same tile. `pipeline` and
    `lazy_init` are for MMDetection's `inference_detector` and `init_detector`, which need no lines.
    """

    def __init__(
        self,
        folder: str,
        preprocessing: dict[str, Any],
        width: int,
        tiles_per_line: int = 3,
        tiles_per_view: int | None = None,
        pipeline: list | None = None,
        lazy_init: bool = False,
    ) -> None:
        try:
            self.paths = [] if lazy_init else store.solved_lines(Path(folder))
        except InputError as error:
            raise DetectionError(str(error)) from None
        self.scale = Scale.from_card(preprocessing)
        self.width, self.tiles_per_line, self.tiles_per_view = width, tiles_per_line, tiles_per_view
        self.metainfo = {"classes": CLASSES}
        self._views: dict[int, View] = {}

    def __len__(self) -> int:
        return len(self.paths) * self.tiles_per_line

    def __getitem__(self, index: int) -> dict[str, Any]:
        line, part = divmod(index, self.tiles_per_line)
        if self.tiles_per_view:
            rng = np.random.default_rng(
                int(torch.randint(2**62, ()))
            )  # the runner seeds torch in each worker
            if line not in self._views or rng.random() < 1 / self.tiles_per_view:
                self._views[line] = self._view(line, rng)
            place, mirrored = np.clip(rng.uniform(-0.15, 1.15), 0, 1), rng.random() < 0.5
        else:
            if line not in self._views:
                self._views[line] = self._view(line, np.random.default_rng(line))
            place, mirrored = part / max(self.tiles_per_line - 1, 1), False
        view = self._views[line]
        start = round(place * max(view.pixels.shape[1] - self.width, 0))
        pixels, boxes, labels = view.tile(start, self.width, mirrored)

        shape = pixels.shape[:2]
        sample = DetDataSample(
            metainfo=dict(img_id=index, ori_shape=shape, img_shape=shape, scale_factor=(1, 1))
        )
        sample.gt_instances = InstanceData(bboxes=torch.from_numpy(boxes), labels=torch.from_numpy(labels))
        return {"inputs": torch.from_numpy(pixels.copy()).permute(2, 0, 1), "data_samples": sample}

    def _view(self, line: int, rng: np.random.Generator) -> View:
        return random_view(store.load(self.paths[line]), self.scale, rng)
