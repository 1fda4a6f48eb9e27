"""A table of numbers from text, however a person or a spreadsheet saved it."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.notices import warn
from gpr.io.stamp import STAMP_TITLE

_PADDING = " \t,;|\"'\xa0\u3000\x1a"
#: A spreadsheet's error in the first cell, such as `#DIV/0!`, does not make a row a comment.
_COMMENT = re.compile(r"[\s,;\"]*+(?:#(?![A-Z/0]+[!?]|N/A|#+[,;\t])|%|//)")
_NO_NUMBERS = "it has no rows of numbers, so it is not a matrix of samples"
_NUMERIC_ROW = re.compile(r"(?:[-+\d\s.,;|\"'e]++|nan|inf)++", re.IGNORECASE)
_NUMERIC_CELL = re.compile(r"[-+]?(?:[\d.,]*\d\.?(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_GROUPING_SPACE = re.compile(r"(?<=\d)[ '\xa0\u202f](?=\d{3}(?!\d))")
_EMPTY_CELL = re.compile(r"(?<![^\t])(?![^\t])")


@dataclass(frozen=True)
class TextTable:
    #: Titles and comments.
    notes: list[str]
    #: The row of column names; empty where there is none.
    labels: list[str]
    values: np.ndarray


def is_numeric_row(row: str) -> bool:
    return _NUMERIC_ROW.fullmatch(row) is not None and any(digit in row for digit in "0123456789")


def count_cells(row: str) -> int:
    return sum(map(bool, _tabbed(row, _separator(row)).split("\t")))


def filled_rows(text: str) -> list[tuple[int, str]]:
    """Each row that holds anything, with its line number."""
    lines = text.replace("\r\r\n", "\n").replace("\N{FULLWIDTH COMMA}", ",").splitlines()
    return [(number, row) for number, row in enumerate(lines, 1) if row.strip(_PADDING)]


def parse_table(path: Path, text: str) -> TextTable:
    lines = filled_rows(text)
    notes = [row for _, row in lines if _COMMENT.match(row)]
    lines = [(number, row) for number, row in lines if not _COMMENT.match(row)]
    spread = [row for _, row in lines[:: max(len(lines) // 50, 1)]]
    # Failing clean rows, those that are mostly digits lead to a message about the cell that is not.
    typical = [*filter(is_numeric_row, spread)] or [
        r for r in spread if 2 * sum(map(str.isdigit, r)) > len(r)
    ]
    if not typical:
        raise InputError(_NO_NUMBERS)
    separator = _separator(max(typical, key=len))
    rows = [_tabbed(row, separator) for _, row in lines]
    width = Counter(_tabbed(row, separator).count("\t") + 1 for row in typical[::-1]).most_common(1)[0][0]
    filled = max(sum(map(bool, _tabbed(row, separator).split("\t"))) for row in typical)
    first = next((i for i, row in enumerate(rows) if not _is_heading(row, filled)), len(rows))
    last = next((i for i in range(len(rows), first, -1) if not _is_words(rows[i - 1], filled)), first)
    if last == first:
        raise InputError(_NO_NUMBERS)
    if last - first > 1 and rows[-1].count("\t") + 1 < width and is_numeric_row(rows[-1]):
        last = min(last, len(rows) - 1)
        warn(path, f"line {lines[-1][0]}, the last, is cut off and was dropped")
    numbers = [number for number, _ in lines[first:last]]
    body = [_fitted(row, width, number) for number, row in zip(numbers, rows[first:last], strict=True)]
    is_ours = any(STAMP_TITLE in note for note in notes)
    if separator == "," and not is_ours and all(re.fullmatch(r"-?\d+\t\d+", row) for row in body[:1000]):
        _refuse_split_decimals(body, numbers[0])
    values = _values(body if separator == "," and '"' not in text else _with_decimal_points(body), numbers)
    used = np.flatnonzero(~np.isnan(values).all(axis=0) | _named_columns(body[0], width))
    if not len(used):
        raise InputError(_NO_NUMBERS)
    span = slice(used[0], used[-1] + 1)  # spreadsheets pad tables with empty columns
    labels = rows[first - 1].split("\t")[span] if first else []
    notes += [row for _, row in lines[:first]]
    return TextTable(notes, labels if len(labels) == span.stop - span.start else [], values[:, span])


def _separator(row: str) -> str:
    if '","' in row:
        return ","
    for separator in ";|":
        if separator in row:
            return separator
    if "," in row and not re.search(r'[\d"][ \t]+["\d.+-]', re.sub(r'"[^"]*"', "0", row)):
        return "," if "," in re.sub(r'"[^"]*"', "0", row) else "\t"
    return "\t" if "\t" in row.strip() and not re.search(r"\d +[-+\d.]+[.,]\d+ +[-+\d]", row) else " "


def _tabbed(row: str, separator: str) -> str:
    """The row with its cells bare and parted by tabs."""
    if separator == " ":
        return "\t".join(row.replace('"', "").split())
    if '"' in row:
        try:
            cells = next(csv.reader([row], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            cells = row.split(separator)
    elif any(space in row for space in " '\xa0\u202f") or (separator != "\t" and "\t" in row):
        cells = row.split(separator)
    else:
        return row.replace(separator, "\t")
    return "\t".join(_GROUPING_SPACE.sub("", " ".join(cell.split())).lstrip("'") for cell in cells)


def _is_words(row: str, filled: int) -> bool:
    """Fewer than half of the cells that a row of samples has are numbers."""
    return 2 * sum(_NUMERIC_CELL.fullmatch(cell) is not None for cell in row.split("\t")) < filled + (
        filled == 2
    )


def _is_heading(row: str, filled: int) -> bool:
    """Words, or a named corner before the traces' numbers or positions."""
    corner, *rest = row.strip("\t").split("\t")
    if _is_words(row, filled):
        return True
    if _NUMERIC_CELL.fullmatch(corner):
        return False
    try:
        return bool(np.all(np.diff([float(cell.replace(",", ".")) for cell in rest]) > 0))
    except ValueError:
        return False


