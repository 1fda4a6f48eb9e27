"""The design table: thickness and the spacing of steel, by chainage, as the contractor saved it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from gpr.errors import InputError, reason
from gpr.io.sheets import Rows, read_sheets
from gpr.io.spacing import METRES
from gpr.io.user_text import suggestion
from gpr.survey.chainage import Alignment, grouping_mark
from gpr.survey.design_headings import MEASURES, DesignColumn, Heading, find_heading, unit_in
from gpr.survey.positions import position_key

#: Each range is under a factor of ten wide, so a value with no unit fits in one of mm, cm and m at most.
_USUAL_M = {"thickness": (0.15, 1.45), "rebar": (0.07, 0.6), "arch": (0.3, 2.5)}
#: With its unit stated, a value is believed over a wider range.
_POSSIBLE_M = {"thickness": (0.05, 3.0), "rebar": (0.04, 1.0), "arch": (0.2, 5.0)}
_NONE = re.compile(r"[-\u2013\u2014/\\]+|none|no|nil|plain|无|不设|素混凝土|素|0([.,]0*)?")
_UNKNOWN = ("", "n/a", "na", "?", "tbc", "tbd")
_VALUE = re.compile(r"(?:.*@)?'? ?(\d[\d.,' ]*(?:e[-+]?\d+)?|[.,]\d+) ?(mm|cm|m|毫米|厘米|公分|米)?")
_RANGE = re.compile(r"\s*(?:[-~\u2013\u2014\u301c]+|至|到|\bto\b)\s*")
_ALL_POSITIONS = ("", "all", "全部", "全环")


@dataclass(frozen=True)
class DesignValue:
    kind: str
    from_m: float
    to_m: float
    #: A spacing of 0 says that the design has no such steel.
    value_m: float
    #: A position's key; empty for every line that has no value of its own.
    position: str = ""


@dataclass(frozen=True)
class Design:
    name: str = ""
    values: tuple[DesignValue, ...] = ()

    def along(self, position: str) -> list[DesignValue]:
        """The values that hold for a line, with its own after those for all lines."""
        own = [value for value in self.values if value.position in ("", position_key(position))]
        return sorted(own, key=lambda value: (bool(value.position), value.from_m))


def design_at(values: Sequence[DesignValue], kind: str, at_m: np.ndarray) -> np.ndarray:
    """At places in rising order; NaN where the table says nothing. Later values replace earlier ones."""
    found = np.full(len(at_m), np.nan)
    for value in values:
        if value.kind == kind:
            found[at_m.searchsorted(value.from_m) : at_m.searchsorted(value.to_m, "right")] = value.value_m
    return found


class DesignProfile:
    """A line's design as steps, to be asked often."""

    def __init__(self, values: Sequence[DesignValue] = ()) -> None:
        self.edges_m = np.unique([end_m for value in values for end_m in (value.from_m, value.to_m)])
        middles_m = (self.edges_m[1:] + self.edges_m[:-1]) / 2
        self._steps = {k: np.array([np.nan, *design_at(values, k, middles_m), np.nan]) for k in MEASURES}

    def greatest(self, kind: str, from_m: float, to_m: float) -> float | None:
        """Of what is designed in a stretch, or at one place."""
        first = self.edges_m.searchsorted(from_m, "right")
        steps = self._steps[kind][first : max(self.edges_m.searchsorted(to_m), first) + 1]
        return max(steps[np.isfinite(steps)].tolist(), default=None)


def read_design(path: Path, sheet: str | None, alignment: Alignment, mistakes: list[str]) -> Design:
    try:
        rows, heading = _table(path, sheet)
    except (InputError, OSError) as error:
        mistakes.append(f"{path.name}: {reason(error, path)}")
        return Design()
    notes = " ".join(cell for row in rows[: heading.body] for cell in row).lower()
    stated = re.search(r"(?:\bunits?\b|单位|dimensions)\W*(?:are |in )*(\w+)", notes)
    unit = stated and unit_in(stated[1])
    _ungroup(rows[heading.body :], heading.of("start", "range", "chainage", "end"))
    numbered: list[tuple[int, DesignValue]] = []
    known = len(mistakes)
    for number, row in enumerate(rows[heading.body :], heading.body + 1):
        problems: list[str] = []
        numbered += [(number, value) for value in _row(row, heading, unit or None, alignment, problems)]
        mistakes += [f"{path.name} row {number}: {problem}" for problem in problems]
    numbered.sort(key=lambda pair: (pair[1].kind, pair[1].position, pair[1].from_m))
    clashes = {
        (min(m, n), max(m, n))
        for (m, a), (n, b) in pairwise(numbered)
        if (a.kind, a.position) == (b.kind, b.position) and b.from_m < a.to_m - 1e-3 and a != b
    }
    mistakes += [f"{path.name}: the chainages of rows {m} and {n} overlap" for m, n in sorted(clashes)]
    if not numbered and len(mistakes) == known:
        mistakes.append(f"{path.name}: it has no values under its heading")
    return Design(path.name, tuple(dict.fromkeys(value for _, value in numbered)))


