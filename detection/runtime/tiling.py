"""An image of any width, seen through overlapping tiles, with each object found once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from detection.runtime.framing import tile_starts
from detection.runtime.overlap import iou
from detection.runtime.predictor import Predictor
from detection.runtime.suppression import Detections

_TILES_PER_BATCH = 16
#: Two boxes are one object if they agree this well where both their tiles can see.
_SEAM_IOU = 0.2


@dataclass(frozen=True)
class TileWindow:
    """What one tile saw, in the whole image's pixels."""

    start: float
    stop: float
    found: Detections


def scan(
    predictor: Predictor,
    columns: Callable[[int, int], np.ndarray],
    width: int,
    overlap: int,
    score_threshold: float,
) -> Iterator[TileWindow]:
    """Run the model along an image one tile high, whose `columns(start, stop)` are asked for as needed."""
    tile_width = predictor.card.tile_size[1]
    starts = tile_starts(width, tile_width, overlap)
    for first in range(0, len(starts), _TILES_PER_BATCH):
        group = starts[first : first + _TILES_PER_BATCH]
        strip = columns(group[0], min(group[-1] + tile_width, width))
        # A blank margin would look like the end of something; a mirror image looks like more of the same.
        strip = np.pad(strip, ((0, 0), (0, max(tile_width - width, 0)), (0, 0)), mode="symmetric")
        batch = np.stack([strip[:, start - group[0] :][:, :tile_width] for start in group])
        for start, found in zip(group, predictor.predict(batch, score_threshold), strict=True):
            stop = min(start + tile_width, width)
            boxes = _between(found.boxes + np.array([start, 0, start, 0]), start, stop)
            yield TileWindow(
                start, stop, Detections(boxes, found.scores, found.labels)[boxes[:, 2] > boxes[:, 0]]
            )


def join(tiles: Iterator[TileWindow]) -> Detections:
    """One box for each object, however many tiles it crosses, best first.

    Each tile speaks for the stretch up to the middle of its overlaps, where it has the better view.
    """
    seen = list(tiles)
    seams = [-np.inf, *((a.stop + b.start) / 2 for a, b in pairwise(seen)), np.inf]
    chains: list[list[tuple[int, int]]] = []
    before: list[list[tuple[int, int]]] = []
    for index, tile in enumerate(seen):
        partners = _partners(seen[index - 1], tile) if index else {}
        before = [before[partners[row]] if row in partners else [] for row in range(len(tile.found))]
        chains += [chain for chain in before if not chain]
        for row, chain in enumerate(before):
            chain.append((index, row))

    boxes, scores, labels = [], [], []
    for chain in chains:
        pieces = np.array([seen[index].found.boxes[row] for index, row in chain])
        own = np.array([_between(box, *seams[i : i + 2]) for box, (i, _) in zip(pieces, chain, strict=True)])
        lengths = own[:, 2] - own[:, 0]
        if len(chain) == 1 and lengths[0] < (pieces[0, 2] - pieces[0, 0]) / 2:
            continue  # mostly in a neighbour's stretch, and the neighbour saw nothing
        piece_scores = np.array([seen[index].found.scores[row] for index, row in chain])
        piece_labels = np.array([seen[index].found.labels[row] for index, row in chain])
        speaking = lengths > 0 if lengths.any() else np.ones(len(chain), bool)
        votes = piece_scores * (lengths + 1e-3)
        boxes.append([*pieces[speaking, :2].min(0), *pieces[speaking, 2:].max(0)])
        scores.append(piece_scores[speaking].max())
        labels.append(np.bincount(piece_labels, votes).argmax())
    joined = Detections(np.reshape(boxes, (-1, 4)), np.array(scores, float), np.array(labels, np.int64))
    return joined[np.argsort(-joined.scores, kind="stable")]


def _between(boxes: np.ndarray, left: float, right: float) -> np.ndarray:
    return np.clip(boxes, (left, -np.inf, left, -np.inf), (right, np.inf, right, np.inf))


def _partners(left: TileWindow, right: TileWindow) -> dict[int, int]:
    """For boxes of the right tile, the box of the left one that is the same object. Sure pairs go first."""
    a, b = (_between(tile.found.boxes, right.start, left.stop) for tile in (left, right))
    agreement = iou(a[:, None], b[None])
    merit = (agreement > _SEAM_IOU) * agreement * np.outer(left.found.scores, right.found.scores)
    partners = {}
    while merit.any():
        row, column = np.unravel_index(merit.argmax(), merit.shape)
        partners[int(column)] = int(row)
        merit[row], merit[:, column] = 0, 0
    return partners
