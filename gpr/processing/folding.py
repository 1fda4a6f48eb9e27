"""Consecutive linear steps along a trace, run as one matrix product."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpr.processing.lines import LazyLine, TraceWise, is_live
from gpr.processing.operators import multiply
from gpr.radargram import Header

Operation = Callable[[np.ndarray], np.ndarray]

#: Past this length of trace, FFTs beat a dense product.
_MOST_FOLDED_SAMPLES = 2048


@dataclass(frozen=True)
class _Affine:
    """Linear operations in turn, and then one trace subtracted."""

    samples: int
    #: Traces that the fold would serve. Building it costs as much as running `samples` of them.
    count: int
    operations: tuple[Operation, ...] = ()
    costly: bool = False
    subtracted: np.ndarray | None = None
    #: Dead traces come out as zeros, not as rounding error or the negative of what is subtracted.
    blanks_dead: bool = False

    @cached_property
    def _matrix(self) -> np.ndarray | None:
        if not self.costly or self.samples > min(_MOST_FOLDED_SAMPLES, self.count // 2):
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
        dead = ~is_live(traces) if self.blanks_dead else slice(0)
        result = self._in_turn(traces) if self._matrix is None else multiply(self._matrix, traces)
        if self.subtracted is not None:
            result -= self.subtracted.astype(np.float32)
        result[:, dead] = 0
        return result


def _opened(line: LazyLine) -> tuple[LazyLine, _Affine]:
    if isinstance(line, TraceWise) and isinstance(line.function, _Affine):
        return line.parent, line.function
    return line, _Affine(*line.shape)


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
    parent, before = _opened(line)
    carried = operation(
        np.zeros((line.shape[0], 1)) if before.subtracted is None else before.subtracted.copy()
    )
    after = replace(
        before,
        operations=(*before.operations, operation),
        costly=before.costly or costly,
        subtracted=None if before.subtracted is None else carried,
        blanks_dead=before.blanks_dead or blanks_dead,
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
    parent, before = _opened(line)
    total = trace[:, None].astype(float) + (0 if before.subtracted is None else before.subtracted)
    after = replace(before, subtracted=total, blanks_dead=True)
    return TraceWise(parent, after, line.header, line.shape[0])
