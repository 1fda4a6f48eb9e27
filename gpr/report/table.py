"""A table as the page, the workbook and the document all show it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import east_asian_width

from gpr.phrases import Translator

DASH = "\N{EN DASH}"
#: The digits of a column of chainages or short words, which are never broken over lines.
PLACE = -1
#: The background of each tone of `Tag`, in the workbook and the document.
FILLS = {
    "good": "#e1f3e6", "bad": "#fbe0dd", "unknown": "#eceff3", "grade0": "#fdf6d8", "grade1": "#fde3b8",
    "grade2": "#f9bd9c", "grade3": "#f09a92",
}  # fmt: skip


class Tag(NamedTuple):
    """Text that stands out."""

    text: str
    #: A key of `FILLS`.
    tone: str = ""
    colour: str = ""


class AtLeast(float):
    """A lower bound."""


class Estimate(NamedTuple):
    """A measurement with its range. Where only the range is known, it has no value."""

    value: float | None
    least: float
    most: float


Cell = str | float | Tag | Estimate | None


class Column(NamedTuple):
    title: str
    #: `None` for words, or `PLACE`.
    digits: int | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    rows: list[Sequence[Cell]]
    #: What a reader must know of it, such as that it leaves rows out.
    note: str = ""
    #: Whether its last column is a remark, which paper has room for only under its row.
    has_remarks: bool = False

    @classmethod
    def of(
        cls,
        words: Translator,
        key: str,
        columns: dict[str, int | None],
        rows: Iterable[Sequence[Cell]],
        note: str = "",
    ) -> "Table":
        """The title and the columns go by their phrases' keys."""
        titled = [Column(words(name), digits) for name, digits in columns.items()]
        return cls(words(key), titled, list(rows), note, len(columns) > 2 and list(columns)[-1] == "remark")

    def trimmed(self) -> "Table":
        """Without the columns of words that are empty in every row."""
        columns = enumerate(self.columns)
        kept = [i for i, column in columns if column.digits is not None or any(row[i] for row in self.rows)]
        rows: list[Sequence[Cell]] = [[row[i] for i in kept] for row in self.rows]
        has_remarks = self.has_remarks and len(self.columns) - 1 in kept
        return (
            Table(self.title, [self.columns[i] for i in kept], rows, self.note, has_remarks) if rows else self
        )


def estimate(value: float | None, bounds: Sequence[float | None] | None, scale: float = 1) -> Cell:
    if value is None or not math.isfinite(value):
        return None
    least, most = bounds or (None, None)
    if least is None or most is None or not math.isfinite(least + most):
        return scale * value
    return Estimate(scale * value, scale * least, scale * most)


def rounded(value: float, digits: int) -> float:
    """The one rounding of every writer. A spreadsheet would round some halves the other way."""
    return round(value, digits) + 0.0


def cell_text(cell: Cell, digits: int | None) -> tuple[str, str]:
    """The cell as it is printed, and the range that goes with it, if any."""
    if isinstance(cell, str):
        return cell, ""
    if isinstance(cell, Tag):
        return cell.text, ""
    if isinstance(cell, Estimate):
        bounds = DASH.join(cell_text(bound, digits)[0] for bound in (cell.least, cell.most))
        return (bounds, "") if cell.value is None else (cell_text(cell.value, digits)[0], bounds)
    if cell is None or not math.isfinite(cell):
        return DASH, ""
    sign = "≥\N{NO-BREAK SPACE}" * isinstance(cell, AtLeast)
    return f"{sign}{rounded(cell, digits or 0):{',' * bool(digits)}.{digits}f}", ""


def text_width(text: str) -> int:
    """In Latin letters. A Chinese character is as wide as two."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def per_cent(share: float | None, digits: int = 1) -> float | None:
    """Rounded down, so that 100 means all."""
    return None if share is None else math.floor(10 ** (2 + digits) * share + 1e-6) / 10**digits


def per_cent_text(share: float) -> str:
    return f"{per_cent(share):.1f}%"


def hundredfold(value: float | None) -> float | None:
    """Metres as centimetres, or a share as per cent."""
    return None if value is None else 100 * value
