"""The cells of a CSV or xlsx file, as text."""

import csv
import io
import warnings
import zipfile
from pathlib import Path

from gpr.errors import InputError
from gpr.io.limits import check_bytes
from gpr.io.notices import decoding
from gpr.io.records import read_at
from gpr.io.user_text import MAX_BYTES, normalise_text, read_text

Rows = list[list[str]]

MOST_ROWS, MOST_COLUMNS = 20_000, 200
_MOST_UNPACKED_BYTES = 32 << 20


def read_sheets(path: Path) -> tuple[dict[str, Rows], bool]:
    """A workbook's visible sheets and true, or a text file as each usual separator splits it and false."""
    check_bytes("it", path.stat().st_size, MAX_BYTES)
    signature = read_at(path, 0, 4)
    if signature == b"\xd0\xcf\x11\xe0":
        raise InputError("it is an old or a protected Excel file; save it as xlsx or CSV")
    if signature == b"PK\x03\x04":
        return _workbook(path), True
    text = read_text(path).replace("\N{FULLWIDTH COMMA}", ",").replace("\N{FULLWIDTH SEMICOLON}", ";")
    _check_rows(text.count("\n"))
    with decoding("CSV"):
        return {
            separator: [
                [normalise_text(cell) for cell in row[:MOST_COLUMNS]]
                for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            ]
            for separator in ",;\t|"
        }, False


def _workbook(path: Path) -> dict[str, Rows]:
    from openpyxl import load_workbook

    with decoding("workbook"), warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
        check_bytes("unpacked, it", unpacked, _MOST_UNPACKED_BYTES)
        book = load_workbook(file, data_only=True)
    sheets = {}
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        # A whole column that was once formatted counts as rows too.
        height, width = min(sheet.max_row, MOST_ROWS + 1), min(sheet.max_column, MOST_COLUMNS)
        cells = sheet.iter_rows(max_row=height, max_col=width, values_only=True)
        rows = [["" if value is None else normalise_text(value) for value in row] for row in cells]
        _check_rows(len(rows) if rows and any(rows[-1]) else 0)
        for merged in sheet.merged_cells.ranges:
            left, top, right, bottom = merged.bounds
            for row in rows[top - 1 : bottom] if left <= width else ():
                row[left - 1 : right] = [rows[top - 1][left - 1]] * (min(right, width) - left + 1)
        sheets[sheet.title] = rows
    return sheets


def _check_rows(count: int) -> None:
    if count > MOST_ROWS:
        raise InputError(f"it has more rows than the limit of {MOST_ROWS:,}")
