"""Bringing an image to the model's scale, as the deployed model will."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from mmdet.registry import TRANSFORMS

from detection.runtime.framing import Framing
from detection.runtime.overlap import size


@dataclass(frozen=True)
class Drawing:
    """uint8 pixels, H x W x 3, in which the file's point (x, y) lies at ((x, y) - `origin`) * `zoom`."""

    pixels: np.ndarray
    origin: tuple[float, float] = (0, 0)
    zoom: tuple[float, float] = (1, 1)


@dataclass(frozen=True)
class Tiling:
    """How a framed image is cut into tiles. It travels with the image, as its `tiling`."""

    framing: Framing
    tile_size: tuple[int, ...]


@TRANSFORMS.register_module()
class FrameImage:
    """Resizes an image for tiles of `tile_size` (height, width). The other arguments are `Framing`'s.

    Export writes these settings into the model's card. An application that makes its own channels from a
    file overrides `draw`, and they then reach the network in the order drawn.

    Example: ``dict(type="FrameImage", tile_size=(256, 256), mode="stretch", levelled=True)``
    """

    #: The order of the channels that it hands on, as steps into those of the model file's input.
    channel_step = -1

    def __init__(self, tile_size: Sequence[int], **framing: Any) -> None:
        self.tile_size, self.framing = tuple(tile_size), Framing(**framing)

    def draw(self, results: dict) -> Drawing:
        """The model file's channels, which for a photo are RGB."""
        return Drawing(results["img"][..., ::-1])

    def card_fields(self) -> dict[str, Any]:
        """What the model's card must say for its images to be made as here."""
        return {"tile_size": self.tile_size, "framing": self.framing}

    def __call__(self, results: dict) -> dict:
        drawing = self.draw(results)
        pixels, zoom = self.framing.resize(drawing.pixels, self.tile_size)
        factors = np.multiply(drawing.zoom, zoom)
        results.update(
            img=np.ascontiguousarray(pixels[..., :: self.channel_step]),
            img_shape=pixels.shape[:2],
            scale_factor=tuple(factors.tolist()),
            origin=drawing.origin,
            tiling=Tiling(
                replace(self.framing, fill=self.framing.fill[:: self.channel_step]), self.tile_size
            ),
        )
        if "gt_bboxes" in results:
            boxes = results["gt_bboxes"]
            moved = file_to_frame(np.asarray(getattr(boxes, "tensor", boxes)), results)
            kept = (size(moved) > 0).all(1)
            results["gt_bboxes"] = moved[kept] if isinstance(boxes, np.ndarray) else type(boxes)(moved[kept])
            for key in {"gt_bboxes_labels", "gt_ignore_flags"} & results.keys():
                results[key] = results[key][kept]
        return results


def file_to_frame(boxes: np.ndarray, results: dict) -> np.ndarray:
    """Boxes in the file's pixels, moved to those of `results["img"]` and cut to it."""
    moved = (boxes - np.tile(results.get("origin", (0, 0)), 2)) * np.tile(
        results.get("scale_factor", (1, 1)), 2
    )
    return moved.clip(0, results["img"].shape[1::-1] * 2).astype(np.float32)
