"""Views that are drawn once and kept on disk, since drawing one takes as long as cutting fifty tiles."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from mmdet.registry import DATASETS
from safetensors.numpy import load, save
from torch.utils.data import Dataset

from detection.datasets.samples import item_rng
from gpr.training.view import Outline, View
from gpr_utils.atomic import atomic_path


@DATASETS.register_module()
class StockedTiles(Dataset):
    """Random tiles from `views` views of each of the lines or images of `source`.

    A view is seeded by its number and drawn when it is first needed, so any number of runs and workers may
    share `folder`. Each source's settings get a subfolder. Delete it if the data or the drawing changes.
    """

    def __init__(self, source: dict[str, Any], views: int, folder: str) -> None:
        self.source, self.views = DATASETS.build(source), views
        settings = json.dumps(source, sort_keys=True).encode()
        self.folder = Path(folder, hashlib.sha256(settings).hexdigest()[:12])
        self.metainfo = self.source.metainfo

    def __len__(self) -> int:
        return self.source.originals * self.views

    def __getitem__(self, index: int) -> dict[str, Any]:
        view, width, rng = self.view(*divmod(index, self.views)), self.source.width, item_rng()
        place = min(max(rng.uniform(-0.15, 1.15), 0), 1)  # or a line's ends would hardly ever be seen
        return view.tile(round(place * max(view.pixels.shape[1] - width, 0)), width, rng.random() < 0.5)

    def view(self, original: int, number: int) -> View:
        path = self.folder / f"{number}/{original}.safetensors"
        if not path.exists():
            drawn = self.source.view(original, np.random.default_rng((number + 1, original)))
            with atomic_path(path) as partial:
                partial.write_bytes(_packed(drawn))
        return _unpacked(path.read_bytes())


def _packed(view: View) -> bytes:
    arrays = {"pixels": view.pixels, "structure": view.structure}
    arrays["labels"] = np.array([outline.label for outline in view.outlines], int)
    for n, outline in enumerate(view.outlines):
        arrays[str(n)] = np.array([outline.columns, outline.top_rows, outline.bottom_rows], np.float32)
    return save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def _unpacked(data: bytes) -> View:
    arrays = load(data)
    outlines = [Outline(int(label), *arrays[str(n)]) for n, label in enumerate(arrays["labels"])]
    return View(arrays["pixels"], outlines, arrays["structure"])
