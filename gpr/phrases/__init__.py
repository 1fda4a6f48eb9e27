"""The words of the reports and pages, in each language."""

import re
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


@cache
def _reasons() -> list[tuple[re.Pattern[str], str]]:
    """The English of each phrase of reasons.toml, as a pattern that finds its fields in a message."""
    keys = [key for key in _phrases() if key.startswith("reason_")]
    patterns = (
        re.sub(r"\\{(\w+)\\}", r"(?P<\1>\\S*[^\\s,;:.)])", re.escape(_phrases()[key][0])) for key in keys
    )
    return [(re.compile(pattern), key) for pattern, key in zip(patterns, keys, strict=True)]


@dataclass(frozen=True)
class Translator:
    language: str = "en"

    def __call__(self, key: str, /, **values: object) -> str:
        return _phrases()[key][LANGUAGES.index(self.language)].format(**values)

    def unfilled(self, *prefixes: str) -> dict[str, str]:
        """For a page that fills in their fields itself."""
        index = LANGUAGES.index(self.language)
        return {key: texts[index] for key, texts in _phrases().items() if key.startswith(prefixes)}

    def message(self, text: str) -> str:
        """An error or a warning, which is stored in English.

        Each part of it that reasons.toml knows is told, in order. If it knows none, the reader is told so.
        """
        if self.language == LANGUAGES[0] or not text:
            return text
        found: dict[range, str] = {}
        for pattern, key in _reasons():
            match = pattern.search(text)
            if match and not any(match.start() < taken.stop and match.end() > taken.start for taken in found):
                found[range(*match.span())] = self(key, **match.groupdict())
        told = dict.fromkeys(found[span] for span in sorted(found, key=lambda span: span.start))
        return self("semicolon").join(told) or self("untranslated")

    def description(self, text: str) -> str:
        """Of a model. What its user wrote stays as it is."""
        for pattern, key in _reasons() if self.language != LANGUAGES[0] else ():
            if key.startswith("reason_card_") and (match := pattern.search(text)):
                text = text.replace(match[0], self(key, **match.groupdict()))
        return text

    def file_names(self, text: str) -> str:
        """Files' labels, in which only the channels are ours to translate."""
        return re.sub(r" \(channel (\d+)\)", lambda m: self("file_channel", name="", channel=m[1]), text)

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
