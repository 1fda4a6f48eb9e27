"""What the page shows of a raw file: every trace, unclipped, so that gain brings out no JPEG blocks."""

import threading
from functools import lru_cache
from pathlib import Path

import numpy as np

from gpr.lining.display import Display
from gpr.processing.engine.blocks import lazy
from gpr.review.raw_files import relocated
from gpr.survey.grading.lines import FileResult
from gpr.survey.inference.files import open_with
from gpr.survey.inference.store import Record

TILE_TRACES = 512


class RawDisplay(Display):
    def __init__(self, file: FileResult, record: Record, out: Path) -> None:
        raw, found = relocated(file, record, out), file.assessment
        self._path, self._sign = raw.path, found.timing.sign if found.timing else 1
        self._saved, self._raw = _saved(raw.path), lazy(open_with(raw.path, raw.reading))
        super().__init__(self._raw, found.timing, found.last_sample, 1.0)

    @property
    def is_current(self) -> bool:
        return self._path.is_file() and self._saved == _saved(self._path)

    def recorded(self, trace: int) -> dict[str, object]:
        """One trace as it is in the file, but for its sign, its mean and its scale."""
        samples = self._raw.block(trace, trace + 1)[:, 0]
        samples = self._sign * (samples - samples.mean())
        first, last = np.clip(np.round(self.edges), 0, len(samples) - 1).astype(int).tolist()
        values = samples[first : last + 1].astype(float) / (float(np.abs(samples).max()) or 1)
        span = (np.array([first, last]) - self.edges[0]) / (self.edges[1] - self.edges[0])
        return {"span": span.tolist(), "values": values.round(3).tolist()}


def _saved(path: Path) -> tuple[int, int]:
    facts = path.stat()
    return facts.st_size, facts.st_mtime_ns


class RawDisplays:
    """The last few that were looked at. Opening one reads all its file, to be sure that it is the same."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._slot = lru_cache(maxsize=32)(lambda _fingerprint: (threading.Lock(), list[RawDisplay]()))

    def of(self, file: FileResult, record: Record) -> RawDisplay:
        lock, held = self._slot(file.fingerprint)
        with lock:
            if not (held and held[0].is_current):
                held[:] = [RawDisplay(file, record, self._out)]
            return held[0]
