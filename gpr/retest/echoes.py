"""How much of a defect's echo is left in a second run, which another instrument may have recorded.

The sound lining beside the defect is the same in both runs, so it shows how their wavelets and gains differ.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from gpr.retest.registration import MOST_SHIFT_M, PIXELS, Overlay
from gpr.survey.grading.defects import Defect

#: Two runs show the same lining if its echoes correlate this well at the defect's depth.
_LEAST_MATCH = 0.3
#: An echo has gone only if no half of it correlates this well with what is there now,
_MOST_LIKENESS = 0.9
#: and what is there has fallen to the first of these strengths, or to the second and hardly stands out from
#: the sound lining.
_MOST_STRENGTH, _MOST_CONTRAST = (0.75, 0.93), 1.6
#: Bars and arches in its box stay, and correlate the better the better the runs match. So its likeness plus
#: half of what is retained may be up to the first of these, plus the second times the match.
_MOST_LEFT = (0.5, 0.7)
#: A defect's ringing and its shadow go with it, so likeness is measured this many periods past its box.
_BELOW_PERIODS = 1.5
#: Where the runs cannot be matched, an echo must have stood out this far, and have lost all but this part of
#: what it stood out by.
_PLAIN_CONTRAST, _PLAIN_LEFT = 1.5, 0.2


@dataclass(frozen=True)
class EchoChange:
    """All ratios are of amplitudes."""

    #: How well the sound lining's echoes correlate at the defect's depth; 0 if the runs are not aligned.
    match: float
    #: The correlation of the two runs, and the part of the first one's echo that is found again: each over
    #: the half of the defect's length in which it is highest, so that a half-filled one shows.
    likeness: float
    retained: float
    #: Of all that is there now, against the first run's echo.
    strength: float
    #: Against the sound lining at the same depth, in each run.
    contrast_before: float
    contrast_after: float
    #: Whether the second run shows the lining as clearly above its noise as the first.
    is_as_clear: bool
    #: For each row, what brings the second run's sound lining to the strength that it has in the first.
    gain: np.ndarray

    @property
    def is_matched(self) -> bool:
        return self.match >= _LEAST_MATCH

    @property
    def is_comparable(self) -> bool:
        return self.is_matched or (self.is_as_clear and self.contrast_before >= _PLAIN_CONTRAST)

    @property
    def has_gone(self) -> bool:
        is_quiet = self.contrast_after < _MOST_CONTRAST
        if not self.is_matched:
            has_sunk = self.contrast_after - 1 < _PLAIN_LEFT * (self.contrast_before - 1)
            return self.is_comparable and is_quiet and has_sunk
        is_unlike = self.likeness + self.retained / 2 < _MOST_LEFT[0] + _MOST_LEFT[1] * self.match
        return is_unlike and self.likeness < _MOST_LIKENESS and self.strength < _MOST_STRENGTH[is_quiet]


def sound_columns(runs: Overlay, is_defective: np.ndarray) -> np.ndarray:
    """Those that both runs recorded, a wavelength clear of defects. If there are too few, all of them."""
    is_recorded = (np.isfinite(runs.bscan) & np.isfinite(runs.other)).any(axis=0)
    is_sound = is_recorded & ~ndimage.binary_dilation(is_defective, iterations=PIXELS)
    return is_sound if np.count_nonzero(is_sound) >= 3 * PIXELS else is_recorded


def echo_change(runs: Overlay, defect: Defect, is_sound: np.ndarray) -> EchoChange:
    height, width = runs.bscan.shape
    x0, x1 = (runs.window.x([defect.start, defect.end]) * width).round().astype(int).tolist()
    y0, y1 = (runs.window.y(defect.times) * height).round().clip(0, height).astype(int).tolist()
    x1, rows = max(x1, x0 + 2), slice(min(y0, height - 1), max(y1, y0 + 2))
    first, second = _centred(runs, is_sound)
    before, after, match = _matched(first, second, is_sound)

    whole, half = slice(x0, x1), np.ones(max((x1 - x0) // 2, min(PIXELS, x1 - x0)))
    products = after * before.conj(), np.square(np.abs(before)) + 1e-9, np.square(np.abs(after)) + 1e-9
    sound = products[1][:, is_sound].mean(axis=1, keepdims=True)

    def by_halves(rows: slice) -> list[np.ndarray]:
        """Rows count by how quiet the sound lining is in them."""
        return [
            np.abs(np.convolve((p[rows, whole] / sound[rows]).sum(axis=0), half, "valid")) for p in products
        ]

    cross, own, other = by_halves(slice(rows.start, rows.stop + round(_BELOW_PERIODS * PIXELS)))
    in_box = by_halves(rows)
    energy_before, energy_after = (product[rows].sum(axis=0) for product in products[1:])
    # With no alignment, the echo may lie anywhere within the chainage's error.
    slack = 0 if runs.is_aligned else round(MOST_SHIFT_M * width / (runs.window.right - runs.window.left))
    loudest = ndimage.uniform_filter1d(energy_after, x1 - x0)[
        (x0 + x1) // 2 + np.arange(-slack, slack + 1)
    ].max()
    return EchoChange(
        float(np.average(match[rows])) * runs.is_aligned,
        float((cross / np.sqrt(own * other)).max()),
        float((in_box[0] / in_box[1]).max()),
        float(np.sqrt(energy_after[whole].sum() / energy_before[whole].sum())),
        float(np.sqrt(energy_before[whole].mean() / energy_before[is_sound].mean())),
        float(np.sqrt(loudest / energy_after[is_sound].mean())),
        _continuity(second[rows], is_sound) >= _continuity(first[rows], is_sound) - 0.1,
        (_level(first, is_sound) / _level(second, is_sound))[:, 0],
    )


def _centred(runs: Overlay, is_sound: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without the level bands of each instrument, and zero where either run has nothing."""
    is_recorded = np.isfinite(runs.bscan) & np.isfinite(runs.other)
    first, second = (np.where(is_recorded, run, np.float32(0)) for run in (runs.bscan, runs.other))
    first, second = (
        is_recorded * (run - np.median(run[:, is_sound], 1, keepdims=True)) for run in (first, second)
    )
    return first, second


