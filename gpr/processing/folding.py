"""Consecutive linear steps along a trace, run as one matrix product."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpr.processing.compression import compressed
from gpr.processing.lines import LazyLine, TraceWise, is_live
from gpr.radargram import Header

Operation = Callable[[np.ndarray], np.ndarray]

#: Past this length of trace, FFTs beat a dense product.
_MOST_FOLDED_SAMPLES = 2048
#: Building the matrix pays from about this many traces for each sample of a trace.
_TRACES_PER_SAMPLE = 10


@dataclass(frozen=True)
class _Fold:
    """Linear operations in turn, as one matrix where the line is long enough to pay for building it."""

    shape: tuple[int, int]
    operations: tuple[Operation, ...] = ()

    @cached_property
    def _product(self) -> Operation:
        matrix = _in_turn(self.operations, np.eye(self.shape[0], order="F"))
        # A filter's far tails would be denormal in float32, which slows a product many times over.
        matrix[np.abs(matrix) < 1e-12 * np.abs(matrix).max(axis=1, keepdims=True)] = 0
        return compressed(matrix)

    def __call__(self, traces: np.ndarray) -> np.ndarray:
        samples, count = self.shape
        pays = self.operations and samples <= min(_MOST_FOLDED_SAMPLES, count // _TRACES_PER_SAMPLE)
        return self._product(traces) if pays else _in_turn(self.operations, traces)


@dataclass(frozen=True)
class _Affine:
    """The fold, then the cheap operations that came after it, and then one trace subtracted."""

    fold: _Fold
    cheap: tuple[Operation, ...] = ()
    subtracted: np.ndarray | None = None
    #: Dead traces come out as zeros, not as rounding error or the negative of what is subtracted.
    blanks_dead: bool = False

    def __call__(self, traces: np.ndarray) -> np.ndarray:
        dead = ~is_live(traces) if self.blanks_dead else slice(0)
        result = _in_turn(self.cheap, self.fold(traces))
        if self.subtracted is not None:
            result -= self.subtracted.astype(np.float32)
        result[:, dead] = 0
        return result


def _in_turn(operations: tuple[Operation, ...], traces: np.ndarray) -> np.ndarray:
    for operation in operations:
        traces = operation(traces)
    return traces


def unfolded(line: LazyLine) -> tuple[LazyLine, _Affine]:
    """The line before its last run of linear steps, and what that run does to a trace."""
    if isinstance(line, TraceWise) and isinstance(line.function, _Affine):
        return line.parent, line.function
    return line, _Affine(_Fold(line.shape))


def linear(
    line: LazyLine,
    operation: Operation,
    header: Header | None = None,
    *,
    costly: bool = True,
    blanks_dead: bool = False,
) -> LazyLine:
    """The line after a linear operation on each trace, which keeps the dtype and may change its argument.

    One that is cheap, such as scaling, is quicker as it is than as a matrix: say `costly=False`.
    """
    parent, before = unfolded(line)
    carried = operation(
        np.zeros((line.shape[0], 1)) if before.subtracted is None else before.subtracted.copy()
    )
    fold, cheap = before.fold, (*before.cheap, operation)
    if costly:
        fold, cheap = replace(fold, operations=fold.operations + cheap), ()
    after = _Affine(
        fold, cheap, None if before.subtracted is None else carried, before.blanks_dead or blanks_dead
    )
    return TraceWise(parent, after, header or line.header, len(carried))


def scaled(line: LazyLine, curve: np.ndarray) -> LazyLine:
    """The line with each trace multiplied by a curve."""
    column = curve.astype(np.float32)[:, None]
    return linear(line, lambda traces: np.multiply(traces, column, out=traces), costly=False)


def relabelled(line: LazyLine, header: Header) -> LazyLine:
    """The same samples under another header."""
    return linear(line, lambda traces: traces, header, costly=False)


def less(line: LazyLine, trace: np.ndarray) -> LazyLine:
    """The line with one trace subtracted from all that are not dead."""
    parent, before = unfolded(line)
    total = trace[:, None].astype(float) + (0 if before.subtracted is None else before.subtracted)
    after = replace(before, subtracted=total, blanks_dead=True)
    return TraceWise(parent, after, line.header, line.shape[0])
