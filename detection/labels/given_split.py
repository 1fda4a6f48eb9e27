"""The groups and the split that come with the labels: split.csv, or lists such as train.txt."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from detection.labels.model import SPLITS, LabelledPicture, some
from detection.labels.source import LabelFolder, filled_lines, folded, split_named

_FILE_HEADINGS = {"file", "filename", "file name", "file_name", "image", "path"}


def with_given_split(source: LabelFolder, images: Sequence[LabelledPicture]) -> list[LabelledPicture]:
    """split.csv overrules lists, and lists overrule the names of folders."""
    tables = [path for path in source.files if path.name.lower() == "split.csv"]
    lists = [
        path
        for path in source.with_suffix(".txt")
        if split_named(path.stem) and not source.has_image(path.stem) and _is_for_detection(path)
    ]
    given: dict[Path, tuple[str | None, str | None]] = {}
    before = len(source.faults)
    for path in tables or lists:
        with source.checking(path):
            for line_number, name, group, split in (_table_rows if tables else _list_rows)(path):
                with source.checking(path, f"line {line_number}"):
                    if split and not split_named(split):
                        raise ValueError(f"the split '{split}' is none of {', '.join(SPLITS)}")
                    entry = (group or None, split_named(split))
                    if given.setdefault(source.image_named(name, path), entry) != entry:
                        raise ValueError(f"{name} is listed before, with another group or split")
    if tables and len(source.faults) == before:  # a row with a fault would be reported twice
        table = source.name(tables[0])
        source.faults += [f"{p.name}: it has no row in {table}" for p in images if p.path not in given]
    spellings: dict[str, str] = {}
    settled = []
    for image in images:
        its_group, its_split = given.get(image.path, (None, None))
        its_group = spellings.setdefault(folded(its_group), its_group) if its_group else image.group
        settled.append(replace(image, group=its_group, split=its_split or image.split))
    source.faults += leaks(settled)
    return settled


def leaks(images: Sequence[LabelledPicture]) -> list[str]:
    """A fault for each group that lies in several splits."""
    splits: dict[str, dict[str, str]] = defaultdict(dict)
    for image in images:
        if image.group and image.split:
            splits[image.group].setdefault(image.split, f"{image.name} in {image.split}")
    return [
        f"The group '{group}' is in more than one split: {some(list(places.values()))}"
        for group, places in splits.items()
        if len(places) > 1
    ]


def _is_for_detection(path: Path) -> bool:
    """VOC's ImageSets has other splits for its other tasks."""
    return path.parent.name.lower() not in ("segmentation", "layout", "action")


def _list_rows(path: Path) -> Iterator[tuple[int, str, str, str]]:
    return ((line_number, line, "", path.stem) for line_number, line in filled_lines(path))


def _table_rows(path: Path) -> Iterator[tuple[int, str, str, str]]:
    """Whatever stands above the header is a title, and the header shows the separator."""
    lines = iter(filled_lines(path))
    for _, line in lines:
        for separator in ",;\t|":
            header = [folded(cell) for cell in _cells(line, separator)]
            files = [name for name in header if name in _FILE_HEADINGS]
            if files and ("group" in header or "split" in header):
                for line_number, row in lines:
                    cells = _cells(row, separator)
                    if [folded(cell) for cell in cells] != header:  # tables that were joined repeat it
                        named = dict(zip(header, cells, strict=False))
                        name, group, split = (named.get(key, "") for key in (files[0], "group", "split"))
                        yield line_number, name, group, split
                return
    raise ValueError("it has no header row with the columns file, group and split")


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error as error:
        raise ValueError(f"it is not a table: {error}") from None