def _level(run: np.ndarray, is_sound: np.ndarray) -> np.ndarray:
    energy = ndimage.gaussian_filter1d(np.square(run[:, is_sound]).mean(axis=1), PIXELS / 1.5)
    return np.sqrt(energy + 0.05 * energy.mean() + 1)[:, None]


def _matched(first: np.ndarray, second: np.ndarray, is_sound: np.ndarray) -> tuple[np.ndarray, ...]:
    """Both as analytic signals with one wavelet and one gain, and how well each sound row matches."""
    size = fft.next_fast_len(len(first) + 2 * PIXELS)
    a, b = (fft.rfft(run / _level(run, is_sound), size, axis=0) for run in (first, second))
    cross, power_a, power_b = _sound_moments(a, b, is_sound, size / 40)
    # Each frequency counts by what the two runs share of it, so that neither's noise does.
    weight = np.sqrt(np.abs(cross) / np.sqrt(power_a * power_b)) * (power_a * power_b) ** 0.125
    a = a * weight * np.exp(1j * np.angle(cross)) * (power_b / power_a**2) ** 0.25
    b = b * weight * (power_a / power_b**2) ** 0.25
    a, b = (fft.ifft(spectrum, size, axis=0)[: len(first)] for spectrum in (a, b))
    cross, power_a, power_b = _sound_moments(a, b, is_sound, PIXELS)
    a = a * np.exp(1j * np.angle(cross)) * np.sqrt(power_b / power_a)
    return a, b, (np.abs(cross) / np.sqrt(power_a * power_b))[:, 0]


def _sound_moments(a: np.ndarray, b: np.ndarray, is_sound: np.ndarray, rows: float) -> list[np.ndarray]:
    """The cross power and both powers of the sound columns, smoothed over some rows."""
    a, b = a[:, is_sound], b[:, is_sound]
    products = b * a.conj(), np.square(np.abs(a)) + 1e-9, np.square(np.abs(b)) + 1e-9
    return [ndimage.gaussian_filter1d(product.mean(axis=1), rows)[:, None] for product in products]


def _continuity(run: np.ndarray, is_sound: np.ndarray) -> float:
    """Echoes go on from one column to the next, and noise does not."""
    pairs = is_sound[1:] & is_sound[:-1]
    left, right = run[:, :-1][:, pairs], run[:, 1:][:, pairs]
    return float((left * right).sum() / (np.square(left).sum() + 1e-9))
