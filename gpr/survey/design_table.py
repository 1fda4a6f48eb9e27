"""Reading the design table as the contractor saved it. docs/survey.md says what is understood."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from gpr.errors import InputError, reason
from gpr.io.sheets import Rows, read_sheets
from gpr.io.spacing import METRES
from gpr.io.user_text import suggestion
from gpr.survey.chainage import Alignment, format_chainage, grouping_mark, parse_chainage
from gpr.survey.design import ColumnRead, Design, DesignValue
from gpr.survey.design_columns import Named, choose_columns
from gpr.survey.design_headings import CHAINAGES, MEASURES, Column, Heading, find_heading, unit_in
from gpr.survey.positions import design_positions

#: Each range is under a factor of ten wide, so a value with no unit fits in one of mm, cm and m at most.
_USUAL_M = {"thickness": (0.15, 1.45), "rebar": (0.07, 0.6), "arch": (0.3, 2.5)}
#: With its unit stated, a value is believed over a wider range.
_POSSIBLE_M = {"thickness": (0.05, 3.0), "rebar": (0.04, 1.0), "arch": (0.2, 5.0)}
_NONE = re.compile(r"[-\u2013\u2014/\\]+|none|no|nil|plain|无|不设|素混凝土|素|0([.,]0*)?")
_UNKNOWN = ("", "n/a", "na", "?", "tbc", "tbd")
_VALUE = re.compile(
    r"(?P<at>[^@]*@)?(?:1 ?[榀根] ?/)?'? ?(?P<number>\d[\d.,' ]*(?:e[-+]?\d+)?|[.,]\d+) ?"
    r"(?:(?P<rate>[榀根]? ?(?:/|per ) ?[m米])|(?P<count>榀)"
    r"|(?P<unit>mm|cm|m|毫米|厘米|公分|米)(?: ?/ ?[榀根])?)?"
)
_RANGE = re.compile(r"\s*(?:[-~\u2013\u2014\u301c]+|至|到|\bto\b)\s*")
_LIKE_CHAINAGE = re.compile(r"\S{0,9} ?\d ?\+ ?\d.*|[\d.,' ]+m?")


def read_design(
    path: Path,
    sheet: str | None,
    alignment: Alignment,
    mistakes: list[str],
    named: Named | None = None,
    positions: Collection[str] = (),
) -> Design:
    """The design, as far as it is sound. `named` are the survey's columns, and `positions` its lines'."""
    try:
        rows, heading = _table(path, sheet)
        columns = choose_columns(heading, rows, named or {})
    except (InputError, OSError) as error:
        mistakes.append(f"{path.name}: {reason(error, path)}")
        return Design()
    stated = re.search(r"(?:\bunits?\b|单位|dimensions)\W*(?:are |in )*(\w+)", heading.notes)
    reader = _RowReader(
        Heading(columns, heading.body), unit_in(stated[1]) if stated else None, alignment, positions
    )
    _ungroup(rows[heading.body :], reader.heading.of(*CHAINAGES))
    read: list[tuple[int, Column, DesignValue]] = []
    known = len(mistakes)
    for number, row in enumerate(rows[heading.body :], heading.body + 1):
        problems: list[str] = []
        read += [(number, column, value) for column, value in reader.values(row, problems)]
        mistakes += [f"{path.name} row {number}: {problem}" for problem in problems]
    read.sort(key=lambda one: (one[2].kind, one[2].position, one[2].from_m))
    clashes = {
        (min(m, n), max(m, n))
        for (m, _, a), (n, _, b) in pairwise(read)
        if (a.kind, a.position) == (b.kind, b.position) and b.from_m < a.to_m - 1e-3 and a != b
    }
    mistakes += [f"{path.name}: the chainages of rows {m} and {n} overlap" for m, n in sorted(clashes)]
    if not read and len(mistakes) == known:
        mistakes.append(f"{path.name}: it has no values under its heading")
    return Design(path.name, tuple(dict.fromkeys(value for *_, value in read)), _summary(read))


def _summary(read: list[tuple[int, Column, DesignValue]]) -> tuple[ColumnRead, ...]:
    values_m: dict[tuple[int, str, str, str], list[float]] = {}
    for _, column, value in read:
        values_m.setdefault((column.index, value.kind, column.heading, value.position), []).append(
            value.value_m
        )
    return tuple(
        ColumnRead(kind, heading, position, min(filter(None, own), default=0), max(own), len(own))
        for (_, kind, heading, position), own in sorted(values_m.items())
    )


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

    def is_design(heading: Heading) -> bool:
        return bool(heading.of(*CHAINAGES)) and any(c.kind in MEASURES or c.doubts for c in heading.columns)

    found = {name: heading for name, heading in found.items() if is_design(heading)} or found
    if is_workbook and len(found) > 1:
        raise InputError(
            f"the sheets {', '.join(found)} may each hold the design; choose one with design_sheet"
        )
    name = max(found, key=lambda name: len(found[name].columns))
    return sheets[name], found[name]


def _ungroup(rows: Rows, columns: list[Column]) -> None:
    """Beside 12.380,5 the chainage 12.400 is thousands too."""
    cells = [(row, column.index) for row in rows for column in columns if column.index < len(row)]
    if mark := grouping_mark(" ".join(row[index] for row, index in cells)):
        for row, index in cells:
            row[index] = row[index] if "+" in row[index] else row[index].replace(mark, "")


@dataclass(frozen=True)
class _RowReader:
    heading: Heading
    #: The one that the table's title states.
    unit: str | None
    alignment: Alignment
    positions: Collection[str]

    def values(self, row: list[str], problems: list[str]) -> list[tuple[Column, DesignValue]]:
        places, measures = self.heading.of(*CHAINAGES), self.heading.of(*MEASURES)
        ends = [part for column in places for part in _RANGE.split(column.cell(row)) if part]
        has_value = any(_VALUE.fullmatch(column.cell(row).lower()) for column in measures)
        is_total = any(re.match(r"total|sum|mean|average|合计|总计|小计|平均", cell.lower()) for cell in row)
        if not any(map(_LIKE_CHAINAGE.fullmatch, ends)) and (is_total or not has_value):
            return []  # a note, a total or the signatures
        span, positions, values = None, [""], []
        try:
            span = self._span(ends, places[0])
            for column in self.heading.of("position"):
                positions = design_positions(column.cell(row), self.positions)
        except InputError as error:
            problems.append(str(error))
        for column in measures:
            try:
                value_m = self._metres(column.cell(row).lower(), column, span[1] - span[0] if span else None)
            except InputError as error:
                problems.append(f"{column.heading}: {error}")
                continue
            if value_m is not None and span:
                keys = [column.position] if column.position else positions
                values += [(column, DesignValue(column.kind or "", *span, value_m, key)) for key in keys]
        return values

    def _span(self, ends: list[str], column: Column) -> tuple[float, float]:
        if len(ends) != 2:
            raise InputError(f"it needs a start and an end chainage, and has {' '.join(ends) or 'neither'}")
        start, end = ends
        if "+" not in start and re.search(r"(?<![a-z])km\b|公里", column.heading.lower()):
            raise InputError("chainage in km is not read; write it like DK123+456.7, or in metres")
        if "+" in start and (short := re.fullmatch(r"\+? ?(\d{1,3}(?:[.,]\d+)?)", end)):
            # The end leaves out the kilometres that it shares with the start.
            first = parse_chainage(start)
            metres = first.metres // 1000 * 1000 + float(short[1].replace(",", "."))
            if metres <= first.metres:
                raise InputError(f"the end {end} could be before {start} or a kilometre on; write it in full")
            end = format_chainage(metres, first.prefix, 3)
        low_m, high_m = sorted(map(self.alignment.route_m, (start, end)))
        return low_m, high_m

    def _metres(self, text: str, column: Column, length_m: float | None) -> float | None:
        kind = column.kind or ""
        if text in _UNKNOWN:
            return None
        if _NONE.fullmatch(text):
            return None if kind == "thickness" else 0.0
        if not (written := _VALUE.fullmatch(text)):
            raise InputError(f"{text[:30]!r} is not one number")
        digits = re.sub("[' ]", "", written["number"])
        # 1,200 is a thousand times 1.200, so only one of the two readings can be in range.
        readings = {digits.replace(",", ".")}
        if grouped := re.fullmatch(r"([1-9])([.,])(\d{3})(?:(?!\2)[.,](\d+))?", digits):
            readings.add(f"{grouped[1]}{grouped[3]}.{grouped[4] or 0}")
        numbers = [float(reading) for reading in sorted(readings) if reading.count(".") < 2]

        def fitting(values_m: list[float], ranges: dict[str, tuple[float, float]]) -> float | None:
            return next(
                (m for value in values_m if ranges[kind][0] <= (m := round(value, 6)) <= ranges[kind][1]),
                None,
            )

        is_bare = not (written["at"] or written["unit"])
        is_rate = written["rate"] or (is_bare and "per_metre" in column.words)
        is_count = written["count"] or (is_bare and "count" in column.words and "spacing" not in column.words)
        if is_rate or is_count:
            if not (over_m := 1.0 if is_rate else length_m):
                return None
            value_m = fitting([over_m / number for number in numbers if number], _POSSIBLE_M)
            if value_m is None or kind == "thickness":
                raise InputError(
                    f"{text!r} in {over_m:g} m gives no possible spacing; give the spacing itself"
                )
            return value_m

        own_unit = unit_in(written["unit"] or "")
        unit = own_unit or column.unit
        stated = unit or self.unit
        as_stated = fitting([number * METRES[stated] for number in numbers], _POSSIBLE_M) if stated else None
        as_usual = fitting([number * METRES[u] for number in numbers for u in ("mm", "cm", "m")], _USUAL_M)
        if written["at"] and not own_unit and as_usual:  # drawings write @200 in mm whatever their other unit
            return as_usual
        if not unit and as_stated and as_usual and as_stated != as_usual:
            raise InputError(f"{text!r} is unusual in the title's {stated}; put the unit in the heading")
        # A unit in the title may be meant for other columns.
        if value_m := as_stated if unit else as_stated or as_usual:
            return value_m
        if unit:
            low, high = _POSSIBLE_M[kind]
            raise InputError(f"{text!r} in {unit} is outside {low:g} to {high:g} m; check the unit")
        raise InputError(f"{text!r} is not usual in mm, cm or m; check it, or put the unit in the heading")
