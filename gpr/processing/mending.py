"""Keeping dead and clipped traces out of steps that mix neighbours."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpr.processing.lines import LazyLine, Neighbourly

_NEIGHBOURS = 5
#: Traces that `mend` needs on either side of those it is to get right.
MEND_REACH = 3 * _NEIGHBOURS
#: No echo makes a few traces this many times as strong as those on both sides of them.
_WILD = 3.0


def mended(line: LazyLine) -> LazyLine:
    """The line with short runs of dead or wild traces interpolated from their sound neighbours."""
    return Neighbourly(line, mend, MEND_REACH)


def mend(traces: np.ndarray) -> np.ndarray:
    strength = np.sqrt(np.einsum("st,st->t", traces, traces))
    around = sliding_window_view(np.pad(strength, _NEIGHBOURS, mode="reflect"), 2 * _NEIGHBOURS + 1)
    usual = np.sort(around, axis=1)[:, _NEIGHBOURS]
    odd = (usual > 0) & ((strength == 0) | (strength > _WILD * usual))
    sound = np.flatnonzero(~odd)
    if odd.any() and len(sound):
        place = np.interp(np.flatnonzero(odd), sound, np.arange(len(sound)))
        part = (place % 1).astype(np.float32)
        before, after = sound[np.floor(place).astype(int)], sound[np.ceil(place).astype(int)]
        traces[:, odd] = traces[:, before] * (1 - part) + traces[:, after] * part
    return traces
