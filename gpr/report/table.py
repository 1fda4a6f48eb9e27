"""A table as the page and the workbook both show it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import east_asian_width

from gpr.phrases import Translator


class Tag(NamedTuple):
    """Text that stands out."""

    text: str
    #: `good`, `bad`, `unknown`, or `grade0` to `grade3`.
    tone: str = ""
    colour: str = ""


class AtLeast(float):
    """A lower bound."""


Cell = str | float | Tag | None


class Column(NamedTuple):
    title: str
    #: `None` for words; `PLACE` for a chainage, which is never broken over lines.
    digits: int | None


PLACE = -1


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    rows: list[Sequence[Cell]]

    @classmethod
    def of(
        cls, words: Translator, key: str, columns: dict[str, int | None], rows: Iterable[Sequence[Cell]]
    ) -> "Table":
        """The title and the columns go by their phrases' keys."""
        return cls(words(key), [Column(words(name), digits) for name, digits in columns.items()], list(rows))


def text_width(text: str) -> int:
    """In Latin letters. A Chinese character is as wide as two."""
    return sum(1 + (east_asian_width(character) in "WF") for character in text)


def per_cent(share: float | None, digits: int = 1) -> float | None:
    """Rounded down, so that 100 means all."""
    return None if share is None else math.floor(10 ** (2 + digits) * share + 1e-6) / 10**digits


def hundredfold(value: float | None) -> float | None:
    """Metres as centimetres, or a share as per cent."""
    return None if value is None else 100 * value
