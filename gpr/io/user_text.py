"""Text that people write: a survey, a rule file, a table."""

import difflib
import math
import tomllib
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from gpr.errors import InputError, reason
from gpr.io.limits import read_whole
from gpr_utils.encoding import decode_text

T = TypeVar("T")

MAX_BYTES = 4 << 20
_MOST_TEXT = 2000


def read_text(path: Path) -> str:
    data = read_whole(path, MAX_BYTES)
    try:
        text = decode_text(data)
    except ValueError as error:
        raise InputError(str(error)) from None
    return "\n".join(text.replace("\r\r\n", "\n").rstrip("\x1a").splitlines())


def read_toml(path: Path) -> dict[str, Any]:
    try:
        # Text pasted from a document brings no-break spaces.
        text = read_text(path).replace("\xa0", " ")
        return tomllib.loads(text)
    except (InputError, OSError) as error:
        raise InputError(reason(error, path)) from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"it is not TOML: {error}. Text goes in straight quotes, decimals have a point, and paths have /"
        ) from None


def normalise_text(text: object) -> str:
    """Full-width and other compatibility forms as their usual characters, with single spaces."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).replace("\u200b", "").split())


def suggestion(given: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(given, known := list(known), 1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"


class TomlTable:
    """A TOML table whose mistakes are collected, so that the user hears of them all at once."""

    def __init__(self, values: Any, where: str, mistakes: list[str]) -> None:
        self.where, self._mistakes = where, mistakes
        self._values: dict[str, Any] = {}
        self._asked: list[str] = []
        self.is_sound = True
        if not isinstance(values, dict):
            self.complain("it must be a table of key = value lines")
            return
        for key, value in values.items():
            spelled = normalise_text(key).lower().replace("-", "_").replace(" ", "_")
            if spelled in self._values:
                self.complain(f"{spelled} is given twice")
            self._values[spelled] = value

    def complain(self, message: str) -> None:
        self.is_sound = False
        self._mistakes.append(f"{self.where}: {message}")

    def get(self, key: str, convert: Callable[[Any], T], *, required: bool = False) -> T | None:
        """`None` where the key is absent, empty or wrong."""
        self._asked.append(key)
        value = self._values.get(key, "")
        if isinstance(value, str) and not value.strip():
            if required:
                self.complain(f"{key} is missing")
            return None
        try:
            return convert(value)
        except InputError as error:
            self.complain(f"{key}: {error}")
            return None

    def section(self, key: str) -> "TomlTable":
        self._asked.append(key)
        return TomlTable(self._values.get(key, {}), f"{self.where} [{key}]", self._mistakes)

    def sections(self, key: str) -> list["TomlTable"]:
        self._asked.append(key)
        tables = self._values.get(key, [])
        return [
            TomlTable(table, f"{self.where} [[{key}]] {number}", self._mistakes)
            for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1)
        ]

    def keys(self) -> list[str]:
        return list(self._values)

    def finish(self) -> None:
        """Complain of every key that nobody asked for."""
        for key in self._values:
            if key not in self._asked:
                self.complain(
                    f"the key {key!r} is unknown here; {suggestion(key, dict.fromkeys(self._asked))}"
                )


def as_words(value: Any) -> str:
    if isinstance(value, list | dict):
        raise InputError("it must be one value, not a list or a table")
    if len(str(value)) > _MOST_TEXT:
        raise InputError(f"it is longer than the limit of {_MOST_TEXT} characters")
    return str(value).strip()


def as_flag(value: Any) -> bool:
    return as_choice({"true": True, "false": False, "yes": True, "no": False})(value)


def as_choice(choices: dict[str, T]) -> Callable[[Any], T]:
    def convert(value: Any) -> T:
        if (word := normalise_text(value).lower()) not in choices:
            raise InputError(f"{str(value)[:40]!r} is unknown; {suggestion(word, choices)}")
        return choices[word]

    return convert


def as_number(low: float, high: float) -> Callable[[Any], float]:
    def convert(value: Any) -> float:
        try:
            number = float(normalise_text(value))
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            raise InputError(f"{str(value)[:40]!r} is not a number from {low:g} to {high:g}")
        return number

    return convert


def as_list(convert: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
    def each(values: Any) -> tuple[T, ...]:
        if not isinstance(values, list):
            raise InputError("it must be a list, in square brackets")
        return tuple(map(convert, values))

    return each
