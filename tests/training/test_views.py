import numpy as np
import pytest

from gpr.lining.bscan import Scale
from gpr.physics import echo_depth_m
from gpr.simulate.solver import ricker
from gpr.simulate.store import Solution
from gpr.simulate.truth import TrueDefect, Steel, Truth
from gpr.training.public import Plot, plots
from gpr.training.real import real_view, side_by_side
from gpr.training.simulated import Augmentation, random_view


@pytest.fixture(scope="module")
def solution():
    """12 m with a gap at the lining's back from 2 to 5 m, whose echo comes at 10 ns, over an arch."""
    time_ns, x_m = np.arange(0, 50, 0.2)[:, None] - 4, np.arange(0, 12, 0.02)
    field = ricker(time_ns, 400) - 0.2 * ricker(time_ns - 10, 400) * ((x_m > 2) & (x_m < 5))
    depth_m = float(echo_depth_m(10, 7, 0.16))
    gap = TrueDefect("TK", 2, 5, depth_m, depth_m + 0.02, [10.0] * 150, [10.1] * 150)
    truth = Truth(400, 0.16, 0.02, 12, 7, depth_m, [depth_m] * 600, [Steel("arch", 3.5, 0.7)], [gap])
    return Solution(field.astype(np.float32), 0.2, -4.0, truth)


def energy_ratio(item):
    x0, y0, x1, y1 = item["data_samples"].gt_instances.bboxes[0].round().int()
    energy = (item["inputs"][0] - 128.0) ** 2
    return float(energy[y0:y1, x0:x1].mean() / energy.mean())


@pytest.mark.parametrize("augmentation", [Augmentation(), Augmentation(warp=1), Augmentation(image=1)])
def test_simulated_labels_lie_on_their_echoes(solution, augmentation):
    ratios, back_errors, arch_errors = [], [], []
    for seed in range(20):
        item = random_view(solution, Scale(), np.random.default_rng(seed), augmentation).tile(
            10, 256, seed % 2
        )
        sample = item["data_samples"]
        assert sample.gt_instances.labels.tolist() == [1]
        ratios.append(energy_ratio(item))
        middle = round(float(sample.gt_instances.bboxes[0, ::2].mean()))
        strongest = 15.5 + (item["inputs"][0, 15:, middle] - 128.0).abs().argmax()
        back_errors.append(abs(strongest - sample.gt_structure[0, 0, 1, middle]))
        arch_errors.append(abs(sample.gt_structure[0, 2, 0].argmax() - middle))
    assert np.median(ratios) > 3  # a misplaced box gives about 1
    assert np.median(back_errors) < (3 if augmentation.image else 1.5)  # an image clips its peaks
    assert max(arch_errors) <= 2


def test_a_real_cavity_s_box_follows_it_through_every_augmentation():
    grey = np.zeros((224, 224), np.float32)
    grey[60:110, 20:100] = 100 * np.sin(np.arange(50) / 2)[:, None]
    plot, rng = Plot(grey, np.array([[20.0, 60, 100, 110]])), np.random.default_rng(0)
    for seed in range(20):
        views = [real_view(Plot(0 * grey), [], Scale(), rng), real_view(plot, [], Scale(), rng)]
        item = side_by_side(views, 10).tile(0, 320, seed % 2)
        assert item["data_samples"].gt_instances.labels.tolist() == [2]
        assert energy_ratio(item) > 5


def test_only_training_pictures_are_learnt_from(data_dir):
    counts = {s: len(plots(str(data_dir), s)) for s in ("cavity", "utility", "intact", "korea-lining")}
    assert counts == {"cavity": 42, "utility": 78, "intact": 41, "korea-lining": 50}
    assert len(plots(str(data_dir), "p-gpr")) == 190  # its 191st is in the test split too
