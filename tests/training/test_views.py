from dataclasses import replace

import numpy as np
import pytest

from gpr.lining.bscan import Scale
from gpr.lining.radar_bscan import RadarBScan
from gpr.physics import echo_depth_m
from gpr.simulate.instrument import record
from gpr.simulate.solver import ricker
from gpr.simulate.store import Solution
from gpr.simulate.truth import Steel, TrueDefect, Truth
from gpr.training.public import Plot, plots
from gpr.training.real import real_view, side_by_side
from gpr.training.route import back_and_forth, rerouted
from gpr.training.simulated import random_view
from gpr.training.visibility import Visibility
from gpr.training.warp import warped

SCALE = Scale("lining-2")


@pytest.fixture(scope="module")
def solution():
    """12 m with a gap at the lining's back from 2 to 5 m, whose echo comes at 10 ns, over an arch."""
    time_ns, x_m = np.arange(0, 50, 0.2)[:, None] - 4, np.arange(0, 12, 0.02)
    field = ricker(time_ns, 400) - 0.2 * ricker(time_ns - 10, 400) * ((x_m > 2) & (x_m < 5))
    depth_m = float(echo_depth_m(10, 7, 0.16))
    gap = TrueDefect("TK", 2, 5, depth_m, depth_m + 0.02, [10.0] * 150, [10.1] * 150, 0.02)
    truth = Truth(400, 0.16, 0.02, 12, 7, depth_m, [depth_m] * 600, [Steel("arch", 3.5, 0.7)], [gap])
    field = field.astype(np.float32)
    sound = np.tile(field[:, :1], 600)
    return Solution(field, 0.2, -4.0, truth, sound, np.tile(field[:, 150:151] - sound[:, :1], 38))


def energy_ratio(tile):
    x0, y0, x1, y1 = np.round(tile["instances"][0]["bbox"]).astype(int)
    energy = (tile["img"][..., 0] - 128.0) ** 2
    return float(energy[y0:y1, x0:x1].mean() / energy.mean())


@pytest.mark.parametrize("augmentation", [None, "warp", "image"])
def test_simulated_labels_lie_on_their_echoes(solution, augmentation):
    ratios, back_errors, arch_errors = [], [], []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        solved = warped(solution, rng) if augmentation == "warp" else solution
        tile = random_view(solved, SCALE, rng, as_image=augmentation == "image").tile(10, 384, seed % 2)
        assert tile["gt_bboxes_labels"].tolist() == [1]
        ratios.append(energy_ratio(tile))
        middle, (structure,) = round(np.mean(tile["instances"][0]["bbox"][::2])), tile["gt_structure"]
        strongest = 15.5 + np.abs(tile["img"][15:, middle, 0] - 128.0).argmax()
        back_errors.append(abs(strongest - structure[0, 1, middle]))
        arch_errors.append(abs(structure[2, 0].argmax() - middle))
        assert structure[5, :, middle] == pytest.approx([1, np.log(0.02)])
    assert np.median(ratios) > 3  # a misplaced box gives about 1
    assert np.median(back_errors) < (4 if augmentation == "image" else 1.5)  # an image's phase is not undone
    assert max(arch_errors) <= 2


def test_visibility_is_in_proportion_to_the_echo_and_an_unseen_defect_has_no_label(solution):
    faint = replace(solution, field_v_m=solution.sound_v_m + (solution.field_v_m - solution.sound_v_m) / 1000)

    def visibility(solved):
        recording = record(solved, np.random.default_rng(1))
        return Visibility(solved, recording, RadarBScan(recording.line, SCALE))

    gap, clear = solution.truth.defects[0], visibility(solution)
    assert clear.of_defect(gap) > 3 and visibility(faint).of_defect(gap) < 0.2
    assert np.median(visibility(faint).of_reference()) > 3  # which is as strong as the gap was
    views = [random_view(s, SCALE, np.random.default_rng(1), least_visibility=1) for s in (solution, faint)]
    assert [len(view.outlines) for view in views] == [1, 0]


def test_a_real_cavity_s_box_follows_it_through_every_augmentation():
    grey = np.zeros((224, 224), np.float32)
    grey[60:110, 20:100] = 100 * np.sin(np.arange(50) / 2)[:, None]
    plot, rng = Plot(grey, np.array([[20.0, 60, 100, 110]])), np.random.default_rng(0)
    for seed in range(20):
        views = [real_view(Plot(0 * grey), [], SCALE, rng), real_view(plot, [], SCALE, rng)]
        item = side_by_side(views, 10).tile(0, 320, seed % 2)
        assert item["gt_bboxes_labels"].tolist() == [2]
        assert energy_ratio(item) > 5


def test_only_training_images_are_learnt_from(data_dir):
    counts = {s: len(plots(str(data_dir), s)) for s in ("cavity", "utility", "intact", "korea-lining")}
    assert counts == {"cavity": 42, "utility": 78, "intact": 41, "korea-lining": 50}
    assert len(plots(str(data_dir), "p-gpr")) == 190  # its 191st is in the test split too


def test_going_back_and_forth_over_a_gap_lengthens_it_and_repeats_its_arch(solution):
    traces = np.r_[:150, back_and_forth(150, 200, 3), 201:600]
    longer = rerouted(solution, traces)
    (gap,) = longer.truth.defects
    assert (gap.start_m, gap.end_m, longer.truth.length_m) == pytest.approx((2, 7, 13.98))
    assert [piece.at_m for piece in longer.truth.steel] == pytest.approx([3.5, 4.5, 5.5])
    echoing = np.flatnonzero(np.abs(longer.field_v_m - longer.sound_v_m).max(axis=0) > 0.1)
    assert echoing[[0, -1]] * 0.02 == pytest.approx((2, 7), abs=0.03)


def test_a_short_line_s_mirror_images_each_hold_its_part_of_a_gap(solution):
    mirrored = rerouted(solution, back_and_forth(50, 125, 3))
    ends_m = [end_m for gap in mirrored.truth.defects for end_m in (gap.start_m, gap.end_m)]
    assert ends_m == pytest.approx([1, 2, 4, 4.5])
    assert not mirrored.truth.steel
