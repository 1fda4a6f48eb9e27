"""Checked files as images with their boxes."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from detection.labels import LabelledPicture, Mark
from gpr.lining.stored_bscan import save_bscan
from gpr.review.dataset.blocks import MOST_COLUMNS, blocks_of
from gpr.review.dataset.checked import SLIVER_COLUMNS, CheckedFile
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.spans import intersection, union


@dataclass(frozen=True)
class Cut:
    image: LabelledPicture
    site: str
    block: tuple[float, float]


def cuts_of(files: list[CheckedFile], scratch: Path) -> list[Cut]:
    """An image file stays whole. B-scans are drawn into `scratch`."""
    cuts = [_whole_image(file) for file in files if file.result.is_image]
    radar = [file for file in files if not file.result.is_image]
    for site in dict.fromkeys(file.site for file in radar):
        cuts += _blocks([file for file in radar if file.site == site], scratch)
    return cuts


def _blocks(files: list[CheckedFile], scratch: Path) -> Iterator[Cut]:
    stretches = [file.stretch(*span) for file in files for span in file.spans.tolist()]
    in_sight = [_in_sight(file) for file in files]
    blocks = np.reshape(blocks_of(stretches, np.concatenate(in_sight)), (-1, 2))
    for file, own in zip(files, in_sight, strict=True):
        for low, high in file.spans.tolist():
            for block in blocks[(blocks[:, 1] > low) & (blocks[:, 0] < high)].tolist():
                piece = file.stretch(max(block[0], low), min(block[1], high))
                is_wide = piece.end - piece.start > MOST_COLUMNS * piece.column
                for places in blocks_of([piece], own) if is_wide else [(piece.start, piece.end)]:
                    if image := _bscan_image(file, places, scratch):
                        yield Cut(image, file.site, (block[0], block[1]))


def _in_sight(file: CheckedFile) -> np.ndarray:
    """The ends of the defects that reach into its checked stretches."""
    spans = [(defect.start, defect.end) for defect in file.defects]
    return np.reshape([span for span in spans if len(intersection(union([span]), file.spans))], (-1, 2))


def _bscan_image(file: CheckedFile, places: tuple[float, float], scratch: Path) -> LabelledPicture | None:
    bscan, (left, right) = file.seen.bscan, file.columns(places)
    first, last = max(math.ceil(left), 0), min(math.floor(right), bscan.drawn_columns)
    if last - first < SLIVER_COLUMNS:
        return None
    path = scratch / f"{_stem(file)}-{first:07}.png"
    save_bscan(bscan.pixels(first, last), path, bscan.scale.recipe)
    boxes = [
        (
            defect.label,
            np.subtract(file.columns([defect.start, defect.end]), first),
            bscan.down.position_of(samples),
        )
        for defect, samples in _defects_in(file, places)
    ]
    marks = _marks(boxes, last - first, bscan.recorded_rows)
    extra = _origin(file, places) | {"columns": [first, last]}
    return LabelledPicture(path, path.name, last - first, bscan.scale.rows, marks, extra=extra)


def _whole_image(file: CheckedFile) -> Cut:
    (height, width), placement = file.result.shape, file.result.placement
    boxes = [
        (defect.label, np.sort(placement.trace([defect.start, defect.end])) + 0.5, samples + 0.5)
        for defect, samples in _defects_in(file, placement.span)
    ]
    name, extra = _stem(file) + file.path.suffix, _origin(file, placement.span)
    image = LabelledPicture(file.path, name, width, height, _marks(boxes, width, height), extra=extra)
    return Cut(image, file.site, placement.span)


def _defects_in(file: CheckedFile, places: tuple[float, float]) -> Iterator[tuple[Defect, np.ndarray]]:
    """Each with its upper and lower sample. One that was confirmed in an overlapping file is here too."""
    for defect in file.defects:
        if parts := [part for part in defect.parts if part.end > places[0] and part.start < places[1]]:
            times = np.array([p.times for p in [p for p in parts if p.source is file.result] or parts])
            yield defect, file.result.sample([times.min(), times.max()])


def _marks(boxes: list[tuple[str, np.ndarray, np.ndarray]], width: int, height: int) -> tuple[Mark, ...]:
    cut = ((label, xs.clip(0, width).tolist(), ys.clip(0, height).tolist()) for label, xs, ys in boxes)
    return tuple(
        Mark(label, (x0, y0, x1, y1)) for label, (x0, x1), (y0, y1) in cut if min(x1 - x0, y1 - y0) >= 1
    )


def _stem(file: CheckedFile) -> str:
    return f"{file.result.index:03}-" + re.sub(r"[^\w+-]", "_", file.result.entry.path.stem)[:40]


def _origin(file: CheckedFile, places: tuple[float, float]) -> dict[str, object]:
    entry, traces = file.result.entry, np.sort(file.result.placement.trace(places)).round(1).tolist()
    return {"file": entry.name, "channel": entry.reading.channel or 0, "traces": traces}
