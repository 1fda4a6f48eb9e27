"""Stretches along a line, as arrays of n x (start, end)."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from gpr.processing.estimators.curves import true_runs


def union(spans: Iterable[Sequence[float]] | np.ndarray) -> np.ndarray:
    """In order, each from low to high, with those that touch made one. The functions below need that."""
    ordered = np.sort(np.array(list(spans), float).reshape(-1, 2), axis=1)
    ordered = ordered[ordered[:, 0].argsort()]
    reached = np.maximum.accumulate(ordered[:, 1])
    is_first = ordered[:, 0] > np.append(-np.inf, reached[:-1])
    return np.column_stack([ordered[is_first, 0], reached[np.roll(is_first, -1)]])


def covers(spans: np.ndarray, places: ArrayLike) -> np.ndarray:
    """With both ends included."""
    places = np.asarray(places)
    return spans[:, 0].searchsorted(places, "right") > spans[:, 1].searchsorted(places, "left")


def length_within(spans: np.ndarray, low: float, high: float) -> float:
    return float(np.diff(spans.clip(low, high)).sum())


def total_length(spans: np.ndarray) -> float:
    return float(np.diff(spans).sum())


def intersection(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _where(first, second, True)


def difference(spans: np.ndarray, holes: np.ndarray) -> np.ndarray:
    return _where(spans, holes, False)


def _where(spans: np.ndarray, others: np.ndarray, is_in_others: bool) -> np.ndarray:
    edges = np.union1d(spans, others)
    middles = (edges[1:] + edges[:-1]) / 2
    return edges[true_runs(covers(spans, middles) & (covers(others, middles) == is_in_others))]
