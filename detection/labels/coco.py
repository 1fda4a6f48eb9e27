"""COCO's JSON, as CVAT, Roboflow and this program write it."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from detection.labels.model import FORMAT_VERSION, LabelledPicture, LabelSet, some
from detection.labels.source import LabelFolder, checked_mark, read_bytes, split_named


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Category(_Entry):
    id: int
    name: str
    supercategory: str | None = None


class _Image(_Entry):
    id: str
    file_name: str
    width: float = 0
    height: float = 0
    group: str | None = None
    extra: dict[str, Any] = {}


class _Annotation(_Entry):
    image_id: str
    category_id: int
    bbox: tuple[float, float, float, float]
    segmentation: list[list[float]] | dict[str, Any] | None = None


class _File(_Entry):
    images: list[Any]
    annotations: list[Any] = []
    categories: list[_Category]
    info: Any = None
    licenses: Any = None


def label_files(source: LabelFolder) -> list[Path]:
    """By their words and not their syntax, so that a damaged one is reported."""
    words = re.compile(rb'"(?:categories|file_name|category_id)"')
    files = []
    for path in source.with_suffix(".json"):
        with source.checking(path):
            if words.search(read_bytes(path).replace(b"\0", b"")):  # the zeros of UTF-16
                files.append(path)
    return files


def read(source: LabelFolder, files: list[Path]) -> LabelSet:
    classes: list[str] = []
    images: list[LabelledPicture] = []
    credit: dict[str, Any] = {}
    for path in files:
        with source.checking(path):
            file = _parsed(_File, _json(path))
            names = _class_names(file.categories)
            images += _read_images(source, path, file, names)
            # Roboflow adds the project's name as a category above the real ones.
            parents = {c.supercategory for c in file.categories}
            headings = {c.id for c in file.categories if c.supercategory == "none" and c.name in parents}
            classes += [name for key, name in names.items() if key not in headings]
            credit = {key: value for key in ("info", "licenses") if (value := getattr(file, key))} | credit
    listed = {image.path for image in images}
    folders = {path.parent for path in listed}
    if rest := [source.name(p) for p in source.images if p not in listed and p.parent in folders]:
        source.notes.append(f"{len(rest)} images are in no COCO file and are left out: {some(rest)}")
    return LabelSet(tuple(classes), tuple(images), credit=credit)


def _json(path: Path) -> Any:
    try:
        content = json.loads(read_bytes(path))
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"it is not valid JSON, or not saved as UTF-8: {error}") from None
    version = content.get("format_version", 1) if isinstance(content, dict) else 1
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise ValueError(f"it has data set format {version}: upgrade the program to read it")
    return content


def _parsed(kind: type[_Entry], content: Any) -> Any:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            f"{'.'.join(map(str, first['loc'][:3])) or 'COCO'}: {first['msg'].lower()}"
        ) from None


def _class_names(categories: list[_Category]) -> dict[int, str]:
    if len({category.id for category in categories}) < len(categories):
        raise ValueError("two categories have the same id")
    return {category.id: category.name for category in sorted(categories, key=lambda c: c.id)}


def _read_images(
    source: LabelFolder, path: Path, file: _File, names: dict[int, str]
) -> list[LabelledPicture]:
    images: dict[str, LabelledPicture | None] = {}
    for index, entry in enumerate(file.images, 1):
        with source.checking(path, f"image {index}"):
            listed = _parsed(_Image, entry)
            if listed.id in images:
                raise ValueError(f"the id {listed.id} is given twice")
            images[listed.id] = None  # if it has a fault, its annotations need not repeat that
            image = source.image(source.image_named(listed.file_name, path), (listed.width, listed.height))
            split = split_named(path.stem) or source.split_of(path) or image.split
            images[listed.id] = replace(
                image, split=split, group=listed.group, extra=listed.extra, coco_id=entry["id"]
            )
    marks = defaultdict(list)
    for index, entry in enumerate(file.annotations, 1):
        with source.checking(path, f"annotation {index}"):
            annotation = _parsed(_Annotation, entry)
            if annotation.image_id not in images:
                raise ValueError(f"no image has the id {annotation.image_id}")
            if annotation.category_id not in names:
                raise ValueError(f"no category has the id {annotation.category_id}")
            if owner := images[annotation.image_id]:
                x, y, width, height = annotation.bbox
                box, name = (x, y, x + width, y + height), names[annotation.category_id]
                marks[annotation.image_id].append(checked_mark(owner, name, box, annotation.segmentation))
    return [replace(image, marks=tuple(marks[key])) for key, image in images.items() if image]