def _fitted(row: str, width: int, number: int) -> str:
    cells = row.count("\t") + 1
    if cells == width:
        return row
    if cells > width and row.endswith("\t" * (cells - width)):
        return row[: width - cells]
    raise InputError(f"line {number} has {cells} values where the others have {width}: {row[:30]!r}")


def _named_columns(row: str, width: int) -> np.ndarray:
    """Columns that spell out `nan` are traces, unlike those that are merely empty."""
    return np.array([bool(cell) for cell in row.split("\t")][:width])


def _refuse_split_decimals(body: list[str], number: int) -> None:
    steps = np.diff([float(row.split("\t")[0]) for row in body[:1000]])
    if not (len(steps) and steps[0] > 0 and np.all(steps == steps[0])):
        shown = body[0].replace("\t", ",")[:30]
        raise InputError(
            f"line {number} reads {shown!r}, which may be two values or one with a decimal comma; "
            "save it with decimal points, or with semicolons between values"
        )


def _with_decimal_points(body: list[str]) -> list[str]:
    """Settle, for the whole table, which of point and comma is the decimal mark and which groups digits."""
    text = "\n".join(body)
    marks = [mark for mark in ",." if mark in text]
    grouping = next((mark for mark in marks if _only_groups(text, mark)), None)
    if grouping and len(marks) == 1 and not re.search(r"[.,]\d{3}[.,]", text):
        if not re.search(r"(?<![\d.,])[1-9]\d{0,2}(?![\d.,])", text):
            grouping = None  # three decimals throughout
        elif not re.search(r"[.,]\d\d0", text):  # 567 beside 1,230 would have settled it
            shown = re.findall(r"\d+[.,]\d+", text)[0]
            raise InputError(f"{shown} may be thousands or a decimal; save it with no thousands separators")
    return (text.replace(grouping, "") if grouping else text).replace(",", ".").split("\n")


def _only_groups(text: str, mark: str) -> bool:
    """Every use of the mark could part thousands: up to three digits before it, not 0, and three after."""
    m = re.escape(mark)
    return not re.search(rf"{m}(?!\d{{3}}(?!\d))|(?<!\d){m}|(?<![\d.,])0{m}|\d{{4}}{m}", text)


def _values(body: list[str], numbers: list[int]) -> np.ndarray:
    gaps = [_EMPTY_CELL.sub("nan", r) if "\t\t" in f"\t{r}\t" else r for r in body]
    try:
        return np.loadtxt(gaps, delimiter="\t", comments=None, ndmin=2)
    except ValueError as error:
        for number, row in zip(numbers, gaps, strict=True):
            for column, cell in enumerate(row.split("\t"), 1):
                if not _NUMERIC_CELL.fullmatch(cell) or cell.count(".") > 1 or not cell.isascii():
                    raise InputError(
                        f"line {number}, column {column} holds {cell[:30]!r}, not a number"
                    ) from None
        raise InputError(f"it is not a matrix of numbers ({error})") from None
