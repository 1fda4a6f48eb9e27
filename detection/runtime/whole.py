"""What a model finds in a whole image, however many tiles that takes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import Protocol

import numpy as np

from detection.errors import DetectionError
from detection.runtime.card import ModelCard
from detection.runtime.framing import Framing, ImageFrame
from detection.runtime.suppression import Detections
from detection.runtime.tiling import TileWindow, join

_TILES_PER_BATCH = 8


class TilePredictor(Protocol):
    """Such as a `Predictor`."""

    card: ModelCard

    def predict(self, batch: np.ndarray, score_threshold: float | None) -> list[Detections]: ...


def detect(
    predictor: TilePredictor,
    image: np.ndarray,
    score_threshold: float | None = None,
    wrap: str | None = None,
) -> Detections:
    """Boxes in the pixels of a uint8 image, H x W x 3, framed as the model's card says.

    With `wrap` ("x" or "y") the image is a cylinder unrolled along that axis. An object across the seam is
    then one box, which ends beyond the image's far edge.

    Example: ``detect(Predictor("model.onnx"), read_picture("part.png")).boxes``
    """
    framing = predictor.card.framing
    if framing is None:
        raise DetectionError("This model was not trained on image files: its card has no framing.")
    if wrap is not None:
        return _detect_round(predictor, framing, image, score_threshold, wrap)
    frames = framing.frames(image, predictor.card.tile_size)
    return detect_in_frames(lambda tiles: predictor.predict(tiles, score_threshold), [frames])[0]


def detect_in_frames(
    predict: Callable[[np.ndarray], list[Detections]], images: Sequence[Iterable[ImageFrame]]
) -> list[Detections]:
    """Each image's boxes, from its tiles. `predict` takes batches, which may hold tiles of several images."""
    frames = ((number, frame) for number, own in enumerate(images) for frame in own)
    seen: list[list] = [[] for _ in images]
    while batch := list(islice(frames, _TILES_PER_BATCH)):
        results = predict(np.stack([frame.pixels for _, frame in batch]))
        for (number, frame), found in zip(batch, results, strict=True):
            seen[number].append((frame.window, replace(found, boxes=found.boxes / np.tile(frame.zoom, 2))))
    return [merge(own) for own in seen]


def merge(seen: Iterable[tuple[Sequence[float], Detections]]) -> Detections:
    """Join the boxes of one image's windows. Each box has the image's scale and its window's origin."""
    placed = []
    for (x0, y0, x1, y1), found in sorted(seen, key=lambda pair: (pair[0][1], pair[0][0])):
        boxes = np.clip(found.boxes + np.array([x0, y0] * 2), [x0, y0] * 2, [x1, y1] * 2)
        inside = replace(found, boxes=boxes)[(boxes[:, 2:] > boxes[:, :2]).all(1)]
        placed.append(((y0, y1), TileWindow(x0, x1, inside)))
    rows = [
        TileWindow(top, bottom, _transposed(_joined([tile for _, tile in row])))
        for (top, bottom), row in groupby(placed, key=lambda pair: pair[0])
    ]
    return _transposed(_joined(rows))


def _joined(tiles: list[TileWindow]) -> Detections:
    return tiles[0].found if len(tiles) == 1 else join(iter(tiles))


def _transposed(found: Detections) -> Detections:
    return replace(found, boxes=found.boxes[:, [1, 0, 3, 2]])


def _shifted(found: Detections, along: float | np.ndarray) -> Detections:
    return replace(found, boxes=found.boxes + np.multiply.outer(along, [1, 0, 1, 0]))


def _detect_round(
    predictor: TilePredictor, framing: Framing, image: np.ndarray, score_threshold: float | None, wrap: str
) -> Detections:
    if wrap not in ("x", "y") or framing.mode != "tiles":
        raise DetectionError("Wrapping needs an axis, x or y, and a model that was trained on tiles.")
    axis = "yx".index(wrap)
    turn = image.shape[axis]
    margin = min(round(predictor.card.tile_size[axis] / framing.scale), turn) // 2
    extended = image.take(np.arange(-margin, turn + margin), axis, mode="wrap")
    along_x = (lambda found: found) if wrap == "x" else _transposed
    found = _shifted(along_x(detect(predictor, extended, score_threshold)), -margin)
    # Two turns laid end to end meet as any two tiles do. The turn round that seam holds each object once.
    found = _joined([TileWindow(at - margin, at + turn + margin, _shifted(found, at)) for at in (0, turn)])
    middles = found.boxes[:, ::2].mean(1)
    found = found[(turn / 2 <= middles) & (middles < 1.5 * turn)]
    return along_x(_shifted(found, -turn * (found.boxes[:, 0] >= turn)))
