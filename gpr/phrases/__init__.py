"""The words of the reports and pages, in each language."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from gpr.options import LANGUAGES

#: One for each package that has phrases. No key is in two of them.
FILES = sorted(Path(__file__).parent.glob("*.toml"))


@cache
def _phrases() -> dict[str, list[str]]:
    tables = (tomllib.loads(path.read_text("utf-8")) for path in FILES)
    return {key: texts for table in tables for key, texts in table.items()}


@dataclass(frozen=True)
class Translator:
    language: str = "en"

    def __call__(self, key: str, /, **values: object) -> str:
        return _phrases()[key][LANGUAGES.index(self.language)].format(**values)

    def unfilled(self, *prefixes: str) -> dict[str, str]:
        """For a page that fills in their fields itself."""
        index = LANGUAGES.index(self.language)
        return {key: texts[index] for key, texts in _phrases().items() if key.startswith(prefixes)}

    def class_name(self, label: str) -> str:
        """Empty for a class of the user's own model."""
        return self(f"class_{label}") if f"class_{label}" in _phrases() else ""


@dataclass(frozen=True)
class Notice:
    """Something that the reader must know, kept apart from its language."""

    key: str
    values: dict[str, str] = field(default_factory=dict)

    def told(self, words: Translator) -> str:
        return words(self.key, **self.values)
