"""The report as an xlsx workbook. Text is always written as text, so no name becomes a formula or a link."""

import io
import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from gpr.phrases import Translator
from gpr.report import thumbnails
from gpr.report.content import Content
from gpr.report.table import FILLS, PLACE, AtLeast, Cell, Column, Estimate, Table, Tag, rounded, text_width
from gpr_utils.atomic import atomic_path

_WIDEST = 60
#: Each has a sheet, even if it is empty.
_LISTS = ("sections", "thin", "points", "cores", "rebar", "arches", "coverage", "reviewed")


def write_workbook(content: Content, path: Path) -> None:
    words, facts = content.words, content.cover
    tables = {name: _spread(table, words) for name, table in content.full_tables.items()}
    rows: list[Sequence[Cell]] = [(words(key), text) for key, text in facts.items() if key != "title"]
    rows += [(words("conclusions"), text) for text in content.conclusions]
    rows += [(words("remark"), text) for text in content.cautions]
    cover = Table(facts.get("title", words("title")), [Column("", None)] * 2, rows)
    # The images' column is part of the table, or sorting would part them from their rows.
    found = tables["defects"]
    columns = [*found.columns, Column(words("picture"), None)]
    defects = Table(found.title, columns, [(*row, None) for row in found.rows])
    optional = {
        content.pours_name: [_beside(tables["pours"], tables["pour_measures"])],
        **{tables[name].title: [tables[name]] for name in ("bodies", "grout", "drilling")},
    }
    sheets = {
        words("summary"): [cover, *(tables[name] for name in ("lines", "by_class", "advice", "notices"))],
        found.title: [defects],
        **{title: own for title, own in optional.items() if own[0].rows},
        **{tables[name].title: [tables[name]] for name in _LISTS},
        words("settings"): [tables["files"], tables["method"]],
    }
    # In memory, so that a full disk shows as our own error and leaves no temporary file of the library's.
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same results give the same bytes
        writer = _Writer(book)
        for name, own in sheets.items():
            sheet = writer.sheet(name, own)
            if own[0] is defects:
                _illustrate(sheet, len(found.columns), content.thumbnails)
    with atomic_path(path) as partial:
        partial.write_bytes(buffer.getvalue())


def _spread(table: Table, words: Translator) -> Table:
    """With a range's two ends in columns of their own, so that they can be summed and sorted."""
    columns, cells = [], list[Sequence[Cell]]()
    for column, own in zip(table.columns, zip(*table.rows, strict=True), strict=False):
        ranges = [cell if isinstance(cell, Estimate) else None for cell in own]
        values = [cell.value if isinstance(cell, Estimate) else cell for cell in own]
        if not any(ranges) or any(value is not None for value in values):
            columns.append(column)
            cells.append(values)
        if any(ranges):
            columns += [
                Column(words(key, title=column.title), column.digits) for key in ("range_from", "range_to")
            ]
            cells += [[cell[end] if cell else None for cell in ranges] for end in (1, 2)]
    return Table(table.title, columns, list(zip(*cells, strict=True)), table.note) if table.rows else table


