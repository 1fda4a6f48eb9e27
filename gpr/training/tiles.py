"""Data sets of tiles, cut from simulated lines and from real images."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from mmcv.transforms import Compose
from mmdet.datasets import BaseDetDataset
from mmdet.registry import DATASETS, TRANSFORMS

from detection.datasets.base import without_file_steps
from detection.errors import DetectionError
from gpr.errors import InputError
from gpr.lining.bscan import Scale
from gpr.simulate import store
from gpr.simulate.truth import CLASSES
from gpr.training.public import plots
from gpr.training.real import real_view, side_by_side
from gpr.training.simulated import random_view
from gpr.training.view import View

_SPARE_INSTRUMENTS = 5


class Tiles(BaseDetDataset):
    """Each item's `pipeline` starts from a tile's `img` and boxes, as stock ones go on after loading them.

    The arguments are MMDetection's.
    """

    METAINFO = {"classes": CLASSES}  # noqa: RUF012

    def __init__(
        self,
        pipeline: Sequence[dict] = ({"type": "PackTile"},),
        indices: int | Sequence[int] | None = None,
        lazy_init: bool = False,
        test_mode: bool = False,
        metainfo: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(
            pipeline=without_file_steps(pipeline),
            indices=indices,
            metainfo=metainfo,
            lazy_init=lazy_init,
            test_mode=test_mode,
            serialize_data=False,
        )

    def get_data_info(self, idx: int) -> dict[str, Any]:
        info = super().get_data_info(idx)
        return info | self.tile(info["img_id"])

    @abstractmethod
    def tile(self, img_id: int) -> dict[str, Any]: ...


@DATASETS.register_module()
class SimulatedTiles(Tiles):
    """`tiles_per_line` tiles from each line that `gpr simulate` left in `folder`.

    An index always gives the same tile; for training, give this to `StockedTiles`. `line_pipeline` augments
    the solved line before a random instrument records it. A defect whose echo is under `least_visibility`
    times the clutter round it is taken out of the line.
    """

    def __init__(
        self,
        folder: str,
        preprocessing: dict[str, Any],
        width: int,
        tiles_per_line: int = 3,
        line_pipeline: Sequence[dict] = (),
        least_visibility: float = 0.0,
        **tiles: Any,
    ) -> None:
        self.folder, self.scale, self.width = Path(folder), Scale.from_card(preprocessing), width
        self.tiles_per_line, self.least_visibility = tiles_per_line, least_visibility
        self.line_pipeline = Compose([TRANSFORMS.build(transform) for transform in line_pipeline])
        self._fixed_views: dict[int, View] = {}
        super().__init__(**tiles)

    def load_data_list(self) -> list[dict[str, Any]]:
        try:
            self.paths = store.solved_lines(self.folder)
        except InputError as error:
            raise DetectionError(str(error)) from None
        self.originals = len(self.paths)
        return [{"img_id": index} for index in range(self.originals * self.tiles_per_line)]

    def tile(self, img_id: int) -> dict[str, Any]:
        line, part = divmod(img_id, self.tiles_per_line)
        if line not in self._fixed_views:
            self._fixed_views[line] = self.view(line, np.random.default_rng(line))
        return self._fixed_views[line].tile_at(part / max(self.tiles_per_line - 1, 1), self.width)

    def view(self, line: int, rng: np.random.Generator) -> View:
        """An instrument whose record detection would refuse, as one in some thousands is, is drawn again."""
        results = self.line_pipeline({"solution": store.load(self.paths[line]), "rng": rng})
        draw = partial(random_view, scale=self.scale, least_visibility=self.least_visibility, **results)
        for _ in range(_SPARE_INSTRUMENTS):
            with suppress(InputError):
                return draw()
        return draw()


@DATASETS.register_module()
class RealTiles(Tiles):
    """Random real images side by side, from the public sets under `root`, for `StockedTiles`.

    `shares` says how often each source of `plots` is drawn. Those in `mixed_with` lend their ground.
    """

    def __init__(
        self,
        root: str,
        shares: dict[str, float],
        preprocessing: dict[str, Any],
        width: int,
        mixed_with: Sequence[str] = (),
        **tiles: Any,
    ) -> None:
        self.root, self.shares, self.mixed_with = root, shares, mixed_with
        self.scale, self.width = Scale.from_card(preprocessing), width
        super().__init__(**tiles)

    def load_data_list(self) -> list[dict[str, Any]]:
        self._sources = [plots(self.root, source) for source in self.shares]
        self._others = [plot for source in self.mixed_with for plot in plots(self.root, source)]
        self.originals = sum(map(len, self._sources))
        return [{"img_id": index} for index in range(self.originals)]

    def tile(self, img_id: int) -> dict[str, Any]:
        return self.view(img_id, np.random.default_rng(img_id)).tile(0, self.width)

    def view(self, original: int, rng: np.random.Generator) -> View:
        views: list[View] = []
        shares = np.divide(list(self.shares.values()), sum(self.shares.values()))
        while sum(view.pixels.shape[1] for view in views) < 0.65 * self.width:
            source = self._sources[rng.choice(len(shares), p=shares)]
            views.append(real_view(source[rng.integers(len(source))], self._others, self.scale, rng))
        row = side_by_side(views, int(rng.integers(10, 30)))
        assert row.structure is not None
        return View(row.pixels[:, : self.width], row.outlines, row.structure[..., : self.width])
