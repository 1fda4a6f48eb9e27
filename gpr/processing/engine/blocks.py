"""Processed lines. Nothing is computed until traces are asked for, and then block by block."""

import threading
from collections import deque
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.processing.engine.threads import in_parallel, serial_blas
from gpr.radargram import Header, Line, Radargram

Span = tuple[int, int]

#: Traces behind a first-pass statistic.
SAMPLE_TRACES = 512
#: A block and its temporaries stay in the processor's cache.
_BLOCK_SAMPLES = 1 << 19
_MOST_REACH_SAMPLES = 1 << 21

# glibc hands freed memory back to the system, and each block would have it zeroed again, until the process
# has freed something larger than a block's temporaries (see M_MMAP_THRESHOLD). This is never touched.
np.empty(24 << 20, np.uint8)


class LazyLine:
    """A `Line` whose traces are computed on demand: float32, and finite."""

    #: A long line is sampled in runs of this many traces.
    run_traces = 8

    def __init__(self, header: Header, shape: tuple[int, int], block_traces: int = 1) -> None:
        self.header = header
        self.shape = shape
        self.block_traces = max(block_traces, _BLOCK_SAMPLES // max(shape[0], 1))
        #: Values that the last step chose for arguments left open, for the history.
        self.chosen: dict[str, Any] = {}
        #: The hyperbolas that the last step fitted, if it was `permittivity`.
        self.fit: Any = None
        #: The line that the last step was given.
        self.before: LazyLine | None = None

    def block(self, start: int, stop: int) -> np.ndarray:
        """These traces in one piece. The array is the caller's to change."""
        raise NotImplementedError

    def thinned(self, traces: np.ndarray) -> np.ndarray:
        """These traces for an overview, in which a step may leave out what it needs their neighbours for."""
        return np.hstack([self.block(trace, trace + 1) for trace in traces.tolist()])

    def choosing(self, **chosen: Any) -> "LazyLine":
        self.chosen = chosen
        return self

    def spans(self, start: int, stop: int) -> list[Span]:
        return [(at, min(at + self.block_traces, stop)) for at in range(start, stop, self.block_traces)]

    def traces(self, start: int, stop: int) -> np.ndarray:
        start, stop, _ = slice(start, stop).indices(self.shape[1])
        if 0 < stop - start <= self.block_traces:
            with serial_blas():
                return self.block(start, stop)
        # In pairs of one size: no core waits for the last, and they share what a step prepares for a size.
        count = 2 * max(round((stop - start) / self.block_traces / 2), 1) if stop > start else 0
        spans = pairwise(np.linspace(start, stop, count + 1).round().astype(int).tolist())
        result = np.empty((self.shape[0], max(stop - start, 0)), np.float32, order="F")

        def fill(low: int, high: int) -> None:
            result[:, low - start : high - start] = self.block(low, high)

        deque(in_parallel(fill, spans), maxlen=0)
        return result

    def spread(self, limit: int) -> np.ndarray:
        """Up to `limit` traces from end to end, dead ones included."""
        count = self.shape[1]
        if count > 16 * limit:
            # Short runs, because a step that needs neighbours pays for them at every place read.
            run = min(self.run_traces, limit)
            starts = np.linspace(0, count - run, limit // run).round().astype(int).tolist()
            return np.concatenate([self.block(start, start + run) for start in starts], axis=1)
        wanted = np.linspace(0, count - 1, min(limit, count)).round().astype(int)
        parts = [
            self.block(low, high)[:, wanted[(wanted >= low) & (wanted < high)] - low]
            for low, high in self.spans(0, count)
        ]
        return np.concatenate(parts, axis=1)

    @cached_property
    def usual_spread(self) -> np.ndarray:
        return self.spread(SAMPLE_TRACES)

    def forget_samples(self) -> None:
        """Free what the steps kept of their first pass. It is worked out again if it is needed."""
        vars(self).pop("usual_spread", None)
        if self.before is not None:
            self.before.forget_samples()

    @property
    def sample(self) -> np.ndarray:
        """The live traces that first-pass statistics are taken from."""
        return live(self.usual_spread)


class _Source(LazyLine):
    """Any line, made safe to compute on."""

    def __init__(self, line: Line) -> None:
        super().__init__(line.header, line.shape)
        self._line = line
        self._lock = threading.Lock()

    def block(self, start: int, stop: int) -> np.ndarray:
        with self._lock:  # a file need not be safe to read from two threads
            stored = self._line.traces(start, stop)
        with np.errstate(over="ignore", invalid="ignore"):
            traces = np.array(stored, np.float32, order="F")
            if stored.dtype.kind == "f":  # a sum is the quickest pass that any such sample spoils
                for index in np.flatnonzero(~np.isfinite(np.einsum("st->t", traces))):
                    _bridge(traces[:, index])
        return traces

    def thinned(self, traces: np.ndarray) -> np.ndarray:
        with self._lock:
            stored = [self._line.traces(trace, trace + 1)[:, 0] for trace in traces.tolist()]
        return _Source(Radargram(np.array(stored).T)).block(0, len(traces))


def _bridge(trace: np.ndarray) -> None:
    """Interpolate over samples that are not numbers. A trace that is mostly such is dead."""
    known = np.flatnonzero(np.isfinite(trace))
    trace[:] = np.interp(np.arange(len(trace)), known, trace[known]) if 2 * len(known) > len(trace) else 0


class TraceWise(LazyLine):
    """Each trace is a function of the same trace of `parent`. The function may change its argument."""

    def __init__(
        self,
        parent: LazyLine,
        function: Callable[[np.ndarray], np.ndarray],
        header: Header | None = None,
        samples: int | None = None,
    ) -> None:
        shape = (samples or parent.shape[0], parent.shape[1])
        super().__init__(header or parent.header, shape)
        self.block_traces = parent.block_traces
        self.parent = parent
        self.function = function

    def block(self, start: int, stop: int) -> np.ndarray:
        return self.function(self.parent.block(start, stop))

    def thinned(self, traces: np.ndarray) -> np.ndarray:
        return self.function(self.parent.thinned(traces))

    @cached_property
    def usual_spread(self) -> np.ndarray:
        return self.function(self.parent.usual_spread.copy(order="F"))


class Neighbourly(LazyLine):
    """Each trace depends on up to `reach` traces of `parent` on either side."""

    def __init__(self, parent: LazyLine, function: Callable[[np.ndarray], np.ndarray], reach: int) -> None:
        # Wide, since the margins are worked out twice.
        wide = min(16 * reach, 2 * _BLOCK_SAMPLES // max(parent.shape[0], 1))
        super().__init__(parent.header, parent.shape, max(parent.block_traces, 6 * reach, wide))
        self._parent = parent
        self._function = function
        self._reach = reach

    def block(self, start: int, stop: int) -> np.ndarray:
        low, high = max(start - self._reach, 0), min(stop + self._reach, self.shape[1])
        return self._function(self._parent.block(low, high))[:, start - low : stop - low]

    def thinned(self, traces: np.ndarray) -> np.ndarray:
        return self._parent.thinned(traces)


def check_reach(samples: int, reach: int) -> None:
    """Refuse a step whose smallest block would not fit in memory."""
    if samples * reach > _MOST_REACH_SAMPLES:
        raise InputError(
            f"it needs {reach:,} traces of {samples:,} samples on either side of each, over the limit of "
            f"{_MOST_REACH_SAMPLES:,} values; crop or resample first"
        )


class Rearranged(LazyLine):
    """A line whose traces are not where its parent's were. `block` says where they come from."""

    def __init__(
        self,
        header: Header,
        shape: tuple[int, int],
        block: Callable[[int, int], np.ndarray],
        block_traces: int,
        thinned: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> None:
        super().__init__(header, shape)
        self.block_traces = max(block_traces, 1)
        self._block, self._thinned = block, thinned or super().thinned

    def block(self, start: int, stop: int) -> np.ndarray:
        return self._block(start, stop)

    def thinned(self, traces: np.ndarray) -> np.ndarray:
        return self._thinned(traces)


def lazy(line: Line) -> LazyLine:
    return line if isinstance(line, LazyLine) else _Source(line)


def is_live(traces: np.ndarray) -> np.ndarray:
    """For each trace, whether it holds any signal. A dead one rests at one value."""
    alive = traces[0] != traces[len(traces) // 3]  # settles nearly all without a pass over them
    doubtful = traces[:, ~alive]
    alive[~alive] = (doubtful != doubtful[0]).any(axis=0)
    return alive


def live(traces: np.ndarray) -> np.ndarray:
    return traces[:, is_live(traces)]


def sample_traces(line: Line, limit: int = SAMPLE_TRACES) -> np.ndarray:
    """Up to `limit` evenly spread traces, as finite float32 samples x traces. Dead ones are left out."""
    return live(lazy(line).spread(limit))


def load(line: Line) -> Radargram:
    """The whole line in memory."""
    return line if isinstance(line, Radargram) else Radargram.of(line.traces(0, line.shape[1]), line.header)