def _beside(first: Table, second: Table) -> Table:
    """Two tables of the same rows as one. The second's first column repeats the first's."""
    rows: list[Sequence[Cell]] = [(*a, *b[1:]) for a, b in zip(first.rows, second.rows, strict=True)]
    return Table(first.title, first.columns + second.columns[1:], rows, f"{first.note} {second.note}")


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
                "align": "center",
            }
        )

    def _new_style(self, digits: int | None, fill: str | None = None, is_bound: bool = False) -> Any:
        style: dict[str, Any] = {"valign": "vcenter", "text_wrap": digits is None}
        if digits is None or digits == PLACE:
            style |= {"align": "left", "indent": 1}
        else:
            style["num_format"] = '"≥ "' * is_bound + f"0.{'0' * digits}".rstrip(".")
        return self._book.add_format(style | ({"bg_color": fill} if fill else {}))

    def sheet(self, name: str, tables: list[Table]) -> Any:
        sheet, at, widths = self._book.add_worksheet(name), 0, _widths(tables)
        for index, width in enumerate(widths):
            sheet.set_column(index, index, width)
        for table in tables if len(tables) == 1 else [table for table in tables if table.rows]:
            if len(tables) > 1:
                sheet.write_string(at, 0, _storable(table.title), self._title)
                at += 1
            # Where tables share a sheet, a last column of words goes on over the columns that it has not.
            last = len(table.columns) - 1
            end = len(widths) - 1 if table.columns[last].digits is None else last
            room = [*widths[:last], sum(widths[last : end + 1])]
            titles = [column.title for column in table.columns]
            for row in [*[titles] * any(titles), *table.rows]:
                if end > last:
                    sheet.merge_range(at, last, at, end, "", self._style(None))
                if row is titles:
                    for index, title in enumerate(titles):
                        sheet.write_string(at, index, title, self._heading)
                else:
                    self._row(sheet, at, table.columns, row)
                _fit_height(sheet, at, row, room)
                at += 1
            if table.note and table.rows:
                sheet.merge_range(at + 1, 0, at + 1, end, "", self._style(None))
                sheet.write_string(at + 1, 0, _storable(table.note), self._style(None))
                _fit_height(sheet, at + 1, [table.note], [sum(widths)])
                at += 2
            at += 1
        if len(tables) == 1:
            sheet.freeze_panes(1, 0)
            sheet.repeat_rows(0)
            sheet.autofilter(0, 0, len(tables[0].rows), len(tables[0].columns) - 1)
        sheet.set_header("&L&A")  # its name
        sheet.set_footer("&C&P / &N")
        sheet.set_landscape()
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        return sheet

    def _row(self, sheet: Any, at: int, columns: list[Column], row: Sequence[Cell]) -> None:
        for index, ((_, digits), value) in enumerate(zip(columns, row, strict=True)):
            if isinstance(value, Tag):
                sheet.write_string(
                    at, index, _storable(value.text), self._style(digits, value.colour or FILLS[value.tone])
                )
            elif isinstance(value, str):
                sheet.write_string(at, index, _storable(value), self._style(digits))
            elif isinstance(value, int | float) and math.isfinite(value):
                sheet.write_number(
                    at,
                    index,
                    rounded(value, digits or 0),
                    self._style(digits, None, isinstance(value, AtLeast)),
                )


def _widths(tables: Sequence[Table]) -> list[int]:
    """In Latin letters. Headings and long texts wrap."""
    widths, widest = [9] * max(len(table.columns) for table in tables), _WIDEST // min(len(tables), 2)
    for table in tables:
        for index, column in enumerate(table.columns):
            if len(table.columns) < len(widths) and index == len(table.columns) - 1 and column.digits is None:
                continue
            texts = (c.text if isinstance(c := row[index], Tag) else c for row in table.rows[:200])
            lengths = (min(text_width(text[:widest]), widest) + 3 for text in texts if isinstance(text, str))
            widths[index] = max(widths[index], min(text_width(column.title) + 3, 12), *lengths)
    return widths


def _fit_height(sheet: Any, at: int, row: Sequence[Cell], widths: Sequence[int]) -> None:
    """Excel does not fit merged cells to their wrapped text, and LibreOffice fits none when it prints."""
    texts = ((cell, width) for cell, width in zip(row, widths, strict=True) if isinstance(cell, str))
    lines = (
        sum(math.ceil(1.1 * text_width(line) / (width - 1)) or 1 for line in text.split("\n"))
        for text, width in texts
        if 2 * len(text) > width
    )
    if (count := max(lines, default=1)) > 1:
        sheet.set_row(at, min(15 * count, 409))


def _illustrate(sheet: Any, column: int, images: Mapping[int, bytes]) -> None:
    sheet.set_column_pixels(column, column, thumbnails.WIDTH + 8)
    for at, (number, jpeg) in enumerate(images.items(), 1):
        sheet.set_row_pixels(at, thumbnails.HEIGHT + 6)
        placing = {"x_offset": 4, "y_offset": 3, "object_position": 1}  # it follows its row in a filter
        sheet.insert_image(at, column, f"{number}.jpg", {"image_data": io.BytesIO(jpeg), **placing})


def _storable(text: str) -> str:
    """A file's name need not be valid Unicode, and XlsxWriter takes `<r>...</r>` for its own markup."""
    text = text.encode(errors="replace").decode()
    return f"{text}\u200b" if text.startswith("<r>") else text
