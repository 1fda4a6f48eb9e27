"""The report as an xlsx workbook. Text is always written as text, so no name becomes a formula or a link."""

import io
import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from gpr.report import provenance, thumbnails
from gpr.report.naming import Naming
from gpr.report.table import PLACE, AtLeast, Cell, Column, Table, Tag, text_width
from gpr.report.tables import Tables
from gpr.survey.grading.results import Results
from gpr_utils.atomic import atomic_path

_FILLS = {
    "good": "#e1f3e6", "bad": "#fbe0dd", "unknown": "#eceff3",
    "grade0": "#fdf6d8", "grade1": "#fde3b8", "grade2": "#f9bd9c", "grade3": "#f09a92",
}  # fmt: skip
_WIDEST = 60


def write_workbook(results: Results, naming: Naming, pictures: Mapping[int, bytes], path: Path) -> None:
    words, tables = naming.words, Tables(results, naming)
    facts = provenance.cover_facts(results, naming)
    rows: list[Sequence[Cell]] = [(words(key), text) for key, text in facts.items() if key != "title"]
    rows += [(words("remark"), text) for text in provenance.cautions(results, naming)]
    cover = Table(facts.get("title", words("title")), [Column("", None)] * 2, rows)
    # The pictures' column is part of the table, or sorting would part them from their rows.
    found = tables.defects()
    columns = [*found.columns, Column(words("picture"), None)]
    defects = Table(found.title, columns, [(*row, None) for row in found.rows])
    sheets = {
        "summary": [cover, tables.lines(), tables.by_class(), provenance.notices(results, words)],
        "defects": [defects],
        "by_section": [tables.by_section()],
        "thin": [tables.thin()],
        "points": [tables.points()],
        "cores": [tables.cores()],
        "rebar": [tables.steel("rebar")],
        "arches": [tables.steel("arches")],
        "coverage": [tables.coverage()],
        "reviewed": [tables.reviewed()],
        "settings": [provenance.files(results, naming), provenance.method(results, naming)],
    }
    # In memory, so that a full disk shows as our own error and leaves no temporary file of the library's.
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same results give the same bytes
        writer = _Writer(book)
        for key, own in sheets.items():
            sheet = writer.sheet(words(key), own)
            if key == "defects":
                _illustrate(sheet, len(found.columns), pictures)
    with atomic_path(path) as partial:
        partial.write_bytes(buffer.getvalue())


class _Writer:
    def __init__(self, book: Any) -> None:
        self._book, self._style = book, cache(self._new_style)
        self._title = book.add_format({"bold": True, "font_size": 13, "font_color": "#16324f"})
        self._heading = book.add_format(
            {
                "bold": True,
                "font_color": "white",
                "bg_color": "#16324f",
                "text_wrap": True,
                "valign": "vcenter",
            }
        )

    def _new_style(self, digits: int | None, fill: str | None = None, is_bound: bool = False) -> Any:
        style: dict[str, Any] = {"valign": "vcenter", "text_wrap": digits is None}
        if digits is not None and digits != PLACE:
            style["num_format"] = '"≥ "' * is_bound + f"0.{'0' * digits}".rstrip(".")
        return self._book.add_format(style | ({"bg_color": fill} if fill else {}))

    def sheet(self, name: str, tables: list[Table]) -> Any:
        sheet, at = self._book.add_worksheet(name), 0
        widths: dict[int, int] = {}
        for table in tables if len(tables) == 1 else [table for table in tables if table.rows]:
            if len(tables) > 1:
                sheet.write_string(at, 0, _storable(table.title), self._title)
                at += 1
            if table.columns[0].title:
                for index, column in enumerate(table.columns):
                    sheet.write_string(at, index, column.title, self._heading)
                at += 1
            for index, column in enumerate(table.columns):
                texts = (c.text if isinstance(c := row[index], Tag) else c for row in table.rows[:200])
                lengths = (text_width(text[:_WIDEST]) for text in texts if isinstance(text, str))
                widths[index] = max(widths.get(index, 9), min(text_width(column.title), 14), *lengths)
            for row in table.rows:
                self._row(sheet, at, table.columns, row)
                at += 1
            at += 1
        for index, width in widths.items():
            sheet.set_column(index, index, min(width + 2, _WIDEST))
        if len(tables) == 1:
            sheet.freeze_panes(1, 0)
            sheet.repeat_rows(0)
            sheet.autofilter(0, 0, len(tables[0].rows), len(tables[0].columns) - 1)
        sheet.set_landscape()
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        return sheet

    def _row(self, sheet: Any, at: int, columns: list[Column], row: Sequence[Cell]) -> None:
        for index, ((_, digits), value) in enumerate(zip(columns, row, strict=True)):
            if isinstance(value, Tag):
                sheet.write_string(
                    at, index, _storable(value.text), self._style(digits, value.colour or _FILLS[value.tone])
                )
            elif isinstance(value, str):
                sheet.write_string(at, index, _storable(value), self._style(digits))
            elif value is not None and math.isfinite(value):
                sheet.write_number(
                    at, index, round(value, 4), self._style(digits, None, isinstance(value, AtLeast))
                )


def _illustrate(sheet: Any, column: int, pictures: Mapping[int, bytes]) -> None:
    sheet.set_column_pixels(column, column, thumbnails.WIDTH + 8)
    for at, (number, jpeg) in enumerate(pictures.items(), 1):
        sheet.set_row_pixels(at, thumbnails.HEIGHT + 6)
        placing = {"x_offset": 4, "y_offset": 3, "object_position": 1}  # it follows its row in a filter
        sheet.insert_image(at, column, f"{number}.jpg", {"image_data": io.BytesIO(jpeg), **placing})


def _storable(text: str) -> str:
    """A file's name need not be valid Unicode, and XlsxWriter takes `<r>...</r>` for its own markup."""
    text = text.encode(errors="replace").decode()
    return f"{text}\u200b" if text.startswith("<r>") else text
