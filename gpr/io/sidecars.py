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
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*[a-z]*", re.IGNORECASE)


def find_sidecar(path: Path, suffix: str) -> Path | None:
    """The file with the same stem and this suffix, in any letter case."""
    for guess in (path.with_suffix(suffix), path.with_suffix(suffix.upper())):
        if guess.is_file():
            return guess
    # A listing is kept only once its folder has been still for longer than file times are coarse.
    changed_s = path.parent.stat().st_mtime
    listed = _names if time.time() - changed_s > _COARSEST_TIME_S else _names.__wrapped__
    name = listed(path.parent.absolute(), changed_s).get((path.stem + suffix).casefold())
    return path.with_name(name) if name else None


@lru_cache(8)
def _names(folder: Path, changed_s: float) -> dict[str, str]:
    """Its files by their folded names. Listing it for each of them would take the square of their number."""
    with os.scandir(folder) as entries:
        return {
            name.casefold(): name for name in sorted((e.name for e in entries if e.is_file()), reverse=True)
        }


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
        if not self.text(key):
            return None
        match = _NUMBER.fullmatch(self.text(key).replace(",", "."))
        if not match or not math.isfinite(float(match[1])):
            raise InputError(f"{key} in {self.name} is {self.text(key)[:40]!r}, which is not a number")
        return float(match[1])

    def count(self, key: str) -> int:
        """A whole number that the file cannot be read without."""
        value = self.number(key)
        if value is None:
            raise InputError(f"{self.name} has no {key} line, so the samples cannot be split into traces")
        if not value.is_integer() or not 0 < value < 2**63:
            raise InputError(f"{key} in {self.name} is {value:g}, but must be a whole number above 0")
        return int(value)
