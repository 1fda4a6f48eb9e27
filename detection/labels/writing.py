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
    """Copy the pictures, with their labels, to a new or empty folder, which appears whole or not at all."""
    folder = Path(folder).resolve()
    check_free(folder)
    if faults := _faults(labels):
        raise LabelError(*faults)
    # Pictures that all lie in one folder, which is often images/ itself, do not need it again.
    shared = shared_length(*(PurePosixPath(p.name).parts[:-1] for p in labels.pictures))
    names = {p.name: "/".join(("images", *PurePosixPath(p.name).parts[shared:])) for p in labels.pictures}
    with atomic_path(folder) as draft:
        (draft / "annotations").mkdir(parents=True)
        for picture in labels.pictures:
            (draft / names[picture.name]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(picture.path, draft / names[picture.name])
        for split in filter(labels.part, SPLITS):
            content = json.dumps(_coco(labels, split, names))
            (draft / "annotations" / f"{split}.json").write_text(content, "ascii")
        draw_sheet([_panel(labels, picture) for picture in _samples(labels)], draft / SHEET_NAME)
        if folder.exists():
            folder.rmdir()


def check_free(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise LabelError(f"{folder} is not empty: a data set is written to a new folder")


def _faults(labels: LabelSet) -> list[str]:
    """Labels that a program put together have not been through a reader's checks."""
    faults = leaks(labels.pictures) if labels.pictures else ["There are no pictures to write"]
    times = Counter(picture.name.casefold() for picture in labels.pictures)
    for picture in labels.pictures:
        try:
            if picture.split not in SPLITS:
                raise ValueError(f"its split is {picture.split}, not one of {', '.join(SPLITS)}")
            if times[picture.name.casefold()] > 1:
                raise ValueError("another picture has that name")
            if Path(picture.name).anchor or any(part.startswith(".") for part in Path(picture.name).parts):
                raise ValueError("its name must be a path inside the data set, and not hidden")
            if Path(picture.name).suffix.lower() != picture.path.suffix.lower():
                raise ValueError(f"its name must end as its file's does, in {picture.path.suffix}")
            for mark in picture.marks:
                checked_mark(picture, mark.name, mark.box)
                if mark.name not in labels.classes:
                    raise ValueError(f"the class '{mark.name}' is none of {', '.join(labels.classes)}")
        except ValueError as error:
            faults.append(f"{picture.name}: {error}")
    return faults


def _coco(labels: LabelSet, split: str, names: dict[str, str]) -> dict[str, Any]:
    images: list[dict] = []
    annotations: list[dict] = []
    for index, picture in enumerate(labels.part(split), 1):
        size = {"width": int(picture.width), "height": int(picture.height)}
        own = {"group": picture.group, "extra": picture.extra}
        images.append({"id": index, "file_name": names[picture.name], **size, **own})
        for mark in picture.marks:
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


def _panel(labels: LabelSet, picture: LabelledPicture) -> Panel:
    names, caption = [mark.name for mark in picture.marks], f"{picture.split}: {picture.path.name}"
    return Panel(read_picture(picture.path), caption, picture.boxes, labels.labels(picture), names)
