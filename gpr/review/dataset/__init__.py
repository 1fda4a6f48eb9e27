"""A review's checked stretches as labelled images, split by block of chainage."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from detection.labels import LabelError, LabelSet
from detection.labels.classes import resolve_classes
from detection.labels.source import LabelFolder
from gpr.phrases import Translator
from gpr.processing.engine.threads import serial_blas
from gpr.review.dataset.checked import checked_files
from gpr.review.dataset.cutting import cuts_of
from gpr.review.dataset.splitting import grouped, split_by_block
from gpr.review.folder import OutputFolder
from gpr.simulate.truth import CLASSES

__all__ = ["checked_labels", "split_by_block"]


def checked_labels(
    out: Path, scratch: Path, rename: Mapping[str, str], drop: Sequence[str], classes: Sequence[str]
) -> LabelSet:
    """With a group for each image, and no split yet. The images are drawn into `scratch`."""
    results = OutputFolder(out).now().results
    notes = [f"{file}: {notice.told(Translator())}" for file, notice in results.notices]
    with serial_blas():
        cuts = cuts_of(checked_files(results, out, notes), scratch)
    if not cuts:
        raise LabelError(*notes, f"{out}: no stretch is checked yet; do that with `gpr review`")
    used = {mark.name for cut in cuts for mark in cut.image.marks}
    images = tuple(grouped(cuts, results.record.survey.alignment))
    labels = LabelSet(CLASSES if used <= set(CLASSES) else results.classes, images)
    labels = resolve_classes(source := LabelFolder(scratch), labels, rename, drop, classes)
    source.stop_at_faults()
    return replace(labels, notes=(*notes, *source.notes))
