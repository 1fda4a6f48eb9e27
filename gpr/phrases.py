"""The report's words, in each of its languages."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from gpr.options import LANGUAGES


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@dataclass(frozen=True)
class Words:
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

    def told(self, words: Words) -> str:
        return words(self.key, **self.values)
