"""Laying two runs of a line over each other, by the echoes of their bars, arches and joints.

Wheels slip and a lift's pace is uneven, so the shift between two runs may change slowly along the line.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from gpr.physics import period_ns, wavelength_m
from gpr.report.bscans import Window, cut_bscan
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.lines import FileResult

#: Runs are compared on a grid of this many rows to a period, and columns to a wavelength.
PIXELS = 6
_FINER = 5
#: How far the chainages of two runs may differ.
MOST_SHIFT_M = 1.5
#: The lining that is compared on each side of a defect: the greater of these.
_SIDE_M, _SIDE_WAVELENGTHS = 5, 20
#: The shift may change by a column in each wavelength, at this cost in correlation. It is measured over a
#: bell of this spread, in wavelengths.
_SLIP_COST, _SPREAD = 0.05, 1.5
#: A shift must correlate this well. Bars and arches repeat, so another one is its rival unless that
#: correlates this many times less, or leaves this many times more unexplained.
_LEAST_CORRELATION, _LEAST_LEAD = 0.3, 1.2


@dataclass(frozen=True)
class Overlay:
    """The B-scans of two runs round one defect, on one grid."""

    #: Of the run that holds the defect, and of the other, as it is shifted at the defect.
    window: Window
    other_window: Window
    bscan: np.ndarray
    other: np.ndarray
    #: False where nothing in the lining matches, so that the chainages were taken as they stand.
    is_aligned: bool

    @property
    def shift_m(self) -> float:
        return self.other_window.left - self.window.left

    @property
    def places(self) -> np.ndarray:
        width = self.bscan.shape[1]
        return self.window.left + (np.arange(width) + 0.5) / width * (self.window.right - self.window.left)


def overlays(
    defect: Defect, antenna_mhz: float, others: Sequence[FileResult], offset_m: float
) -> list[Overlay]:
    """One for each shift that the lining allows, the best first.

    `others` are the other run's files there, whose places are about `offset_m` greater.
    """
    files = list(dict.fromkeys(part.source for part in defect.parts))
    period, wavelength = period_ns(antenna_mhz), wavelength_m(antenna_mhz)
    row_ns, column_m = period / PIXELS, wavelength / PIXELS
    side_m, reach = max(_SIDE_M, _SIDE_WAVELENGTHS * wavelength), int(MOST_SHIFT_M / column_m)
    width = int((defect.end - defect.start + 2 * side_m) / column_m)
    deepest_ns = float(files[0].time(files[0].predictions.edges[1]))
    height = int(min(deepest_ns, max(defect.times[1] + 4 * period, 10 * period)) / row_ns)
    window = Window(defect.start - side_m, defect.start - side_m + width * column_m, 0, height * row_ns)
    bscan = cut_bscan(files, window, (width, height))
    wider = Window(window.left - reach * column_m, window.right + reach * column_m, 0, window.bottom)
    size = width + 2 * reach, height
    first, second = _landmarks(bscan), _landmarks(cut_bscan(others, wider.shifted(offset_m), size))
    lag = _lag(first, second)
    paths = _paths(_correlations(first, np.roll(second, -lag, axis=0)))
    # Finer than the grid, so that the nearest column is near enough.
    fine = cut_bscan(others, wider.shifted(offset_m, lag * row_ns * bool(paths)), (_FINER * size[0], height))
    found = []
    for path in paths or [np.full(1, float(reach))]:
        shifts = np.interp(np.arange(width), PIXELS * (np.arange(len(path)) + 0.5), path)
        columns = (_FINER * (np.arange(width) + shifts + 0.5)).astype(int).clip(0, fine.shape[1] - 1)
        moved = window.shifted(offset_m + (shifts[width // 2] - reach) * column_m, lag * row_ns * bool(paths))
        found.append(Overlay(window, moved, bscan, fine[:, columns], bool(paths)))
    return found


def _lag(first: np.ndarray, second: np.ndarray) -> int:
    """By how many rows the second run's echoes come later."""
    size, lags = fft.next_fast_len(second.shape[1]), np.arange(-PIXELS, PIXELS + 1)
    a, b = fft.fft(first, size).conj(), fft.fft(second, size)
    sums = np.array([np.einsum("tx,tx->x", a, np.roll(b, -lag, axis=0)) for lag in lags])
    return int(lags[np.abs(fft.ifft(sums)[:, : second.shape[1] - first.shape[1] + 1]).max(axis=1).argmax()])


