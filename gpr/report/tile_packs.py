"""The radargrams' tiles as the page loads them: all inside it if they are few, or the finest beside it."""

import base64
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from gpr.survey.grading.lines import FileResult
from gpr.survey.inference.chunks import read_jpegs
from gpr_utils.atomic import atomic_path

FOLDER = "radargrams"
#: About 16 MB, which is 17 km of line at 400 MHz. A larger page is slow to open and hard to send.
MOST_EMBEDDED_COLUMNS = 600_000
_OURS = re.compile(r"[0-9a-f]{24}-\d+-\d+\.js|\.partial-.*")


@dataclass(frozen=True)
class _Pack:
    """The tiles of one piece at one level."""

    path: Path
    level: int
    indices: tuple[int, ...]

    @property
    def key(self) -> str:
        return f"{self.path.stem}-{self.level}"

    def content(self) -> str:
        jpegs = read_jpegs(self.path)
        return json.dumps([base64.b64encode(jpegs[index]).decode() for index in self.indices])


def jpeg_in(file: FileResult, key: str, index: int) -> bytes | None:
    """A tile by its pack's key and its place in the pack."""
    stem, _, level = key.rpartition("-")
    for path, tiles in file.predictions.tiles.items():
        indices = [i for i, tile in enumerate(tiles) if str(tile.level) == level] if path.stem == stem else []
        if index < len(indices):
            return read_jpegs(path)[indices[index]]
    return None


class TilePacks:
    def __init__(self, files: list[FileResult]) -> None:
        #: For each run, by its index, each piece's levels from the finest.
        self.index: dict[int, list[list[dict[str, Any]]]] = {}
        columns: dict[_Pack, int] = {}
        for file in files:
            self.index[file.index] = []
            for path, tiles in file.predictions.tiles.items():
                levels = []
                for level, numbered in groupby(enumerate(tiles), lambda pair: pair[1].level):
                    indices, own = zip(*numbered, strict=True)
                    pack = _Pack(path, level, indices)
                    columns[pack] = sum(tile.columns for tile in own)
                    edges = [own[0].start, *(tile.stop for tile in own)]
                    levels.append({"pack": pack.key, "edges": edges, "columns": columns[pack]})
                self.index[file.index].append(levels)
        by_level = Counter[int]()
        for pack, count in columns.items():
            by_level[pack.level] += count
        finest = 0
        while sum(count for level, count in by_level.items() if level >= finest) > MOST_EMBEDDED_COLUMNS:
            finest += 1
        self._inside = [pack for pack in columns if pack.level >= finest]
        self.outside = [pack for pack in columns if pack.level < finest]

    def embedded(self) -> Iterator[tuple[str, str]]:
        return ((pack.key, pack.content()) for pack in self._inside)

    def write_outside(self, out: Path) -> None:
        """As scripts: a page on disk may load those, and no search for inputs takes them for B-scans."""
        for pack in self.outside:
            with atomic_path(out / FOLDER / f"{pack.key}.js", flush=False) as partial:
                partial.write_text(f'gprPack("{pack.key}",{pack.content()})', "ascii")

    def remove_outdated(self, out: Path) -> None:
        wanted = {f"{pack.key}.js" for pack in self.outside}
        for path in (out / FOLDER).glob("*"):
            if _OURS.fullmatch(path.name) and path.name not in wanted:
                path.unlink()
