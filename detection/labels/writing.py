"""The data set folder: images/, a COCO file for each split in annotations/, and samples.jpg."""

import json
import shutil
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from detection.errors import LabelError
from detection.labels.contact_sheet import Panel, draw_sheet
from detection.labels.given_split import leaks
from detection.labels.model import FORMAT_VERSION, SPLITS, LabelledPicture, LabelSet
from detection.labels.source import checked_mark, shared_length
from detection.runtime.pictures import read_picture
from gpr_utils.atomic import atomic_path

SHEET_NAME = "samples.jpg"
_SAMPLES = 24


def write_dataset(labels: LabelSet, folder: str | Path) -> None:
    """Copy the images, with their labels, to a new or empty folder, which appears whole or not at all.

    Every image needs a split. Example: ``write_dataset(split_labels(labels), "data")``
    """
    folder = Path(folder).resolve()
    check_free(folder)
    if faults := _faults(labels):
        raise LabelError(*faults)
    # Images that all lie in one folder, which is often images/ itself, do not need it again.
    shared = shared_length(*(PurePosixPath(p.name).parts[:-1] for p in labels.pictures))
    names = {p.name: "/".join(("images", *PurePosixPath(p.name).parts[shared:])) for p in labels.pictures}
    with atomic_path(folder) as draft:
        (draft / "annotations").mkdir(parents=True)
        for image in labels.pictures:
            (draft / names[image.name]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(image.path, draft / names[image.name])
        for split in filter(labels.part, SPLITS):
            content = json.dumps(_coco(labels, split, names))
            (draft / "annotations" / f"{split}.json").write_text(content, "ascii")
        draw_sheet([_panel(labels, image) for image in _samples(labels)], draft / SHEET_NAME)
        if folder.exists():
            folder.rmdir()


def check_free(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise LabelError(f"{folder} is not empty: a data set is written to a new folder")


def _faults(labels: LabelSet) -> list[str]:
    """Labels that a program put together have not been through a reader's checks."""
    faults = leaks(labels.pictures) if labels.pictures else ["There are no images to write"]
    times = Counter(image.name.casefold() for image in labels.pictures)
    for image in labels.pictures:
        try:
            if image.split not in SPLITS:
                raise ValueError(f"its split is {image.split}, not one of {', '.join(SPLITS)}")
            if times[image.name.casefold()] > 1:
                raise ValueError("another image has that name")
            if Path(image.name).anchor or any(part.startswith(".") for part in Path(image.name).parts):
                raise ValueError("its name must be a path inside the data set, and not hidden")
            if Path(image.name).suffix.lower() != image.path.suffix.lower():
                raise ValueError(f"its name must end as its file's does, in {image.path.suffix}")
            for mark in image.marks:
                checked_mark(image, mark.name, mark.box)
                if mark.name not in labels.classes:
                    raise ValueError(f"the class '{mark.name}' is none of {', '.join(labels.classes)}")
        except ValueError as error:
            faults.append(f"{image.name}: {error}")
    return faults


def _coco(labels: LabelSet, split: str, names: dict[str, str]) -> dict[str, Any]:
    images: list[dict] = []
    annotations: list[dict] = []
    for index, image in enumerate(labels.part(split), 1):
        size = {"width": int(image.width), "height": int(image.height)}
        own = {"group": image.group, "extra": image.extra}
        images.append({"id": index, "file_name": names[image.name], **size, **own})
        for mark in image.marks:
            x0, y0, x1, y1 = map(float, mark.box)
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": index,
                    "category_id": labels.classes.index(mark.name) + 1,
                    "bbox": [round(value, 3) for value in (x0, y0, x1 - x0, y1 - y0)],
                    "area": round((x1 - x0) * (y1 - y0), 3),
                    "iscrowd": 0,
                    "segmentation": mark.segmentation or [],
                }
            )
    categories = [{"id": index, "name": name} for index, name in enumerate(labels.classes, 1)]
    content = {"categories": categories, "images": images, "annotations": annotations}
    return {"format_version": FORMAT_VERSION, "info": {}, **labels.credit, **content}


def _samples(labels: LabelSet) -> list[LabelledPicture]:
    """As many of each class, and of the negatives, as of any other."""
    rng = np.random.default_rng(0)
    queues = [rng.permutation(np.flatnonzero(shown)) for shown in labels.presence(labels.pictures).T]
    in_turn = [
        (kind, queue[n]) for n in range(_SAMPLES) for kind, queue in enumerate(queues) if n < len(queue)
    ]
    kinds = {index: kind for kind, index in in_turn}
    return [labels.pictures[index] for index in sorted(list(kinds)[:_SAMPLES], key=kinds.__getitem__)]


def _panel(labels: LabelSet, image: LabelledPicture) -> Panel:
    names, caption = [mark.name for mark in image.marks], f"{image.split}: {image.path.name}"
    return Panel(read_picture(image.path), caption, image.boxes, labels.labels(image), names)
