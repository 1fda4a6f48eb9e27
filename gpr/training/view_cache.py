"""Views that are drawn once and kept on disk, since drawing one takes as long as cutting many tiles."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from mmdet.registry import DATASETS
from safetensors.numpy import load, save

from detection.datasets.samples import item_rng
from gpr.training.tiles import Tiles
from gpr.training.view import Outline, View
from gpr_utils.atomic import atomic_path


@DATASETS.register_module()
class StockedTiles(Tiles):
    """Random tiles from `views` views of each of the lines or images of `source`.

    A view is seeded by its number and drawn when it is first needed, so any number of runs and workers may
    share `folder`. Each source's settings get a subfolder. Delete it if the data or the drawing changes.
    """

    def __init__(self, source: dict[str, Any], views: int, folder: str, **tiles: Any) -> None:
        self.source, self.views = DATASETS.build(source, default_args={"lazy_init": True}), views
        settings = json.dumps(source, sort_keys=True).encode()
        self.folder = Path(folder, hashlib.sha256(settings).hexdigest()[:12])
        super().__init__(**tiles)

    def load_data_list(self) -> list[dict[str, Any]]:
        self.source.full_init()
        return [{"img_id": index} for index in range(self.source.originals * self.views)]

    def tile(self, img_id: int) -> dict[str, Any]:
        view, rng = self.view(*divmod(img_id, self.views)), item_rng()
        place = min(max(rng.uniform(-0.15, 1.15), 0), 1)  # or a line's ends would hardly ever be seen
        return view.tile_at(place, self.source.width, rng.random() < 0.5)

    def view(self, original: int, number: int) -> View:
        path = self.folder / f"{number}/{original}.safetensors"
        if not path.exists():
            drawn = self.source.view(original, np.random.default_rng((number + 1, original)))
            with atomic_path(path, flush=False) as partial:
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
