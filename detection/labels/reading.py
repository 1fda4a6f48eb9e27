"""One way in for every label format."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from detection.errors import LabelError
from detection.labels import coco, masks, voc, yolo
from detection.labels.classes import resolve_classes
from detection.labels.given_split import with_given_split
from detection.labels.model import LabelledPicture, LabelSet, some
from detection.labels.source import LabelFolder, folded

FORMATS: dict[str, Any] = {"coco": coco, "yolo": yolo, "voc": voc, "masks": masks}


def read_labels(
    folder: str | Path,
    *,
    format: str | None = None,
    rename: Mapping[str, str] | None = None,
    drop: Sequence[str] = (),
    classes: Sequence[str] = (),
    mask_classes_by_folder: bool | None = None,
) -> LabelSet:
    """The labelled images in a folder, by name, with the groups and the split that come with them.

    Renaming two classes to one name joins them. A dropped class loses its boxes and keeps its images.
    `classes` fixes the names and their order. A `LabelError` lists every fault at once.

    Example: ``read_labels("labelled", rename={"cavities": "KD"}).part("train")``
    """
    if not Path(folder).is_dir():
        raise LabelError(f"{folder}: no such folder")
    source = LabelFolder(Path(folder))
    format, files = _label_files(source, format)
    options = {"by_folder": mask_classes_by_folder} if format == "masks" else {}
    labels = FORMATS[format].read(source, files, **options)
    images = sorted(with_given_split(source, _once_each(source, labels.pictures)), key=lambda p: p.name)
    labels = resolve_classes(source, replace(labels, pictures=tuple(images)), rename or {}, drop, classes)
    source.stop_at_faults()
    if turned := [p.name for p in labels.pictures if p.marks and p.path in source.turned_unchecked]:
        source.notes.append(
            f"{len(turned)} images are turned upright by their EXIF rotation, and their labels do not say "
            f"whether they were drawn so. Check their boxes: {some(turned)}"
        )
    return replace(labels, notes=tuple(source.notes))


def _once_each(source: LabelFolder, images: Sequence[LabelledPicture]) -> list[LabelledPicture]:
    """Copies of a label file count once. Files that disagree about an image are a fault."""
    kept: dict[str, LabelledPicture] = {}
    copied = []
    for image in images:
        if (first := kept.setdefault(image.name, image)) is image:
            continue
        boxes = (
            {(folded(m.name), tuple(round(x, 1) for x in m.box)) for m in p.marks} for p in (first, image)
        )
        if next(boxes) != next(boxes):
            source.faults.append(f"{image.name}: it is labelled twice over, with different boxes")
        elif any(len({getattr(p, key) for p in (first, image)} - {None}) > 1 for key in ("split", "group")):
            source.faults.append(f"{image.name}: it is labelled twice over, in different splits or groups")
        kept[image.name] = replace(first, split=first.split or image.split, group=first.group or image.group)
        copied.append(image.name)
    if copied := list(dict.fromkeys(copied)):
        source.notes.append(
            f"{len(copied)} images have the same labels twice, which count once: {some(copied)}"
        )
    return list(kept.values())


def _label_files(source: LabelFolder, format: str | None) -> tuple[str, list[Path]]:
    if format is not None and format not in FORMATS:
        raise LabelError(f"The format '{format}' is none of {', '.join(FORMATS)}")
    names = [format] if format else list(FORMATS)
    found = {name: files for name in names if (files := FORMATS[name].label_files(source))}
    if len(found) == 1:
        return found.popitem()
    source.stop_at_faults()
    if not found:
        raise LabelError(f"{source.root}: it holds no labels in the format {' or '.join(names)}")
    examples = " and ".join(f"{name} ({source.name(files[0])})" for name, files in found.items())
    raise LabelError(f"{source.root}: it holds labels as {examples}; name the format to use")
