"""Random training tiles. Everything is off until a config asks for it, since not all of it suits all data."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Protocol

import cv2
import numpy as np

from detection.datasets.transforms.copy_paste import Cutting, paste
from detection.datasets.transforms.geometric import BoxedImage, covered_shares, view
from detection.datasets.transforms.surface import blend, paint_flaw, paint_stains
from detection.errors import DetectionError
from detection.runtime.framing import Framing

_PASTES, _PAINTS, _CUTOUTS, _TRIES = 3, 3, 3, 5
#: A hole or a patch may hide this much of an object, or all of it. Anything between would mislabel it.
_MOST_HIDDEN = 0.3
_UNBOUNDED = ("noise", "blur")


class Supply(Protocol):
    """Further pictures and objects, with their classes balanced."""

    def random_scene(self, rng: np.random.Generator) -> BoxedImage: ...

    def random_negative(self, rng: np.random.Generator) -> BoxedImage | None: ...

    def random_cutting(self, rng: np.random.Generator) -> Cutting | None: ...


@dataclass(frozen=True)
class AugmentationConfig:
    #: Probabilities.
    flip_x: float = 0.0
    flip_y: float = 0.0
    mosaic: float = 0.0
    cutmix: float = 0.0
    cutout: float = 0.0
    paste: float = 0.0
    blend: float = 0.0
    stain: float = 0.0
    #: The probability that a tile with no object gets painted flaws.
    paint: float = 0.0
    #: The probability that a crop of a larger picture is placed on one of its objects.
    focus: float = 0.5
    #: Each is multiplied or divided by up to 1 + this.
    scale: float = 0.0
    aspect: float = 0.0
    brightness: float = 0.0
    contrast: float = 0.0
    gamma: float = 0.0
    colour: float = 0.0
    #: The largest shift as a share of the tile's side: one number, or (x, y).
    shift: float | Sequence[float] = 0.0
    #: The largest standard deviations, in grey levels and in pixels.
    noise: float = 0.0
    blur: float = 0.0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if np.min(value) < 0 or (np.max(value) > 1 and name not in _UNBOUNDED):
                rule = "0 or more" if name in _UNBOUNDED else "from 0 to 1"
                raise DetectionError(f"augment.{name} is {value}, but must be {rule}.")


class Augmenter:
    def __init__(
        self,
        settings: AugmentationConfig,
        supply: Supply,
        tile_size: Sequence[int],
        framing: Framing,
        flaws: Sequence[tuple[str, int]],
    ) -> None:
        """`flaws` are the kinds that may be painted, each with its label."""
        self.settings, self.supply, self.fill, self.flaws = settings, supply, framing.fill, flaws
        self.extent = np.array(tile_size[::-1])
        self._shift = np.broadcast_to(settings.shift, 2).tolist()
        # A stretched picture never has padding in use, so it is only ever enlarged.
        self._least_factor = 1 if framing.mode == "stretch" else 0

    def tile(self, scene: BoxedImage, rng: np.random.Generator) -> BoxedImage:
        """A new scene of the tile's size. The given one is not changed."""
        settings = self.settings
        tile = (
            self._mosaic(scene, rng)
            if rng.random() < settings.mosaic
            else self._view(scene, self.extent, rng)
        )
        if rng.random() < settings.cutmix and (patch := self._clear(tile, (0.25, 0.6), rng)) is not None:
            self._inlay(tile, self.supply.random_scene(rng), patch, rng)
        for _ in range(rng.integers(_CUTOUTS) + 1 if rng.random() < settings.cutout else 0):
            if (hole := self._clear(tile, (0.05, 0.25), rng)) is not None:
                tile.pixels[hole[1] : hole[3], hole[0] : hole[2]] = self.fill
        if self.flaws and not len(tile.boxes) and rng.random() < settings.paint:
            for which in rng.integers(len(self.flaws), size=rng.integers(_PAINTS) + 1):
                kind, label = self.flaws[which]
                paint_flaw(tile, kind, label, rng)
        if settings.stain and rng.random() < settings.stain:
            paint_stains(tile.pixels, rng)
        tile.pixels = self._exposed(tile.pixels, rng)
        return tile

    def _factors(self, rng: np.random.Generator) -> tuple[float, float]:
        settings = self.settings
        x, y = (-1 if rng.random() < share else 1 for share in (settings.flip_x, settings.flip_y))
        scale, widening = _factor(settings.scale, rng), _factor(settings.aspect, rng) ** 0.5
        return x * scale * widening, y * scale / widening

    def _view(self, scene: BoxedImage, extent: np.ndarray, rng: np.random.Generator) -> BoxedImage:
        seen, within = self._crop(scene, extent, rng)
        is_blended = self.settings.blend and rng.random() < self.settings.blend
        if is_blended and (negative := self.supply.random_negative(rng)):
            seen.pixels = blend(seen.pixels, self._crop(negative, extent, rng)[0].pixels, rng)
        if rng.random() < self.settings.paste:
            for _ in range(rng.integers(_PASTES) + 1):
                if cutting := self.supply.random_cutting(rng):
                    paste(seen, cutting, np.array(self._factors(rng)), within, rng)
        return seen

    def _crop(
        self, scene: BoxedImage, extent: np.ndarray, rng: np.random.Generator
    ) -> tuple[BoxedImage, np.ndarray]:
        """A random view, and the box in it that is not padding. Plain floats beat NumPy on pairs."""
        factors = [math.copysign(max(abs(f), self._least_factor), f) for f in self._factors(rng)]
        is_focused = len(scene.boxes) and rng.random() < self.settings.focus
        box = scene.boxes[rng.integers(len(scene.boxes))].tolist() if is_focused else None
        offset, within = [], [0] * 4
        for axis, (factor, side) in enumerate(zip(factors, extent.tolist(), strict=True)):
            scaled = abs(factor) * scene.pixels.shape[1 - axis]
            turned, spare = scaled * (factor < 0), max(scaled - side, 0)
            if box:
                start = rng.uniform(*box[axis::2]) * factor + turned - rng.uniform(0.1, 0.9) * side
            else:  # overshooting gives the picture's rim as many turns as its middle
                start = rng.uniform(-side / 4, spare + side / 4)
            # With no shift, a small picture lies in the corner, as it will in use.
            corner = round(rng.uniform(-1, 1) * self._shift[axis] * side - min(max(start, 0), spare))
            within[axis::2] = (int(min(max(edge, 0), side)) for edge in (corner, corner + scaled))
            offset.append(corner + turned)
        return view(scene, factors, offset, extent.tolist(), self.fill), np.array(within)

    def _mosaic(self, first: BoxedImage, rng: np.random.Generator) -> BoxedImage:
        (width, height), (x, y) = self.extent, (rng.uniform(0.3, 0.7, 2) * self.extent).astype(int)
        tile = BoxedImage(np.empty((height, width, 3), np.uint8), first.boxes[:0], first.labels[:0])
        quarters = rng.permutation([(0, 0, x, y), (x, 0, width, y), (0, y, x, height), (x, y, width, height)])
        for index, quarter in enumerate(quarters):
            self._inlay(tile, self.supply.random_scene(rng) if index else first, quarter, rng)
        return tile

    def _inlay(
        self, tile: BoxedImage, scene: BoxedImage, place: np.ndarray, rng: np.random.Generator
    ) -> None:
        seen = self._view(scene, place[2:] - place[:2], rng)
        tile.pixels[place[1] : place[3], place[0] : place[2]] = seen.pixels
        tile.add(seen.boxes + place[[0, 1, 0, 1]], seen.labels)

    def _clear(
        self, tile: BoxedImage, shares: tuple[float, float], rng: np.random.Generator
    ) -> np.ndarray | None:
        """A random box that is about to be covered. The objects wholly under it lose their labels."""
        for _ in range(_TRIES):
            extent = np.ceil(rng.uniform(*shares, 2) * self.extent).astype(int)
            corner = rng.integers(0, self.extent - extent + 1)
            cover = np.r_[corner, corner + extent]
            hidden = covered_shares(tile.boxes, cover)
            kept = hidden <= _MOST_HIDDEN
            if (kept | (hidden == 1)).all():
                tile.boxes, tile.labels = tile.boxes[kept], tile.labels[kept]
                return cover
        return None

    def _exposed(self, pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        settings = self.settings
        if settings.blur:
            pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.01, settings.blur))
        if settings.brightness or settings.contrast or settings.gamma or settings.colour:
            mean = pixels[::4, ::4].mean() / 255
            levels = mean + (np.linspace(0, 1, 256) - mean) * _factor(settings.contrast, rng)
            levels = levels.clip(0, 1) ** _factor(settings.gamma, rng) * _factor(settings.brightness, rng)
            table = levels[:, None, None] * [_factor(settings.colour, rng) for _ in range(3)]
            pixels = cv2.LUT(pixels, (255 * table + 0.5).clip(0, 255).astype(np.uint8))
        if settings.noise:  # the same in each channel, so that a grey picture stays grey
            noise = rng.standard_normal(pixels.shape[:2], np.float32) * rng.uniform(0, settings.noise)
            pixels = cv2.add(pixels, cv2.merge([noise] * 3), dtype=cv2.CV_8U)
        return pixels


def _factor(spread: float, rng: np.random.Generator) -> float:
    return (1 + spread) ** rng.uniform(-1, 1)
