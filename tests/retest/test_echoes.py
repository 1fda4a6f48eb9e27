"""B-scans from formulas: arches at uneven steps, and a gap from 9 to 11 m, seen by two instruments."""

from types import SimpleNamespace

import numpy as np
import pytest

from gpr.report.bscans import Window
from gpr.retest import registration
from gpr.retest.echoes import echo_change, sound_columns
from gpr.retest.registration import overlays

UNEVEN, EVEN = np.cumsum(np.random.default_rng(0).uniform(0.6, 1.4, 22)), np.arange(0, 22, 0.9)


class Run:
    """Stands in for a file. `place` gives where a chainage of the run truly lies."""

    predictions = SimpleNamespace(edges=(0, 30))

    def __init__(self, arches, gap=1.0, gap_m=(9, 11), phase=0.0, gain=1.0, noise=1.5, place=lambda x: x):
        self.__dict__.update(locals())

    def time(self, sample):
        return sample

    def cut(self, window: Window, size):
        x = self.place(window.left + (np.arange(size[0]) + 0.5) / size[0] * (window.right - window.left))
        t = (window.top + (np.arange(size[1]) + 0.5) / size[1] * (window.bottom - window.top))[:, None]

        def echo(at_ns):
            return np.exp(-(((t - at_ns) / 1.6) ** 2)) * np.cos(2 * np.pi * (t - at_ns) / 2.5 + self.phase)

        arches = sum(
            echo(np.hypot(9, 17.6 * (x - at))) * np.exp(-(((x - at) / 0.5) ** 2)) for at in self.arches
        )
        gap = self.gap * echo(7) * ((x > self.gap_m[0]) & (x < self.gap_m[1]))
        noise = np.random.default_rng(round(100 * self.phase)).normal(0, self.noise, size[::-1])
        return (self.gain * (25 * arches - 60 * gap + noise)).astype(np.float32)


@pytest.fixture(autouse=True)
def formulas(monkeypatch):
    monkeypatch.setattr(registration, "cut_bscan", lambda runs, *view: runs[0].cut(*view))


def compared(arches, **second):
    defect = SimpleNamespace(start=9, end=11, times=(5, 10), parts=[SimpleNamespace(source=Run(arches))])
    found = overlays(defect, 400, [Run(arches, **{"phase": 1.3, "gain": 0.4} | second)], 0)
    return [
        (runs, echo_change(runs, defect, sound_columns(runs, abs(runs.places - 10) < 1))) for runs in found
    ]


@pytest.mark.parametrize("shift_m", [-1, 0.37, 1])
@pytest.mark.parametrize("gap", [0, 1])
def test_runs_are_aligned_by_their_arches_whatever_the_wavelet_and_the_pace(shift_m, gap):
    ((runs, echo),) = compared(
        UNEVEN, gap=gap, place=lambda x: x - shift_m + 0.15 * np.sin((x - shift_m - 10) / 2)
    )
    assert runs.shift_m == pytest.approx(shift_m, abs=0.05)
    assert echo.has_gone == (gap == 0)


@pytest.mark.parametrize(
    "left", [{"gap": 0.5}, {"gap": 0.3}, {"gap_m": (10, 11)}, {"gap": -1}, {"gain": 0.1}]
)
def test_a_weaker_shorter_or_water_filled_echo_has_not_gone(left):
    assert not compared(UNEVEN, **left)[0][1].has_gone


def test_the_strength_that_is_left_does_not_depend_on_the_gain():
    strengths = [compared(UNEVEN, gap=0.5, gain=gain)[0][1].strength for gain in (0.3, 2)]
    assert strengths == pytest.approx([0.53, 0.53], abs=0.07)


def test_an_echo_that_drowns_in_noise_has_not_gone():
    assert not any(echo.has_gone for _, echo in compared(UNEVEN, noise=400))


def test_evenly_spaced_arches_leave_every_shift_that_fits_them():
    shifts_m = sorted(runs.shift_m for runs, _ in compared(EVEN, gap=0, place=lambda x: x - 0.3))
    assert shifts_m == pytest.approx([-0.6, 0.3, 1.2], abs=0.05)


def test_in_a_plain_lining_the_echo_must_be_gone_from_all_round_its_place():
    ((runs, echo),) = compared([], gap=0)
    assert echo.has_gone and not runs.is_aligned
    assert not any(echo.has_gone for _, echo in compared([], gap_m=(11.2, 12)))
