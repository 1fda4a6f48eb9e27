"""Keeping dead and clipped traces out of steps that mix neighbours."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpr.processing.engine.blocks import LazyLine, Neighbourly, is_live

_NEIGHBOURS = 5
#: Traces that `mend` needs on either side of those it is to get right.
MEND_REACH = 3 * _NEIGHBOURS
#: A wild trace is this many times as strong as its neighbours for most of the record. An echo is brief.
_WILD = 3.0


def mended(line: LazyLine) -> LazyLine:
    """The line with short runs of dead or wild traces interpolated from their sound neighbours."""
    return Neighbourly(line, mend, MEND_REACH)


def mend(traces: np.ndarray) -> np.ndarray:
    strength = np.sqrt(np.einsum("st,st->t", traces, traces)) * is_live(traces)
    around = sliding_window_view(np.pad(strength, _NEIGHBOURS, mode="reflect"), 2 * _NEIGHBOURS + 1)
    usual = np.sort(around, axis=1)[:, _NEIGHBOURS]
    odd = (usual > 0) & ((strength == 0) | (strength > _WILD * usual))
    for index in np.flatnonzero(odd & (strength > 0)):
        own = np.abs(traces[:, index])
        nearby = np.median(np.abs(traces[:, max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]), axis=1)
        odd[index] = np.mean(own > _WILD * nearby + 1e-3 * own.max()) > 0.5
    sound = np.flatnonzero(~odd)
    if odd.any() and len(sound):
        place = np.interp(np.flatnonzero(odd), sound, np.arange(len(sound)))
        part = (place % 1).astype(np.float32)
        before, after = sound[np.floor(place).astype(int)], sound[np.ceil(place).astype(int)]
        traces[:, odd] = traces[:, before] * (1 - part) + traces[:, after] * part
    return traces
