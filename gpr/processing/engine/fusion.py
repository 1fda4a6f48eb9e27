"""Consecutive linear steps along a trace, run as one. Filters in a row fold into a single filter."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gpr.processing.engine.blocks import LazyLine, TraceWise, is_live
from gpr.processing.engine.operators import ZeroPhaseFilter
from gpr.radargram import Header

Operation = Callable[[np.ndarray], np.ndarray]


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
        case (*earlier, ZeroPhaseFilter() as first, ZeroPhaseFilter() as second):
            operations = (*earlier, ZeroPhaseFilter(first.response * second.response))
    after = _Affine(
        operations, None if before.subtracted is None else carried, before.blanks_dead or blanks_dead
    )
    return TraceWise(parent, after, header or line.header, len(carried))


def through(line: LazyLine, response: np.ndarray) -> LazyLine:
    """The line after a filter with this real response, given at `mirrored_mhz`."""
    return linear(line, ZeroPhaseFilter(response), blanks_dead=response[0] == 0)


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
