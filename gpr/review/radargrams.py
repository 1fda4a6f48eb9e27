"""What the page shows of a raw file: every trace, unclipped, so that gain brings out no JPEG blocks."""

import threading
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.lining.display import PROCESSED, RAW, Display, migrated_chain
from gpr.physics import NOMINAL_PERMITTIVITY
from gpr.processing.engine.blocks import lazy
from gpr.review.raw_files import candidate_paths, relocated
from gpr.survey.grading.lines import FileResult
from gpr.survey.inference.files import open_with
from gpr.survey.inference.store import Record

TILE_TRACES = 512


def displays_of(file: FileResult) -> dict[str, float]:
    """The ways in which it can be shown, each with the permittivity that this takes, if any."""
    if not file.assessment.timing:
        return {"processed": 0}
    if file.placement.source == "none":
        return {"processed": 0, "raw": 0}
    return {"processed": 0, "raw": 0, "migrated": round(file.permittivity.value or NOMINAL_PERMITTIVITY, 1)}


class RawFile:
    def __init__(self, file: FileResult, record: Record, out: Path) -> None:
        self._file, self._found = relocated(file, record, out), file.assessment
        self._saved = _saved([self._file.path])
        self._line = lazy(open_with(self._file.path, self._file.reading))
        self._displays, self._lock = dict[tuple[str, float, float], Display](), threading.Lock()

    @property
    def is_current(self) -> bool:
        return self._saved == _saved([self._file.path])

    def display(self, file: FileResult, name: str) -> Display:
        """`file` has its present spacing and permittivity, which migration needs."""
        if name not in (displays := displays_of(file)):
            raise InputError(f"{file.entry.label} has no such display")
        with self._lock:
            if (key := (name, displays[name], file.placement.step)) not in self._displays:
                line, chain = self._line, RAW if name == "raw" else PROCESSED
                if name == "migrated":
                    reading = replace(self._file.reading, dx_m=file.placement.step)
                    line, chain = lazy(open_with(self._file.path, reading)), migrated_chain(displays[name])
                self._displays[key] = Display(line, self._found.timing, self._found.last_sample, 1.0, chain)
            return self._displays[key]

    def recorded(self, trace: int, edges: tuple[float, float]) -> dict[str, object]:
        """One trace between two samples as it is in the file, but for its sign, its mean and its scale."""
        samples, timing = self._line.block(trace, trace + 1)[:, 0], self._found.timing
        samples = (timing.sign if timing else 1) * (samples - samples.mean())
        first, last = np.clip(np.round(edges), 0, len(samples) - 1).astype(int).tolist()
        values = samples[first : last + 1].astype(float) / (float(np.abs(samples).max()) or 1)
        span = (np.array([first, last]) - edges[0]) / (edges[1] - edges[0])
        return {"span": span.tolist(), "values": values.round(3).tolist()}


def _saved(paths: list[Path]) -> list[tuple[Path, int, int]]:
    """Of those that exist. It differs after any change to them."""
    return [(path, (facts := path.stat()).st_size, facts.st_mtime_ns) for path in paths if path.is_file()]


class RawFiles:
    """The last few that were looked at. Opening one reads all its file, to be sure that it is the same."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._slot = lru_cache(maxsize=32)(lambda _fingerprint: (threading.Lock(), list[RawFile]()))
        #: By fingerprint, what lay in a file's place when it was found to have other bytes.
        self._changed: dict[str, list[tuple[Path, int, int]]] = {}

    def of(self, file: FileResult, record: Record) -> RawFile:
        lock, held = self._slot(file.fingerprint)
        with lock:
            if not (held and held[0].is_current):
                present = _saved(candidate_paths(file.path, record, self._out))
                try:
                    held[:] = [RawFile(file, record, self._out)]
                except InputError:
                    self._changed[file.fingerprint] = present
                    raise
                self._changed.pop(file.fingerprint, None)
            return held[0]

    def fault(self, file: FileResult, record: Record) -> tuple[str, Path] | None:
        """`missing` or `changed`, with the path. It reads no file, so a change shows once it was opened."""
        paths = candidate_paths(file.path, record, self._out)
        if not (present := _saved(paths)):
            return "missing", paths[0]
        return ("changed", present[0][0]) if self._changed.get(file.fingerprint) == present else None
