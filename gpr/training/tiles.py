"""Where tiles come from: simulated lines and real images."""

from pathlib import Path
from typing import Any

import numpy as np
from mmdet.registry import DATASETS
from torch.utils.data import Dataset

from detection.errors import DetectionError
from gpr.errors import InputError
from gpr.lining.bscan import Scale
from gpr.simulate import store
from gpr.simulate.truth import CLASSES
from gpr.training.clutter import Clutter
from gpr.training.public import plots
from gpr.training.real import real_view, side_by_side
from gpr.training.simulated import Augmentation, random_view
from gpr.training.view import View


@DATASETS.register_module()
class SimulatedTiles(Dataset):
    """Tiles from the lines that `gpr simulate` left in `folder`, `tiles_per_line` from each.

    An index always gives the same tile; for training, give it to `StockedTiles`. `augmentation` and `clutter`
    are the arguments of `Augmentation` and `Clutter`. `pipeline` and `lazy_init` are for MMDetection's
    `inference_detector` and `init_detector`, which need no lines.
    """

    def __init__(
        self,
        folder: str,
        preprocessing: dict[str, Any],
        width: int,
        tiles_per_line: int = 3,
        augmentation: dict[str, float] | None = None,
        clutter: dict[str, Any] | None = None,
        pipeline: list | None = None,
        lazy_init: bool = False,
    ) -> None:
        try:
            self.paths = [] if lazy_init else store.solved_lines(Path(folder))
        except InputError as error:
            raise DetectionError(str(error)) from None
        self.scale = Scale.from_card(preprocessing)
        self.originals, self.width, self.tiles_per_line = len(self.paths), width, tiles_per_line
        self.augmentation = Augmentation(**augmentation or {})
        self.clutter = Clutter(**clutter) if clutter else None
        self.metainfo = {"classes": CLASSES}
        self._views: dict[int, View] = {}

    def __len__(self) -> int:
        return self.originals * self.tiles_per_line

    def __getitem__(self, index: int) -> dict[str, Any]:
        line, part = divmod(index, self.tiles_per_line)
        if line not in self._views:
            self._views[line] = self.view(line, np.random.default_rng(line))
        view, place = self._views[line], part / max(self.tiles_per_line - 1, 1)
        return view.tile(round(place * max(view.pixels.shape[1] - self.width, 0)), self.width)

    def view(self, line: int, rng: np.random.Generator) -> View:
        return random_view(store.load(self.paths[line]), self.scale, rng, self.augmentation, self.clutter)


@DATASETS.register_module()
class RealTiles:
    """A source for `StockedTiles`: random real images side by side, from the public sets under `root`.

    `shares` says how often each source of `plots` is drawn. Those in `mixed_with` lend their ground.
    """

    def __init__(
        self,
        root: str,
        shares: dict[str, float],
        preprocessing: dict[str, Any],
        width: int,
        mixed_with: tuple[str, ...] = (),
    ) -> None:
        self._sources = [plots(root, source) for source in shares]
        self._shares = np.divide(list(shares.values()), sum(shares.values()))
        self._others = [plot for source in mixed_with for plot in plots(root, source)]
        self.originals = sum(map(len, self._sources))
        self.scale, self.width = Scale.from_card(preprocessing), width
        self.metainfo = {"classes": CLASSES}

    def view(self, original: int, rng: np.random.Generator) -> View:
        views: list[View] = []
        while sum(view.pixels.shape[1] for view in views) < 0.65 * self.width:
            source = self._sources[rng.choice(len(self._sources), p=self._shares)]
            views.append(real_view(source[rng.integers(len(source))], self._others, self.scale, rng))
        row = side_by_side(views, int(rng.integers(10, 30)))
        assert row.structure is not None
        return View(row.pixels[:, : self.width], row.outlines, row.structure[..., : self.width])
