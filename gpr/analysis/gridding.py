"""From traces at scattered places to a regular grid, in the memory of that grid alone."""

from dataclasses import dataclass

import numpy as np

_VALUES_AT_A_TIME = 1 << 18


@dataclass(frozen=True, eq=False)
class Bins:
    """The sum of the traces that lie in each square cell, and their number."""

    cell_m: float
    #: The middle of the first cell, x + i y.
    corner: complex
    #: y, x, time.
    sums: np.ndarray
    counts: np.ndarray

    def add(self, places: np.ndarray, traces: np.ndarray) -> None:
        """Traces x times, at their places. They follow a path, so neighbours mostly share a cell."""
        if not len(places):
            return
        away = (places - self.corner) / self.cell_m
        cells = (np.floor(away.imag + 0.5) * self.counts.shape[1] + np.floor(away.real + 0.5)).astype(np.intp)
        order = np.argsort(cells, kind="stable")
        unique, starts, counts = np.unique(cells[order], return_index=True, return_counts=True)
        self.sums.reshape(self.counts.size, -1)[unique] += np.add.reduceat(traces[order], starts)
        self.counts.reshape(-1)[unique] += counts

    def filled(self, reach_m: float) -> np.ndarray:
        """The grid, which takes the place of the sums. A cell further than `reach_m` from any trace is NaN.

        An empty cell is interpolated between the nearest full ones on both sides, along x and along y, and
        the shorter gap counts for more. One that lies between none takes the nearest, if that is close.
        """
        from scipy.ndimage import distance_transform_edt

        is_full, reach = self.counts > 0, reach_m / self.cell_m
        values = self.sums.reshape(is_full.size, -1)
        values /= np.maximum(self.counts, 1).astype(np.float32).reshape(-1, 1)
        away, nearest = distance_transform_edt(~is_full, return_indices=True)
        empty = np.flatnonzero(~is_full & (away <= reach))
        sources, weights = (
            np.concatenate(part)
            for part in zip(*(_across_gaps(is_full, axis, empty, reach) for axis in (0, 1)), strict=True)
        )
        alone = ~weights.any(axis=0)
        sources[0, alone] = np.ravel_multi_index(tuple(nearest), is_full.shape).ravel()[empty[alone]]
        weights[0, alone] = np.where(away.ravel()[empty[alone]] <= reach * 2 / 3, 1, np.nan)
        weights = (weights / weights.sum(axis=0)).astype(np.float32)
        step = max(_VALUES_AT_A_TIME // values.shape[1], 1)
        for start in range(0, len(empty), step):
            part = slice(start, start + step)
            used = np.flatnonzero(weights[:, part].any(axis=1))
            values[empty[part]] = sum(values[sources[k, part]] * weights[k, part, None] for k in used)
        values[(away > reach).ravel()] = np.nan
        return self.sums


def _across_gaps(
    is_full: np.ndarray, axis: int, cells: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """For these empty cells, the full ones before and after along an axis, and their weights."""
    size, stride = is_full.shape[axis], is_full.shape[1] if axis == 0 else 1
    index = np.expand_dims(np.arange(size, dtype=np.int32), 1 - axis)
    before = np.maximum.accumulate(np.where(is_full, index, -1), axis).ravel()[cells]
    after = np.flip(np.minimum.accumulate(np.flip(np.where(is_full, index, size), axis), axis), axis).ravel()[
        cells
    ]
    own, gap = cells // stride % size, (after - before).astype(float)
    is_between = (before >= 0) & (after < size) & (gap <= 2 * reach + 1)
    sources = np.where(is_between, cells + (np.array([before, after]) - own) * stride, np.argmax(is_full))
    return sources, np.array([after - own, own - before]) * is_between / gap**3
