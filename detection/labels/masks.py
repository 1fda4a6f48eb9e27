"""Masks: for each image, another in which the objects are painted. Each painted patch is one object."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import ImageOps
from scipy import ndimage

from detection.labels.model import LabelledPicture, LabelSet, Mark, some
from detection.labels.source import MASK_FOLDERS, LabelFolder, folded, shared_length, split_named
from detection.runtime.pictures import open_image, png_twins

#: The class of objects that neither a folder nor a colour tells apart.
ONE_CLASS = "defect"
_LEAST_PIXELS = 10
_MOST_VALUES = 32
_ENDING = re.compile(r"[_-](?:mask|label|gt)$", re.IGNORECASE)
_BRIGHT = "bright"


@dataclass(frozen=True)
class _Mask:
    """Its marks are named by their paint: `_BRIGHT`, a colour, or a level if it `is_faint`."""

    image: LabelledPicture
    is_faint: bool


def label_files(source: LabelFolder) -> list[Path]:
    """Those in a folder of masks, those named after an image with `_mask`, and each PNG beside a twin."""
    twins = png_twins(source.images)
    return [
        path
        for path in source.images
        if MASK_FOLDERS & set(folded(source.name(path)).split("/")[:-1])
        or (_ENDING.search(path.stem) and source.has_image(_ENDING.sub("", path.stem)))
        or path in twins
    ]


def read(source: LabelFolder, files: list[Path], by_folder: bool | None = None) -> LabelSet:
    """Paint of several colours or numbers gives the classes. Otherwise the folders do, if `by_folder`."""
    source.set_images(sorted(set(source.images) - set(files)))
    masks = []
    for path in files:
        with source.checking(path):
            stem = path.stem if source.has_image(path.stem) else _ENDING.sub("", path.stem)
            masks.append(_mask(source, path, source.image_beside(path, stem)))
    # Among masks that are painted white, a faint one is a smudge. Alone, its levels are class numbers.
    has_bright = any(mask.image.marks and not mask.is_faint for mask in masks)
    if faint := [m.image.name for m in masks if has_bright and m.is_faint and m.image.marks]:
        source.notes.append(f"{len(faint)} masks have no level above 127 and count as empty: {some(faint)}")
    images = [replace(m.image, marks=()) if has_bright and m.is_faint else m.image for m in masks]
    images += source.unlabelled(images)
    if len({mark.name for image in images for mark in image.marks}) > 1:
        source.notes.append("The classes are named by their paint in the masks: rename them")
        return LabelSet((), tuple(images))
    return LabelSet((), _named_by_folder(source, images, by_folder))


def _mask(source: LabelFolder, path: Path, image_path: Path) -> _Mask:
    with open_image(path) as file:
        upright = ImageOps.exif_transpose(file)
        is_grey = upright.mode.startswith(("L", "I", "F")) and upright.mode != "LA"
        if not is_grey:  # what is transparent is not painted
            rgba = np.asarray(upright.convert("RGBA"), np.int32)
            colours = rgba[..., :3] * (rgba[..., 3:] > 127)
            is_grey = not np.ptp(colours, axis=2).any()
            values = colours[..., 0] if is_grey else colours @ (1 << 16, 1 << 8, 1)
        else:
            values = np.asarray(upright)
    image = source.image(image_path, upright.size)
    is_faint = is_grey and values.max() <= 127
    if is_grey and not is_faint:
        paints = {_BRIGHT: values > max(127, values.max() // 2)}
    else:
        used = np.unique(values[values > 0]).astype(int).tolist()
        if len(used) > _MOST_VALUES and not is_grey:
            raise ValueError(f"it has {len(used)} colours, so it is no mask; is it a copy of the image?")
        paints = {(str(value) if is_grey else f"#{value:06x}"): values == value for value in used}
    marks = [mark for name, painted in paints.items() for mark in _patches(name, painted)]
    return _Mask(replace(image, marks=tuple(marks)), bool(is_faint))


def _patches(name: str, painted: np.ndarray) -> list[Mark]:
    if not painted.any():
        return []
    numbered, _ = ndimage.label(painted, np.ones((3, 3)))
    marks = []
    for index, (rows, columns) in enumerate(ndimage.find_objects(numbered), 1):
        x, y = np.nonzero(index == numbered[rows, columns].T)
        if x.size >= _LEAST_PIXELS:
            box = tuple(map(float, (columns.start, rows.start, columns.stop, rows.stop)))
            places = (x + columns.start) * len(painted) + y + rows.start
            marks.append(
                Mark(name, box, {"size": list(painted.shape), "counts": _runs(places, painted.size)})
            )
    return marks


def _runs(places: np.ndarray, size: int) -> list[int]:
    """COCO's run lengths, unpainted first, from the painted pixels' rising places down the columns."""
    breaks = np.diff(places) > 1
    edges = np.stack([places[np.r_[True, breaks]], places[np.r_[breaks, True]] + 1], 1)
    return np.diff(edges.ravel(), prepend=0, append=size).tolist()


def _named_by_folder(
    source: LabelFolder, images: list[LabelledPicture], by_folder: bool | None
) -> tuple[LabelledPicture, ...]:
    members = defaultdict(list)
    for image in images:
        folders = [name for name in source.folders(image.path) if not split_named(name)]
        members[folders[-1] if folders else ONE_CLASS].append(image)
    # Folders such as part01 and part02 are specimens, not classes.
    are_classes = by_folder or len({re.sub(r"\d+", "", folder) for folder in members}) == len(members)
    shared = next(iter(members))[: shared_length(*members)] if len(members) > 1 else ""
    prefix = re.sub(r"[^_-]*$", "", shared)  # such as MT_ in MT_Crack and MT_Fray
    named, missed = [], []
    for folder, inside in members.items():
        name = (
            (folder.removeprefix(prefix) or folder) if are_classes and by_folder is not False else ONE_CLASS
        )
        # In a folder of one defect, an image with nothing painted is not thereby sound.
        is_defect = are_classes and len(members) > 1 and 2 * sum(bool(p.marks) for p in inside) > len(inside)
        for image in inside:
            if is_defect and not image.marks:
                missed.append(image.name)
            else:
                named.append(replace(image, marks=tuple(replace(m, name=name) for m in image.marks)))
    if missed:
        source.notes.append(f"{len(missed)} empty masks in a class's folder are left out: {some(missed)}")
    return tuple(named)
