"""The training splits of the public sets that our weights may learn from. docs/model-card.md credits them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import gpr
from detection.errors import DetectionError
from detection.labels import LabelledPicture, read_labels
from gpr.lining.image_bscan import plot_area
from gpr.processing import process

_FOLDERS = {"cavity": "field-voids", "utility": "field-voids", "intact": "field-voids", "gprpy": "radar"}
_HELD_BACK_DECKS = 5


@dataclass(frozen=True)
class Plot:
    """A real B-scan's grey levels about zero, with what its authors labelled."""

    grey: np.ndarray
    #: n x (x0, y0, x1, y1).
    cavities: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))
    #: The row of the lining's back at each column, NaN where none is drawn.
    back_rows: np.ndarray | None = None
    #: n x (x, y): the middle of each box round a bar's echo.
    bars: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))


@cache
def plots(root: str, source: str, split: str = "train") -> list[Plot]:
    """`source` is field-voids' cavity, utility or intact, or p-gpr, korea-lining, concrete-rebar or gprpy."""
    folder = Path(root, _FOLDERS.get(source, source))
    if not folder.is_dir():
        raise DetectionError(f"{folder} is missing; docs/model-card.md says where it is published.")
    if source == "gprpy":
        return list(_gprpy(folder))
    if source == "concrete-rebar":
        return list(_decks(folder, split))
    labels = _labels(folder)
    held_back = {picture.path.read_bytes() for picture in labels.part("test")}  # p-gpr also trains on one
    return [
        _lining(picture) if source == "korea-lining" else _ground(picture, source == "cavity")
        for picture in labels.part(split)
        if (source not in _FOLDERS or picture.name.startswith(source))
        and picture.path.read_bytes() not in held_back
    ]


_labels = cache(read_labels)


def _grey(picture: LabelledPicture) -> np.ndarray:
    return gpr.read(picture.path).data.astype(np.float32)


def _ground(picture: LabelledPicture, has_cavities: bool) -> Plot:
    grey = _grey(picture)
    return Plot(grey - np.median(grey), picture.boxes if has_cavities else np.zeros((0, 4)))


def _lining(picture: LabelledPicture) -> Plot:
    grey, layer = _grey(picture), Image.new("1", (picture.width, picture.height))
    for mark in picture.marks:
        for polygon in mark.segmentation:
            ImageDraw.Draw(layer).polygon(polygon, fill=1)
    area = plot_area(grey)
    inside = np.asarray(layer)[area]
    back_rows = np.where(inside.any(axis=0), len(inside) - inside[::-1].argmax(axis=0) - 0.5, np.nan)
    return Plot(grey[area] - np.median(grey[area]), back_rows=back_rows)


def _decks(folder: Path, split: str) -> Iterator[Plot]:
    """The GSSI images. Neighbours in their numbering look alike, so the last are held back together."""
    paths = sorted(folder.glob("gssi/*.png"))
    for path in paths[:-_HELD_BACK_DECKS] if split == "train" else paths[-_HELD_BACK_DECKS:]:
        grey = gpr.read(path).data.astype(np.float32)
        yield Plot(
            grey - np.median(grey), bars=np.loadtxt(path.with_suffix(".txt"))[:, 1:3] * grey.shape[::-1]
        )


def _gprpy(folder: Path) -> Iterator[Plot]:
    for name in ("gssi_dzt/gprpy/FILE____032.DZT", "sns_dt1/gprpy-comoffs/XLINE00.DT1"):
        echoes = process(gpr.read(folder / name)).data[:400]
        yield Plot(np.clip(127 * echoes / np.quantile(np.abs(echoes), 0.995), -127, 127))
