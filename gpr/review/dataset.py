"""A review's checked stretches as labelled pictures, split by block of chainage."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from detection.labels import LabelError, LabelledPicture, LabelSet, Mark, split_labels
from detection.labels.classes import settle_classes
from detection.labels.source import Source as LabelSource
from gpr.errors import attempted
from gpr.lining.stored_picture import save_picture
from gpr.phrases import Words
from gpr.processing.threads import serial_blas
from gpr.review.blocks import MOST_COLUMNS, TAIL_COLUMNS, Stretch, blocks_of
from gpr.review.edits import Source
from gpr.review.folder import Folder
from gpr.review.raw_files import job_now
from gpr.simulate.truth import CLASSES
from gpr.survey.examination.examined import chained
from gpr.survey.examination.job_picture import JobPicture
from gpr.survey.examination.judged import CONFIRMED
from gpr.survey.grading.checking import shown_part, unreviewed_spans
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.passes import Pass
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.spans import common, length_within, total_length, united, without

#: A checked stretch under this many columns shows too little to learn from.
_SLIVER_COLUMNS = 32
#: An image cannot be cut, so it joins the blocks that it overlaps by this share of the shorter.
_SAME_BLOCK = 0.1


@dataclass(frozen=True)
class _Checked:
    """A file with something checked in it."""

    line: LineResult
    one: Pass
    path: Path
    seen: JobPicture
    spans: np.ndarray

    @property
    def defects(self) -> list[Defect]:
        return [defect for defect in self.line.defects if defect.verdict in CONFIRMED and defect.is_placed]

    @property
    def site(self) -> str:
        """Files of one site share their places."""
        return "" if self.line.track.unit == "chainage" else self.one.opened.digest

    def columns(self, places: Sequence[float]) -> list[float]:
        traces = self.seen.evened(self.one.placement.trace(places))
        return sorted(self.seen.picture.along.position_of(traces).tolist())

    def stretch(self, start: float, end: float) -> Stretch:
        left, right = self.columns([start, end])
        return Stretch(start, end, (end - start) / max(right - left, 1e-9))


@dataclass(frozen=True)
class _Cut:
    picture: LabelledPicture
    site: str
    block: tuple[float, float]


def checked_labels(
    out: Path, scratch: Path, rename: Mapping[str, str], drop: Sequence[str], classes: Sequence[str]
) -> LabelSet:
    """With a group for each picture, and no split yet. The pictures are drawn into `scratch`."""
    results = Folder(out).now().results
    notes = [f"{file}: {notice.told(Words())}" for file, notice in results.notices]
    with serial_blas():
        files = _checked_files(results, out, notes)
        cuts = [_image(file) for file in files if file.one.opened.job.is_image]
        radar = [file for file in files if not file.one.opened.job.is_image]
        for site in dict.fromkeys(file.site for file in radar):
            cuts += _blocks([file for file in radar if file.site == site], scratch)
    if not cuts:
        raise LabelError(*notes, f"{out}: no stretch is checked yet; do that with `gpr review`")
    used = {mark.name for cut in cuts for mark in cut.picture.marks}
    labels = LabelSet(CLASSES if used <= set(CLASSES) else results.classes, tuple(_grouped(results, cuts)))
    labels = settle_classes(source := LabelSource(scratch), labels, rename, drop, classes)
    source.stop_at_faults()
    return replace(labels, notes=(*notes, *source.notes))


def split_by_block(labels: LabelSet, val: float, test: float, seed: int) -> LabelSet:
    """Training and validation both get defects, or the one would learn and the other prove nothing."""
    counts = Counter(picture.group for picture in labels.pictures for _ in picture.marks)
    if len(counts) < 2:
        raise LabelError(
            f"Confirmed defects lie in {len(counts)} checked block(s), and training and validation need one "
            "each; check more of the tunnel"
        )
    dealt = split_labels(labels, val=val, test=test, seed=seed)
    splits = {picture.group: picture.split for picture in dealt.pictures}
    counts = Counter(picture.group for picture in dealt.pictures for _ in picture.marks)
    for split in ("train", "val"):
        held = Counter(splits[group] for group in counts)
        spare = [group for group in counts if held[splits[group]] > 1 or splits[group] == "test"]
        if spare and not held[split]:
            splits[(max if split == "train" else min)(spare, key=counts.__getitem__)] = split
    pictures = tuple(replace(picture, split=splits[picture.group]) for picture in dealt.pictures)
    return dealt if pictures == dealt.pictures else split_labels(replace(labels, pictures=pictures))


def _checked_files(results: Results, out: Path, notes: list[str]) -> list[_Checked]:
    files, faults, taken = [], [], set[str]()
    for line in results.lines:
        for one in line.owned:
            spans, source = (
                shown_part(one, line.owned, one.examined.inspection.checked),
                Source.of(one.opened),
            )
            if not len(spans) or source.key in taken:  # a copy of a file would be both learnt and tested
                continue
            taken.add(source.key)
            file, error, _ = attempted(partial(_opened, results, out, line, one, spans), one.run.entry.path)
            faults += [f"{one.run.entry.label}: {error}"] if error else []
            if file and (file := _judged_part(file, notes)):
                files.append(file)
    if faults:
        raise LabelError(*faults)
    return files


def _opened(results: Results, out: Path, line: LineResult, one: Pass, spans: np.ndarray) -> _Checked:
    job = job_now(one.opened, results.record, out)
    return _Checked(line, one, job.path, JobPicture(job), spans)


def _judged_part(file: _Checked, notes: list[str]) -> _Checked | None:
    """Without the findings that nobody has judged, and without stubs of defects that lie mostly outside."""
    line, name, whole = file.line, file.one.run.entry.label, file.one.placement.span
    column = file.stretch(*whole).column
    if count := sum(len(common(unreviewed_spans([d]), file.spans)) > 0 for d in line.defects):
        notes.append(f"{name}: {count} finding(s) in its checked stretches have no verdict, and are left out")
    if file.one.opened.job.is_image:
        if count or total_length(without(united([whole]), line.marked)) > column:
            notes.append(f"{name}: an image is used only if all of it is checked")
            return None
        return file
    stubs = united(
        (d.start - TAIL_COLUMNS * column, d.end + TAIL_COLUMNS * column)
        for d in file.defects
        if 0 < 2 * length_within(line.marked, d.start, d.end) < d.end - d.start
    )
    spans = without(without(file.spans, unreviewed_spans(line.defects, TAIL_COLUMNS * column)), stubs)
    return replace(file, spans=spans[spans[:, 1] - spans[:, 0] >= _SLIVER_COLUMNS * column])


def _blocks(files: list[_Checked], scratch: Path) -> Iterator[_Cut]:
    defects = [np.reshape([(d.start, d.end) for d in file.defects], (-1, 2)) for file in files]
    stretches = [file.stretch(*span) for file in files for span in file.spans.tolist()]
    in_sight = [
        own[[len(common(united([d]), f.spans)) > 0 for d in own]]
        for f, own in zip(files, defects, strict=True)
    ]
    blocks = np.reshape(blocks_of(stretches, np.concatenate(in_sight)), (-1, 2))
    for file, own in zip(files, in_sight, strict=True):
        for low, high in file.spans.tolist():
            for block in blocks[(blocks[:, 1] > low) & (blocks[:, 0] < high)].tolist():
                piece = file.stretch(max(block[0], low), min(block[1], high))
                is_wide = piece.end - piece.start > MOST_COLUMNS * piece.column
                for places in blocks_of([piece], own) if is_wide else [(piece.start, piece.end)]:
                    if picture := _picture(file, places, scratch):
                        yield _Cut(picture, file.site, (block[0], block[1]))


def _picture(file: _Checked, places: tuple[float, float], scratch: Path) -> LabelledPicture | None:
    picture, (left, right) = file.seen.picture, file.columns(places)
    first, last = max(math.ceil(left), 0), min(math.floor(right), picture.drawn_columns)
    if last - first < _SLIVER_COLUMNS:
        return None
    path = scratch / f"{_stem(file)}-{first:07}.png"
    save_picture(picture.pixels(first, last), path)
    boxes = [
        (
            defect.label,
            np.subtract(file.columns([defect.start, defect.end]), first),
            picture.down.position_of(samples),
        )
        for defect, samples in _defects_in(file, places)
    ]
    marks = _marks(boxes, last - first, picture.recorded_rows)
    extra = _origin(file, places) | {"columns": [first, last]}
    return LabelledPicture(path, path.name, last - first, picture.scale.rows, marks, extra=extra)


def _image(file: _Checked) -> _Cut:
    (height, width), placement = file.one.opened.job.shape, file.one.placement
    boxes = [
        (defect.label, np.sort(placement.trace([defect.start, defect.end])) + 0.5, samples + 0.5)
        for defect, samples in _defects_in(file, placement.span)
    ]
    name, extra = _stem(file) + file.path.suffix, _origin(file, placement.span)
    picture = LabelledPicture(file.path, name, width, height, _marks(boxes, width, height), extra=extra)
    return _Cut(picture, file.site, placement.span)


def _defects_in(file: _Checked, places: tuple[float, float]) -> Iterator[tuple[Defect, np.ndarray]]:
    """Each with its upper and lower sample. One that was confirmed in an overlapping file is here too."""
    for defect in file.defects:
        if parts := [part for part in defect.parts if part.end > places[0] and part.start < places[1]]:
            times = np.array([p.times for p in [p for p in parts if p.source is file.one] or parts])
            yield defect, file.one.sample([times.min(), times.max()])


def _marks(boxes: list[tuple[str, np.ndarray, np.ndarray]], width: int, height: int) -> tuple[Mark, ...]:
    cut = ((label, xs.clip(0, width).tolist(), ys.clip(0, height).tolist()) for label, xs, ys in boxes)
    return tuple(
        Mark(label, (x0, y0, x1, y1)) for label, (x0, x1), (y0, y1) in cut if min(x1 - x0, y1 - y0) >= 1
    )


def _stem(file: _Checked) -> str:
    return f"{file.one.index:03}-" + re.sub(r"[^\w+-]", "_", file.one.run.entry.path.stem)[:40]


def _origin(file: _Checked, places: tuple[float, float]) -> dict[str, object]:
    entry, traces = file.one.run.entry, np.sort(file.one.placement.trace(places)).round(1).tolist()
    return {"file": entry.name, "channel": entry.reading.channel or 0, "traces": traces}


def _grouped(results: Results, cuts: list[_Cut]) -> Iterator[LabelledPicture]:
    def is_same(a: _Cut, b: _Cut) -> bool:
        shared = min(a.block[1], b.block[1]) - max(a.block[0], b.block[0])
        return shared > _SAME_BLOCK * min(a.block[1] - a.block[0], b.block[1] - b.block[0])

    written = results.record.survey.alignment.written
    for site in dict.fromkeys(cut.site for cut in cuts):
        for group in chained([cut for cut in cuts if cut.site == site], lambda cut: cut.block, is_same):
            start = min(cut.block[0] for cut in group)
            name = f"{site[:12]} from {start:.1f}" if site else written(start)
            yield from (replace(cut.picture, group=name) for cut in group)