def _correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each wavelength along the first run and each shift. Their phases may differ."""
    steps, count = first.shape[1] // PIXELS, second.shape[1] - first.shape[1] + 1
    a = first[:, : steps * PIXELS].T.conj().reshape(steps, PIXELS, -1)
    b = sliding_window_view(second, count + PIXELS - 1, axis=1)[:, : steps * PIXELS : PIXELS].swapaxes(0, 1)
    products = a @ np.ascontiguousarray(b)
    cross = sum(products[:, column, column : column + count] for column in range(PIXELS))
    energy_a = np.square(np.abs(a)).sum(axis=(1, 2))[:, None]
    energy_b = sliding_window_view(np.square(np.abs(b)).sum(axis=1), PIXELS, axis=1).sum(axis=2)
    # Where either run has no record, no shift is better than another.
    is_shared = (energy_a > 0) & (energy_b > 0).all(axis=1, keepdims=True)
    cross, energy_a, energy_b = (
        ndimage.gaussian_filter1d(values * is_shared, _SPREAD, axis=0)
        for values in (cross, energy_a, energy_b)
    )
    return np.where(is_shared, np.abs(cross) / np.sqrt(energy_a * energy_b + 1e-9), 0)


def _paths(correlations: np.ndarray) -> list[np.ndarray]:
    """The shift at each step, for the best path through each shift that the middle step may have."""
    middle, shared = len(correlations) // 2, max(np.count_nonzero(correlations.any(axis=1)), 1)
    (left_sums, left), (right_sums, right) = (
        _best_from(correlations[: middle + 1]),
        _best_from(correlations[: middle - 1 : -1]),
    )
    curve = (left_sums + right_sums - correlations[middle]) / shared
    best = curve.max()
    least = max(_LEAST_CORRELATION, best / _LEAST_LEAD, 1 - _LEAST_LEAD * (1 - best) - 0.02)
    is_peak = (curve == ndimage.maximum_filter1d(curve, PIXELS + 1)) & (curve >= least)
    paths = []
    for at in sorted(np.flatnonzero(is_peak[1:-1]) + 1, key=lambda at: -curve[at]):
        path = np.concatenate([left[:, at], right[-2::-1, at]]).clip(1, len(curve) - 2)
        before, on, after = (correlations[np.arange(len(path)), path + step] for step in (-1, 0, 1))
        fraction = ((after - before) / np.maximum(2 * (2 * on - before - after), 1e-3)).clip(-0.5, 0.5)
        weights = np.maximum(2 * on - before - after, 1e-3)  # a sharp peak is a sure one
        sums = (
            ndimage.gaussian_filter1d(values, _SPREAD) for values in (weights * (path + fraction), weights)
        )
        paths.append(next(sums) / next(sums))
    return paths


def _best_from(correlations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each shift at the last step: the greatest sum along a path to it, and that path."""
    shifts = np.arange(correlations.shape[1])
    sources, costs = (
        (shifts + np.array([[0], [-1], [1]])).clip(0, shifts[-1]),
        np.array([[0], [1], [1]]) * _SLIP_COST,
    )
    sums, chosen = correlations[0], []
    for row in correlations[1:]:
        options = sums[sources] - costs
        chosen.append(sources[options.argmax(axis=0), shifts])
        sums = row + options.max(axis=0)
    path = [shifts]
    for source in reversed(chosen):
        path.append(source[path[-1]])
    return sums, np.array(path[::-1])


def _landmarks(bscan: np.ndarray) -> np.ndarray:
    """The analytic signal without level bands, which fit any shift. No one echo outvotes the rest."""
    is_recorded = np.isfinite(bscan)
    values = np.where(is_recorded, bscan, np.float32(0))
    share = ndimage.uniform_filter1d(is_recorded.astype(np.float32), 4 * PIXELS)
    values = is_recorded * (values - ndimage.uniform_filter1d(values, 4 * PIXELS) / np.maximum(share, 1e-3))
    energy = ndimage.uniform_filter(np.square(values), (PIXELS, 2 * PIXELS)).clip(0)
    even = values / np.sqrt(energy + 0.3 * energy.mean() + 1e-6)
    return fft.ifft(fft.rfft(even, axis=0), len(even), axis=0)
