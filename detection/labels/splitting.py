"""Splitting by group, so that no object is both learnt and tested, with each class in each split."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from detection.errors import ImageError, LabelError
from detection.labels.given_split import leaks
from detection.labels.model import SPLITS, LabelledPicture, LabelSet, some
from detection.runtime.pictures import read_picture

#: What Roboflow and augmentation scripts add to the name of each copy that they make.
_COPY = re.compile(r"(?:_(?:jpe?g|png|bmp))?\.rf\.[0-9a-f]+$|[_-]aug[_-]?\d*$", re.IGNORECASE)


def split_labels(
    labels: LabelSet, *, val: float = 0.2, test: float = 0.0, group_by: str | None = None, seed: int = 0
) -> LabelSet:
    """Give every image a group and a split. A given split stands; one with no `val` gives up some `train`.

    `group_by` is "folder", or a regular expression whose match in an image's name (its first group, if
    it has one) is the group. Every image is decoded, to find those that are damaged or identical.

    Example: ``split_labels(read_labels("labelled"), val=0.2, group_by="folder")``
    """
    if not (val > 0 and test >= 0 and val + test < 1):
        raise LabelError(f"The shares {val} for val and {test} for test must leave some for train")
    images = (
        [replace(p, group=_group(p, group_by)) for p in labels.pictures] if group_by else [*labels.pictures]
    )
    twins, notes = _identical(images), [*labels.notes]
    if faults := leaks(images):
        raise LabelError(*faults)
    if labels.part("val"):
        if faults := [f"{p.name}: the given split leaves it out" for p in images if not p.split]:
            raise LabelError(*faults)
    else:
        if not any(image.group for image in images):
            notes.append(
                "No groups were given, so each image and its copies are one. "
                "If several show the same object, group them, or validation will flatter the model"
            )
        shares = np.array([1 - val - test, val, 0 if labels.part("test") else test])
        images = _split_anew(labels, _joined_groups(images, twins), shares / shares.sum(), seed)
    for same in twins:
        if len({images[i].split for i in same}) > 1:
            places = some([f"{images[i].name} ({images[i].split})" for i in same])
            notes.append(f"Identical images lie in different splits: {places}")
    labels = replace(labels, pictures=tuple(images))
    for split in SPLITS:
        shown = labels.presence(labels.part(split)).sum(0)
        if shown.any() and (
            absent := [name for name, s in zip(labels.classes, shown, strict=False) if not s]
        ):
            notes.append(f"No image in {split} shows {some(absent, 10)}")
    return replace(labels, notes=tuple(notes))


def _group(image: LabelledPicture, rule: str) -> str:
    if rule == "folder":
        return str(PurePosixPath(image.name).parent)
    try:
        match = re.search(rule, image.name)
    except re.error as error:
        raise LabelError(f"'{rule}' is neither 'folder' nor a regular expression: {error}") from None
    if not match:
        raise LabelError(f"{image.name}: the group rule '{rule}' does not match it")
    return match[1 if match.lastindex else 0] or match[0]


def _identical(images: Sequence[LabelledPicture]) -> list[list[int]]:
    """The indices of each set of images with the same pixels."""

    def fingerprint(image: LabelledPicture) -> object:
        try:
            pixels = read_picture(image.path)
        except ImageError as error:
            return error
        return pixels.shape, hashlib.sha256(pixels.tobytes()).digest()

    same = defaultdict(list)
    with ThreadPoolExecutor(4) as pool:
        for index, key in enumerate(pool.map(fingerprint, images)):
            same[key].append(index)
    if faults := [str(key) for key in same if isinstance(key, ImageError)]:
        raise LabelError(*faults)
    return [indices for indices in same.values() if len(indices) > 1]


def _joined_groups(images: list[LabelledPicture], twins: list[list[int]]) -> list[LabelledPicture]:
    """Groups that share an image become one, but the given test images keep theirs."""
    names = [p.group or _COPY.sub("", str(PurePosixPath(p.name).with_suffix(""))) for p in images]
    groups = DisjointSet(names)
    for same in twins:
        free = [names[i] for i in same if images[i].split != "test"]
        for name in free[1:]:
            groups.merge(free[0], name)
    return [
        p if p.split == "test" else replace(p, group=groups[n]) for p, n in zip(images, names, strict=True)
    ]


def _split_anew(
    labels: LabelSet, images: list[LabelledPicture], shares: np.ndarray, seed: int
) -> list[LabelledPicture]:
    tested = {image.group for image in images if image.split == "test"}
    free = [image for image in images if image.group not in tested]
    groups, member = np.unique([str(image.group) for image in free], return_inverse=True)
    splits = [name for name, share in zip(SPLITS, shares, strict=True) if share]
    if len(groups) < len(splits):
        raise LabelError(f"{len(groups)} groups of images are too few to split into {' and '.join(splits)}")
    counts = np.zeros((len(groups), len(labels.classes) + 2))
    np.add.at(counts, member, np.c_[labels.presence(free), np.ones(len(free))])
    chosen = dict(
        zip(groups, _balanced(counts, shares[shares > 0], np.random.default_rng(seed)), strict=True)
    )
    return [replace(p, split="test" if p.group in tested else splits[chosen[p.group]]) for p in images]


def _balanced(counts: np.ndarray, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A split for each row, such that each split has its share of each column. The last column is the size.

    From random starts, each group in turn moves to the split where it fits best.
    """
    counts = counts[:, counts.any(0)]
    parts, wanted, moves = counts / counts.sum(0), shares[:, None], np.eye(len(shares))[..., None]
    # A class that is never learnt is worse than one that is never scored. An empty split is worst.
    lack = np.ones((len(shares), parts.shape[1]))
    lack[0], lack[:, -1] = 10, 1000

    def misfit(held: np.ndarray) -> np.ndarray:
        return ((held - wanted) ** 2 / wanted + lack * (held < 1e-9)).sum((-2, -1))

    trials = []
    for _ in range(np.clip(2000 // len(parts), 1, 50)):
        chosen = rng.choice(len(shares), len(parts), p=shares)
        held = np.array([parts[chosen == split].sum(0) for split in range(len(shares))])
        for group in np.tile(rng.permutation(len(parts)), 3):
            held[chosen[group]] -= parts[group]
            chosen[group] = misfit(held + moves * parts[group]).argmin()
            held[chosen[group]] += parts[group]
        trials.append((misfit(held), chosen))
    return min(trials, key=lambda trial: trial[0])[1]
