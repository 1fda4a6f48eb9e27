"""The small files that lie beside a radar file, and the `KEY: value` text that they hold."""

import math
import os
import re
import time
from functools import lru_cache
from pathlib import Path

from gpr.errors import InputError
from gpr.io.limits import MAX_SIDECAR_BYTES, read_whole
from gpr.io.notices import warn

_COARSEST_TIME_S = 2
_FEW_FILES = 100
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*[a-z]*", re.IGNORECASE)


def find_sidecar(path: Path, suffix: str) -> Path | None:
    """The file with the same stem and this suffix, in any letter case."""
    guesses = path.with_suffix(suffix), path.with_suffix(suffix.upper())
    return next(filter(Path.is_file, guesses), None) or in_any_case(guesses[0])


def in_any_case(path: Path) -> Path | None:
    """The file of this name, or else one whose name differs from it only in letter case, as on Windows."""
    if path.is_file():
        return path
    if not path.parent.is_dir():
        return None
    name = _listing(path.parent.absolute()).names().get(path.name.casefold())
    return path.with_name(name) if name and path.with_name(name).is_file() else None


class _Listing:
    """A folder's names, by their folded forms. Listing it anew for each file would take quadratic time."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._names = folder, dict[str, str]()
        self._changed_s, self._listed_s, self._cost_s = math.nan, -math.inf, 0.0

    def names(self) -> dict[str, str]:
        changed_s, now_s = self._folder.stat().st_mtime, time.time()
        is_current = changed_s == self._changed_s and self._listed_s - changed_s > _COARSEST_TIME_S
        # A large folder that is being written to gets at most a twentieth of the time.
        is_recent = len(self._names) > _FEW_FILES and now_s - self._listed_s < 20 * self._cost_s
        if not (is_current or is_recent):
            with os.scandir(self._folder) as entries:
                names = sorted((entry.name for entry in entries), reverse=True)
            self._names = {name.casefold(): name for name in names}
            self._changed_s, self._listed_s, self._cost_s = changed_s, now_s, time.time() - now_s
        return self._names


_listing = lru_cache(64)(_Listing)


def as_text(content: bytes) -> str:
    """Keys and numbers are ASCII in every code page that radars use, so nothing else needs to survive."""
    return content.decode("utf-8-sig", "ignore").replace("\0", "").replace("\N{MINUS SIGN}", "-")


def optional_sidecar(path: Path, suffix: str) -> bytes:
    """The content of a sidecar that the samples can do without; empty where there is none."""
    try:
        sidecar = find_sidecar(path, suffix)
        return read_whole(sidecar, MAX_SIDECAR_BYTES) if sidecar else b""
    except (InputError, OSError) as error:
        warn(path, f"its {suffix} file was left out: {error}")
        return b""


def warn_unread(path: Path, suffix: str, content: str) -> None:
    """Say so where a sidecar holds something that no reader knows the layout of."""
    if optional_sidecar(path, suffix).strip():
        warn(path, f"the {content} in its {suffix} file were not read, since that layout is not known")


class Fields:
    """The `KEY: value` or `KEY = value` lines of a text header. Case and spacing of keys do not matter."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self._values: dict[str, str] = {}
        for line in as_text(content).splitlines():
            key, *value = re.split("[:=]", line, maxsplit=1)
            if value:
                self._values.setdefault(" ".join(key.upper().split()), value[0].strip(" \t\"'"))

    @classmethod
    def beside(cls, path: Path, suffix: str) -> "Fields":
        sidecar = find_sidecar(path, suffix)
        if sidecar is None:
            raise InputError(f"its header file {path.stem}{suffix} is missing; copy it into the same folder")
        return cls(sidecar.name, read_whole(sidecar, MAX_SIDECAR_BYTES))

    def text(self, key: str) -> str:
        return self._values.get(key, "")

    def number(self, key: str) -> float | None:
        """`None` where the key is absent or empty. Radars never group digits, so a comma is a decimal one."""
        return self._parsed(key, self.text(key)) if self.text(key) else None

    def numbers(self, key: str) -> list[float]:
        """A value that lists one number for each channel."""
        return [self._parsed(key, word) for word in self.text(key).split()]

    def _parsed(self, key: str, text: str) -> float:
        match = _NUMBER.fullmatch(text.replace(",", "."))
        if not match or not math.isfinite(float(match[1])):
            raise InputError(f"{key} in {self.name} is {text[:40]!r}, which is not a number")
        return float(match[1])

    def count(self, key: str) -> int:
        """A whole number that the file cannot be read without."""
        value = self.number(key)
        if value is None:
            raise InputError(f"{self.name} has no {key} line, so the samples cannot be split into traces")
        if not value.is_integer() or not 0 < value < 2**63:
            raise InputError(f"{key} in {self.name} is {value:g}, but must be a whole number above 0")
        return int(value)
