"""Which columns of a design table are read: those that are certain, and those that the survey names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gpr.errors import InputError
from gpr.io.sheets import Rows
from gpr.io.user_text import normalise_text
from gpr.survey.design_headings import CHAINAGES, MEASURES, Column, Heading

#: The keys of a survey's `[design_columns]`, by the kind of column that each names.
KEYS = {
    "start": "start",
    "end": "end",
    "position": "position",
    "thickness": "thickness",
    "rebar": "rebar_spacing",
    "arch": "arch_spacing",
}
#: By kind: headings or letters, or `none`.
Named = Mapping[str, Sequence[str]]

#: A whole number under this, below a heading that says neither spacing nor a unit, may be a size or a count.
_LEAST_SURE = {"rebar": 41, "arch": 300}


def choose_columns(heading: Heading, rows: Rows, named: Named) -> list[Column]:
    """The columns to read, each with its kind. Raises `InputError` rather than guess."""
    chosen = [
        replace(_named(heading, kind, name), kind=kind)
        for kind, names in named.items()
        for name in names
        if name.lower() != "none"
    ]
    if len(taken := {column.index for column in chosen}) < len(chosen):
        raise InputError("[design_columns] names one column twice")
    free = replace(heading, columns=[column for column in heading.columns if column.index not in taken])
    open_kinds = [kind for kind in MEASURES if kind not in named]
    if not {"start", "end"} & named.keys():
        chosen += _chainages(free)
    if "position" not in named:
        chosen += free.of("position")[:1]
    certain = {kind: _certain(free, kind, rows[heading.body :]) for kind in open_kinds}
    unsure = [kind for kind, columns in certain.items() if columns is None]
    chosen += [column for columns in certain.values() for column in columns or ()]
    if not any(column.kind in CHAINAGES for column in chosen):
        unsure = ["start", "end", *unsure]
    if not unsure and not any(column.kind in MEASURES for column in chosen):
        unsure = ["thickness"]
    if unsure:
        keys = ", ".join(KEYS[kind] for kind in unsure)
        raise InputError(
            f"it is not certain which column gives {keys}. Its headings are {_listed(heading)}. Name each "
            'in the survey by its heading or its letter, or as "none": '
            f'[design_columns] {KEYS[unsure[-1]]} = "..."'
        )
    return chosen


def _listed(heading: Heading) -> str:
    return ", ".join(f"{column.letter} {column.heading!r}" for column in heading.columns)


def _named(heading: Heading, kind: str, name: str) -> Column:
    def spelled(text: str) -> str:
        return normalise_text(text).casefold().replace(" ", "")

    found = [column for column in heading.columns if spelled(column.heading) == spelled(name)]
    found = found or [column for column in heading.columns if spelled(column.letter) == spelled(name)]
    if len(found) != 1:
        raise InputError(
            f"[design_columns] {KEYS[kind]} names {name!r}, and it has {len(found) or 'no'} such columns; "
            f"its headings are {_listed(heading)}"
        )
    return found[0]


def _chainages(heading: Heading) -> list[Column]:
    starts, ends = heading.of("start"), heading.of("end")
    if len(starts) > 1 or len(ends) > 1:  # two bores side by side, perhaps
        return []
    return starts + ends if starts and ends else heading.of(*CHAINAGES)[:3]


def _certain(heading: Heading, kind: str, body: Rows) -> list[Column] | None:
    """One column for each position that has its own, or `None` where there is a doubt."""
    columns, doubts = heading.of(kind), [column for column in heading.columns if kind in column.doubts]
    if kind == "thickness" and not columns:
        doubts += [c for c in heading.columns if c.unit and c.is_unknown]
    chosen = []
    for position in dict.fromkeys(column.position for column in columns):
        own = [column for column in columns if column.position == position]
        if kind == "thickness":
            # Beside `Thickness`, a column `Lining` holds its type.
            own = [column for column in own if "thickness" in column.words or column.unit] or own
            explicit = [column for column in own if column.words & {"design", "secondary"}]
            rivals = [column for column in doubts if column.position in ("", position)]
            own = explicit or ([] if rivals or heading.is_of_other_work else own)
        else:
            spacings = [column for column in own if "spacing" in column.words]
            own = spacings or [column for column in own if not doubts and _is_spacing(column, heading, body)]
        if len(own) != 1:
            return None
        chosen += own
    # A thickness for the invert alone does not settle what another column holds.
    is_open = any(all(column.position not in ("", doubt.position) for column in chosen) for doubt in doubts)
    return None if is_open else chosen


def _is_spacing(column: Column, heading: Heading, body: Rows) -> bool:
    """Whether the cells under a bare `Rebar` or `Arch` can only give a spacing."""
    if column.words & {"count", "per_metre"}:
        return True
    if "arch" in column.heading.lower() and any(other.position for other in heading.of("thickness")):
        return False  # beside `Wall`, it is a part of the lining
    cells = (column.cell(row) for row in body)
    whole = [int(cell) for cell in cells if re.fullmatch(r"[1-9]\d{0,3}", cell)]
    return column.unit in ("cm", "m") or min(whole, default=9999) >= _LEAST_SURE[column.kind or "arch"]
