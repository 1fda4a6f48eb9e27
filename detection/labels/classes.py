"""Class names: the files that list them, and renaming, dropping and ordering them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from detection.labels.model import LabelSet, some
from detection.labels.source import LabelFolder, filled_lines, folded, read_bytes, tidy

_LIST_NAMES = ("classes.txt", "predefined_classes.txt", "labels.txt", "_classes.txt", "_darknet.labels")


def is_class_list(path: Path) -> bool:
    return path.name.lower() in _LIST_NAMES or path.suffix.lower() == ".names"


def class_lists(source: LabelFolder) -> dict[Path, list[str]]:
    """The names in each data.yaml, classes.txt or .names file, in the order of their numbers."""
    lists = {}
    for path in source.with_suffix(".yaml", ".yml"):
        with source.checking(path):
            lists[path] = _yaml_names(path)
    for path in filter(is_class_list, source.files):
        with source.checking(path):
            lists[path] = [line.strip(',;\t"') for _, line in filled_lines(path)]
    return {path: names for path, names in lists.items() if names}


def _yaml_names(path: Path) -> list[str]:
    try:
        content = yaml.load(read_bytes(path), yaml.BaseLoader)  # all text, or a class `no` would be False
    except yaml.YAMLError as error:
        raise ValueError(
            f"it is not valid YAML, or not saved as UTF-8: {' '.join(str(error).split())}"
        ) from None
    names = {folded(k): v for k, v in content.items()}.get("names", []) if isinstance(content, dict) else []
    if isinstance(names, dict):
        names = [names.get(str(index)) for index in range(len(names))]
    if not isinstance(names, list) or not all(isinstance(name, str) and name for name in names):
        raise ValueError("`names` must list the classes, or number them from 0 with no gap")
    return names


def resolve_classes(
    source: LabelFolder,
    labels: LabelSet,
    rename: Mapping[str, str],
    drop: Sequence[str],
    order: Sequence[str],
) -> LabelSet:
    """Names that differ only in case are one class. Those that no list has follow alphabetically."""
    used = sorted(
        {mark.name for image in labels.pictures for mark in image.marks}, key=lambda n: (folded(n), n)
    )
    spellings: dict[str, str] = {}
    for name in (*labels.classes, *used):
        spellings.setdefault(folded(name), tidy(name))
    if others := [
        f"'{name}' as '{spellings[folded(name)]}'" for name in used if tidy(name) not in spellings.values()
    ]:
        source.notes.append(f"Classes that differ only in case are one: read {some(others)}")
    known = ", ".join(spellings.values())
    source.faults += [
        f"There is no class '{name}' to rename or drop. The classes are: {known}"
        for name in (*rename, *drop)
        if folded(name) not in spellings
    ]
    wanted = spellings | {folded(old): tidy(new) for old, new in rename.items()}
    dropped = set(map(folded, drop))
    final = {folded(name): name for name in order}
    new = {key: final.setdefault(folded(name), name) for key, name in wanted.items() if key not in dropped}
    if order and (unlisted := {new[key] for key in map(folded, used) if key in new} - set(order)):
        source.faults.append(
            f"The labels have {', '.join(sorted(unlisted))}, beyond the wanted classes {', '.join(order)}: "
            "rename or drop them"
        )
    images = (
        replace(p, marks=tuple(replace(m, name=new[key]) for m in p.marks if (key := folded(m.name)) in new))
        for p in labels.pictures
    )
    return replace(labels, classes=tuple(order or final.values()), pictures=tuple(images))
