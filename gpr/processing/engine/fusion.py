"""Consecutive linear steps along a trace, run as one. Filters in a row fold into a single filter."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gpr.processing.engine.blocks import LazyLine, TraceWise, is_live
from gpr.processing.engine.compression import compressed
from gpr.processing.engine.operators import filter_matrix, filtered, in_cache
from gpr.radargram import Header

Operation = Callable[[np.ndarray], np.ndarray]

#: Past this length of trace, FFTs beat a product.
_MOST_MATRIX_SAMPLES = 2048
#: Building the matrix pays from about this many traces for each sample of a trace.
_TRACES_PER_SAMPLE = 2


class _Filter:
    """A zero-phase filter: by FFT, or as a matrix where the line is long enough to pay for building it."""

    def __init__(self, response: np.ndarray, count: int) -> None:
        self.response = response
        self._by_fft = partial(in_cache, partial(filtered, response=response))
        pays = len(response) - 1 <= min(_MOST_MATRIX_SAMPLES, count // _TRACES_PER_SAMPLE)
        self._operation: Operation | None = None if pays else self._by_fft
        self._lock = threading.Lock()

    def __call__(self, traces: np.ndarray) -> np.ndarray:
        if traces.shape[1] == 1:  # such as the subtracted trace, which is float64
            return self._by_fft(traces)
        with self._lock:  # built late, since a later filter may take this one's place, and only once
            self._operation = self._operation or compressed(filter_matrix(self.response)) or self._by_fft
        return self._operation(traces)


@dataclass(frozen=True)
class _Affine:
    """Linear operations in turn, and then one trace subtracted."""

    operations: tuple[Operation, ...] = ()
    subtracted: np.ndarray | None = None
    #: Dead traces come out as zeros, not as rounding error or the negative of what is subtracted.
    blanks_dead: bool = False

    def __call__(self, traces: np.ndarray) -> np.ndarray:
        dead = ~is_live(traces) if self.blanks_dead else slice(0)
        for operation in self.operations:
            traces = operation(traces)
        if self.subtracted is not None:
            traces -= self.subtracted.astype(np.float32)
        traces[:, dead] = 0
        return traces


def unfolded(line: LazyLine) -> tuple[LazyLine, _Affine]:
    """The line before its last run of linear steps, and what that run does to a trace."""
    if isinstance(line, TraceWise) and isinstance(line.function, _Affine):
        return line.parent, line.function
    return line, _Affine()


def linear(
    line: LazyLine, operation: Operation, header: Header | None = None, *, blanks_dead: bool = False
) -> LazyLine:
    """The line after a linear operation on each trace, which keeps the dtype and may change its argument."""
    parent, before = unfolded(line)
    carried = operation(
        np.zeros((line.shape[0], 1)) if before.subtracted is None else before.subtracted.copy()
    )
    operations = (*before.operations, operation)
    match operations:
        case (*earlier, _Filter() as first, _Filter() as second):
            operations = (*earlier, _Filter(first.response * second.response, line.shape[1]))
    after = _Affine(
        operations, None if before.subtracted is None else carried, before.blanks_dead or blanks_dead
    )
    return TraceWise(parent, after, header or line.header, len(carried))


def through(line: LazyLine, response: np.ndarray) -> LazyLine:
    """The line after a filter with this real response, given at `mirrored_mhz`."""
    return linear(line, _Filter(response, line.shape[1]), blanks_dead=response[0] == 0)


def scaled(line: LazyLine, curve: np.ndarray) -> LazyLine:
    """The line with each trace multiplied by a curve."""
    column = curve.astype(np.float32)[:, None]
    return linear(line, lambda traces: np.multiply(traces, column, out=traces))


def relabelled(line: LazyLine, header: Header) -> LazyLine:
    """The same samples under another header."""
    parent, before = unfolded(line)
    return TraceWise(parent, before, header, line.shape[0])


def less(line: LazyLine, trace: np.ndarray) -> LazyLine:
    """The line with one trace subtracted from all that are not dead."""
    parent, before = unfolded(line)
    total = trace[:, None].astype(float) + (0 if before.subtracted is None else before.subtracted)
    after = replace(before, subtracted=total, blanks_dead=True)
    return TraceWise(parent, after, line.header, line.shape[0])
