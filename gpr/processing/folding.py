"""Consecutive linear steps along a trace, run as one matrix product."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpr.processing.lines import LazyLine, TraceWise
from gpr.processing.operators import multiply
from gpr.radargram import Header

Operation = Callable[[np.ndarray], np.ndarray]

#: Past this length of trace, FFTs beat a dense product.
_MOST_FOLDED_SAMPLES = 2048


@dataclass(frozen=True)
class _Affine:
    """Linear operations in turn, and then one trace subtracted from every live trace."""

    samples: int
    #: Traces that the fold would serve. Building it costs as much as running `samples` of them.
    count: int
    operations: tuple[Operation, ...] = ()
    mixes_samples: bool = False
    subtracted: np.ndarray | None = None

    @cached_property
    def _matrix(self) -> np.ndarray | None:
        if not self.mixes_samples or self.samples > min(_MOST_FOLDED_SAMPLES, self.count // 2):
            return None
        matrix = self._in_turn(np.eye(self.samples, order="F"))
        # A filter's far tails would be denormal in float32, which slows a product many times over.
        matrix[np.abs(matrix) < 1e-12 * np.abs(matrix).max(axis=1, keepdims=True)] = 0
        return np.asfortranarray(matrix, np.float32)

    def _in_turn(self, traces: np.ndarray) -> np.ndarray:
        for operation in self.operations:
            traces = operation(traces)
        return traces

    def __call__(self, traces: np.ndarray) -> np.ndarray:
        result = self._in_turn(traces) if self._matrix is None else multiply(self._matrix, traces)
        if self.subtracted is not None:
            # Only a trace with a zero in the middle can be dead, which spares a pass over the rest.
            suspects = np.flatnonzero(result[len(result) // 2] == 0)
            dead = suspects[~result[:, suspects].any(axis=0)]
            result -= self.subtracted.astype(np.float32)
            result[:, dead] = 0
        return result


def _opened(line: LazyLine) -> tuple[LazyLine, _Affine]:
    if isinstance(line, TraceWise) and isinstance(line.function, _Affine):
        return line.parent, line.function
    return line, _Affine(*line.shape)


def linear(
    line: LazyLine, operation: Operation, header: Header | None = None, *, mixes_samples: bool = True
) -> LazyLine:
    """The line after a linear operation on each trace, which keeps the dtype and may change its argument.

    One that only scales or drops samples is quicker as it is than as a matrix: say `mixes_samples=False`.
    """
    parent, before = _opened(line)
    carried = operation(
        np.zeros((line.shape[0], 1)) if before.subtracted is None else before.subtracted.copy()
    )
    after = _Affine(
        before.samples,
        before.count,
        (*before.operations, operation),
        before.mixes_samples or mixes_samples,
        None if before.subtracted is None else carried,
    )
    return TraceWise(parent, after, header or line.header, len(carried))


def scaled(line: LazyLine, curve: np.ndarray) -> LazyLine:
    """The line with each trace multiplied by a curve."""
    column = curve.astype(np.float32)[:, None]
    return linear(line, lambda traces: np.multiply(traces, column, out=traces), mixes_samples=False)


def relabelled(line: LazyLine, header: Header) -> LazyLine:
    """The same samples under another header."""
    return linear(line, lambda traces: traces, header, mixes_samples=False)


def less(line: LazyLine, trace: np.ndarray) -> LazyLine:
    """The line with one trace subtracted from all that are not dead."""
    parent, before = _opened(line)
    total = trace[:, None].astype(float) + (0 if before.subtracted is None else before.subtracted)
    after = _Affine(before.samples, before.count, before.operations, before.mixes_samples, total)
    return TraceWise(parent, after, line.header, line.shape[0])
