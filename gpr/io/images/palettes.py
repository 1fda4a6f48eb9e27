"""Which palette coloured a B-scan, and the amplitudes that its colours stand for."""

from functools import cache
from typing import NamedTuple

import numpy as np

LEVELS = 256
#: Matplotlib's names. MATLAB's jet and hot have the same colours.
_NAMED = (
    "jet", "turbo", "rainbow", "gist_rainbow_r", "hsv_r", "nipy_spectral", "Spectral_r", "terrain", "seismic",
    "bwr", "RdBu_r", "coolwarm", "RdYlBu_r", "hot", "viridis", "plasma", "inferno", "magma", "cividis",
    "RdGy_r", "PuOr_r", "BrBG_r", "afmhot", "bone", "copper", "pink",
)  # fmt: skip
#: RGB to luma and chroma. JPEG blurs chroma and keeps luma, so chroma counts for less.
_WEIGHTS = np.array([[0.299, -0.169, 0.5], [0.587, -0.331, -0.419], [0.114, 0.5, -0.081]], np.float32)
_WEIGHTS[:, 1:] *= 0.42
#: Distances are in levels of 255. Beyond JPEG's noise, this far from the palette is a label or a grid line.
_FOREIGN = 25.0
_EXACT = 0.6
_SAMPLE_PIXELS = 4096
_CLUSTERS = 64


class Palette(NamedTuple):
    name: str
    #: `LEVELS` x 3, from the most negative amplitude to the most positive.
    colours: np.ndarray
    #: The root-mean-square distance of the image's pixels from it.
    misfit: float

    @property
    def is_rendered(self) -> bool:
        """Whether the colours alone show that a program drew them. Lamplight can mimic a muted palette."""
        is_vivid = np.ptp(self.colours[:, :2].astype(int) - self.colours[:, 2:], axis=0).max() >= 250
        return self.misfit <= (_FOREIGN / 2 if is_vivid else _EXACT)


GREY = Palette("grey", np.repeat(np.arange(LEVELS)[:, None], 3, axis=1), 0.0)


def is_grey(pixels: np.ndarray) -> bool:
    """Whether H x W x 3 pixels are grey but for a few, such as those of a pointer or a label."""
    return bool(np.mean(np.ptp(_sample(pixels), axis=1) > 8) < 0.01)


def find_palette(plot: np.ndarray) -> Palette:
    """The palette that best explains H x W x 3 pixels: grey, a known one, or one traced from the pixels."""
    sample = _sample(plot)

    def fitted(name: str, colours: np.ndarray) -> Palette:
        distance = np.minimum(_nearest(sample, colours)[1], _FOREIGN)
        return Palette(name, colours, float(np.sqrt(np.mean(distance**2))))

    known = min((fitted(*named) for named in _named().items()), key=lambda palette: palette.misfit)
    if known.misfit <= _EXACT:
        return known
    traced = fitted("traced from its colours", _trace_palette(plot))
    # A traced palette bends to JPEG's noise too, so it must fit clearly better.
    margin = 1.5 if known.misfit <= _FOREIGN / 2 else 1.3
    return traced if margin * traced.misfit + _EXACT < known.misfit else known


def undo_palette(plot: np.ndarray, palette: Palette) -> np.ndarray:
    """H x W x 3 pixels as their places in the palette, from 0 to 255. Labels take their neighbours' value."""
    packed = plot[..., 0].astype(np.int32) << 16 | plot[..., 1].astype(np.int32) << 8 | plot[..., 2]
    table = np.zeros(1 << 24, np.uint8)
    table[packed] = 1
    used = np.flatnonzero(table)
    place, distance = _nearest(np.column_stack([used >> 16, used >> 8 & 255, used & 255]), palette.colours)
    table[used] = distance > _FOREIGN + 5 * palette.misfit
    is_foreign = table[packed].view(bool)
    table[used] = place
    levels = table[packed]
    for axis in (1, 0):  # along the line first, where echoes change least
        own = np.expand_dims(np.arange(levels.shape[axis], dtype=np.int32), 1 - axis)
        source = np.maximum.accumulate(np.where(is_foreign, 0, own), axis)
        levels, is_foreign = (np.take_along_axis(values, source, axis) for values in (levels, is_foreign))
    return levels


@cache
def _named() -> dict[str, np.ndarray]:
    from matplotlib import colormaps

    places = np.linspace(0, 1, LEVELS)
    tables = {name: colormaps[name](places, bytes=True)[:, :3] for name in _NAMED}
    return {GREY.name: GREY.colours, **tables}


def _sample(pixels: np.ndarray) -> np.ndarray:
    """At random, since even steps could fall in with a grid."""
    rows, columns = np.random.default_rng(0).integers(0, pixels.shape[:2], (_SAMPLE_PIXELS, 2)).T
    return pixels[rows, columns]


def _nearest(pixels: np.ndarray, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of N x 3 pixels, the index of the nearest colour and its distance."""
    points, targets = ((values.astype(np.float32) - 128) @ _WEIGHTS for values in (pixels, colours))
    half_squares = (targets**2).sum(axis=1) / 2
    parts = np.array_split(points, len(points) // 2048 + 1)  # each stays in the processor's cache
    index = np.concatenate([(half_squares - part @ targets.T).argmin(axis=1) for part in parts])
    return index, np.linalg.norm(points - targets[index], axis=1)


def _trace_palette(plot: np.ndarray) -> np.ndarray:
    """The path through colour space that the pixels lie along, for palettes that no table lists.

    Amplitude changes smoothly, so colours that often touch are neighbours in the palette. The second
    eigenvector of the graph of those contacts puts them in order.
    """
    from PIL import Image

    plot = np.ascontiguousarray(plot[:, :: max(plot[..., 0].size >> 17, 1)])
    clustered = Image.fromarray(plot).quantize(_CLUSTERS, Image.Quantize.FASTOCTREE, kmeans=0)
    label = np.unique(np.asarray(clustered), return_inverse=True)[1].reshape(plot.shape[:2])
    counts = np.bincount(label.ravel())
    n = len(counts)
    centres = np.column_stack([np.bincount(label.ravel(), plot[..., c].ravel()) / counts for c in range(3)])
    if n < 3:
        return np.linspace(centres[0], centres[-1], LEVELS)
    contacts = np.bincount((label[1:] * n + label[:-1]).ravel(), minlength=n * n).reshape(n, n)
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    paths = []
    for reach in (25, 60, 150):  # JPEG's blends can short-cut the graph at one reach, but seldom at all
        affinity = np.sqrt(contacts + contacts.T + 0.01) * (np.exp(-((apart / reach) ** 2)) + 1e-6)
        np.fill_diagonal(affinity, 0)
        scale = affinity.sum(axis=1) ** -0.5
        order = np.argsort(np.linalg.eigh(affinity * scale * scale[:, None])[1][:, -2] * scale)
        # Common colours pull the path toward them, and away from those blends.
        near = np.exp(-(((np.arange(n)[:, None] - np.arange(n)) / 1.5) ** 2)) * counts[order]
        paths.append(near @ centres[order] / near.sum(axis=1, keepdims=True))
    path = min(paths, key=lambda path: _along(path)[-1])  # a wrong order doubles back
    if (path[-1] - path[0]) @ (2, 1, -1) < 0:  # by custom, positive is the redder or brighter end
        path = path[::-1]
    along = _along(path)
    return np.column_stack([np.interp(np.linspace(0, along[-1], LEVELS), along, part) for part in path.T])


def _along(path: np.ndarray) -> np.ndarray:
    return np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