def _table(path: Path, sheet: str | None) -> tuple[Rows, Heading]:
    sheets, is_workbook = read_sheets(path)
    if sheet and is_workbook:
        if sheet not in sheets:
            raise InputError(f"it has no sheet {sheet!r}; {suggestion(sheet, sheets)}")
        sheets = {sheet: sheets[sheet]}
    found = {name: heading for name, rows in sheets.items() if (heading := find_heading(rows))}
    if not found:
        raise InputError(
            "no row of headings over values was found; name the columns From, To, Thickness, Rebar spacing "
            "and Arch spacing"
        )
    if is_workbook and len(found) > 1:
        raise InputError(f"the sheets {', '.join(found)} all hold a design; choose one with design_sheet")
    name = max(found, key=lambda name: len(found[name].columns))
    heading = found[name]
    for kind in ("start", "end", *MEASURES):
        columns = _preferred(heading.of(kind))
        for a, b in pairwise(sorted(columns, key=lambda column: column.position or "")):
            if a.position == b.position:
                raise InputError(
                    f"the columns {a.heading!r} and {b.heading!r} both look like the {kind}; rename one"
                )
    return sheets[name], heading


def _ungroup(rows: Rows, columns: list[DesignColumn]) -> None:
    """Beside 12.380,5 the chainage 12.400 is thousands too."""
    cells = [(row, column.index) for row in rows for column in columns if column.index < len(row)]
    if mark := grouping_mark(" ".join(row[index] for row, index in cells)):
        for row, index in cells:
            row[index] = row[index] if "+" in row[index] else row[index].replace(mark, "")


def _preferred(columns: list[DesignColumn]) -> list[DesignColumn]:
    """Beside `Rebar spacing`, a column `Rebar` holds something else."""
    return [c for c in columns if re.search("spac|pitch|thick|间距|厚", c.heading.lower())] or columns


def _row(
    row: list[str], heading: Heading, unit: str | None, alignment: Alignment, problems: list[str]
) -> list[DesignValue]:
    def cell(column: DesignColumn) -> str:
        return row[column.index] if column.index < len(row) else ""

    columns = heading.of("start")[:1] + heading.of("end")[:1]
    if len(columns) < 2:
        columns = heading.of("start", "range", "chainage", "end")[:3]
    ends = [part for column in columns for part in _RANGE.split(cell(column)) if part]
    measures = [c for kind in MEASURES for c in _preferred(heading.of(kind))]
    filled = {cell(column) for column in measures} - {""}
    is_remark = len(set(filter(None, row))) == 1 and not re.fullmatch(
        r"\S*\d\s*\+\s*\d\S*|[\d.,]+", "".join(ends[:1])
    )
    is_words = any(row[: columns[0].index + 1]) and not re.search(r"\d", "".join(ends))
    is_total = is_words and (not re.search(r"\d", "".join(filled)) or _is_total(row))
    if not any(row) or is_remark or is_total or not (ends or filled):
        return []
    if len(ends) != 2:
        problems.append(f"it needs a start and an end chainage, and has {' '.join(ends) or 'neither'}")
        return []
    places_m = []
    for end in ends:
        try:
            if "+" not in end and re.search(r"(?<![a-z])km\b|公里", columns[0].heading.lower()):
                raise InputError("chainage in km is not read; write it like DK123+456.7, or in metres")
            places_m.append(alignment.route_m(end))
        except InputError as error:
            problems.append(str(error))
    position = next((position_key(cell(column)) for column in heading.of("position")), "")
    values = []
    for column in measures:
        try:
            value_m = _metres(cell(column).lower(), column, unit)
        except InputError as error:
            problems.append(f"{column.heading}: {error}")
            continue
        if value_m is not None and len(places_m) == 2:
            key = column.position or ("" if position in _ALL_POSITIONS else position)
            values.append(DesignValue(column.kind, min(places_m), max(places_m), value_m, key))
    return values


def _is_total(row: list[str]) -> bool:
    return any(re.match(r"total|sum|mean|average|合计|总计|小计|平均", cell.lower()) for cell in row)


def _metres(text: str, column: DesignColumn, table_unit: str | None) -> float | None:
    if text in _UNKNOWN:
        return None
    if _NONE.fullmatch(text):
        return None if column.kind == "thickness" else 0.0
    written = _VALUE.fullmatch(text)
    if not written:
        raise InputError(f"{text[:30]!r} is not one number")
    unit = unit_in(written[2] or "") or column.unit
    digits = re.sub("[' ]", "", written[1])
    # 1,200 is a thousand times 1.200, so only one of the two readings can be in range.
    readings = {digits.replace(",", ".")}
    if grouped := re.fullmatch(r"([1-9])([.,])(\d{3})(?:(?!\2)[.,](\d+))?", digits):
        readings.add(f"{grouped[1]}{grouped[3]}.{grouped[4] or 0}")
    numbers = [float(r) for r in readings if r.count(".") < 2]
    tries: list[tuple[tuple[str | None, ...], dict[str, tuple[float, float]]]]
    tries = [((unit or table_unit,), _POSSIBLE_M)]
    if not unit:  # one in the title may be meant for other columns
        tries.append((("mm", "cm", "m"), _USUAL_M))
    for units, ranges in tries:
        low, high = ranges[column.kind]
        fitting = [m for n in numbers for u in units if u and low <= (m := round(n * METRES[u], 6)) <= high]
        if fitting:
            return fitting[0]
    if unit:
        raise InputError(f"{text!r} in {unit} is outside {low:g} to {high:g} m; check the unit")
    raise InputError(f"{text!r} is not usual in mm, cm or m; check it, or put the unit in the heading")
