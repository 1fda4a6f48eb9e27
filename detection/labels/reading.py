"""One way in for every label format."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from detection.errors import LabelError
from detection.labels import coco, masks, voc, yolo
from detection.labels.classes import resolve_classes
from detection.labels.given_split import with_given_split
from detection.labels.model import LabelSet
from detection.labels.source import LabelFolder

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
    """The labelled pictures in a folder, by name, with the groups and the split that come with them.

    Renaming two classes to one name joins them. A dropped class loses its boxes and keeps its pictures.
    `classes` fixes the names and their order. A `LabelError` lists every fault at once.
    """
    if not Path(folder).is_dir():
        raise LabelError(f"{folder}: no such folder")
    source = LabelFolder(Path(folder))
    format, files = _label_files(source, format)
    options = {"by_folder": mask_classes_by_folder} if format == "masks" else {}
    labels = FORMATS[format].read(source, files, **options)
    times = Counter(picture.name for picture in labels.pictures)
    source.faults += [f"{name}: it is labelled {n} times over" for name, n in times.items() if n > 1]
    pictures = sorted(with_given_split(source, labels.pictures), key=lambda picture: picture.name)
    labels = resolve_classes(source, replace(labels, pictures=tuple(pictures)), rename or {}, drop, classes)
    source.stop_at_faults()
    return replace(labels, notes=tuple(source.notes))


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
