"""YOLO's text: one file for each image, with a line for each box or polygon, in shares of its sides."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from detection.labels.classes import class_lists, is_class_list
from detection.labels.model import LabelledPicture, LabelSet, Mark
from detection.labels.source import LabelFolder, checked_mark, filled_lines, number, read_bytes, shared_length

_STARTS_WITH_BOX = re.compile(rb"\W*\d+(?:[ \t]+[\d.]+){4}")  # on one line: a list of numeric names is no box


def label_files(source: LabelFolder) -> list[Path]:
    files = []
    for path in source.with_suffix(".txt"):
        with source.checking(path):
            if not is_class_list(path) and (
                source.has_image(path.stem) or _STARTS_WITH_BOX.match(read_bytes(path))
            ):
                files.append(path)
    return files


def read(source: LabelFolder, files: list[Path]) -> LabelSet:
    lists, images = class_lists(source), []
    if not lists:
        source.notes.append("No data.yaml, classes.txt or .names file names the classes, so numbers do")
    for path in files:
        # LabelImg leaves a list in each folder, and their orders can differ.
        nearest = max(lists, key=lambda other: _nearness(other, path), default=None)
        with source.checking(path):
            image, marks = source.image(source.image_beside(path)), []
            for line_number, line in filled_lines(path):
                with source.checking(path, f"line {line_number}"):
                    marks.append(_mark(image, line, lists[nearest] if nearest else None))
            images.append(replace(image, marks=tuple(marks)))
    classes = [name for names in lists.values() for name in names] or sorted(
        {mark.name for image in images for mark in image.marks}, key=int
    )
    return LabelSet(tuple(classes), (*images, *source.unlabelled(images)))


def _nearness(class_list: Path, label: Path) -> tuple[int, int]:
    return shared_length(class_list.parent.parts, label.parent.parts), -len(class_list.parts)


def _mark(image: LabelledPicture, line: str, names: list[str] | None) -> Mark:
    cells = re.split(r",?[\s;]+", line.partition("#")[0].strip(" \t,;"))
    index, *values = map(number, cells if len(cells) > 1 else cells[0].split(","))
    if len(values) != 4 and (len(values) < 6 or len(values) % 2):
        raise ValueError(f"it has {len(values) + 1} numbers, not a class with a box of 4 or with a polygon")
    if not index.is_integer() or index < 0 or (names is not None and index >= len(names)):
        known = "from 0" if names is None else f"from 0 to {len(names) - 1}, as the class list has"
        raise ValueError(f"class {index:g} is not a whole number {known}")
    if max(values) > 2:
        raise ValueError(f"{max(values):g} is not a share of the image's side, from 0 to 1")
    name = str(int(index)) if names is None else names[int(index)]
    points = np.reshape(values, (-1, 2)) * (image.width, image.height)
    if len(points) == 2:
        return checked_mark(image, name, [*(points[0] - points[1] / 2), *(points[0] + points[1] / 2)])
    return checked_mark(image, name, [*points.min(0), *points.max(0)], [points.ravel().round(2).tolist()])
