from pathlib import Path

import numpy as np
import pytest

from gpr.errors import InputError
from gpr.lining.picture import Picture, Scale
from gpr.radargram import Radargram
from gpr.simulate.solver import ricker


def line_with_a_gap(dt_ns=0.1, dx_m=0.02, delay_ns=4.0, gap_m=(1, 11)):
    """12 m with a direct wave, and 10 ns later a level echo of the opposite sign."""
    time_ns, x_m = np.arange(0, 50, dt_ns)[:, None] - delay_ns, np.arange(0, 12, dx_m) + dx_m / 2
    data = ricker(time_ns, 400) - 0.2 * ricker(time_ns - 10, 400) * ((x_m > gap_m[0]) & (x_m < gap_m[1]))
    return Radargram(1000 * data, dt_ns=dt_ns, dx_m=dx_m, antenna_mhz=400)


def pixels(line):
    picture = Picture(line, Scale())
    return picture.pixels(0, picture.width).astype(int)


def test_a_gap_under_most_of_the_line_keeps_its_place_and_sign():
    picture = Picture(line_with_a_gap(), Scale())
    middle = picture.pixels(0, picture.width)[:, picture.width // 2, 1]
    darkest = 20 + middle[20:].argmin()
    assert picture.time_ns(darkest + 0.5) == pytest.approx(14, abs=picture.row_ns)
    assert middle[darkest] < 70
    assert picture.zero_ns == pytest.approx(4 - 0.16 / 0.2998, abs=0.05)


def test_the_picture_does_not_depend_on_the_instrument_s_sign_scale_delay_or_sampling():
    other = line_with_a_gap(dt_ns=0.043, dx_m=0.01, delay_ns=7.3, gap_m=(4, 7))
    difference = pixels(other.replace(data=5000 - 37 * other.data)) - pixels(line_with_a_gap(gap_m=(4, 7)))
    assert np.abs(difference).mean() < 0.5


def test_dead_traces_show_nothing_whatever_value_they_rest_at():
    def with_dead_traces(value):
        data = line_with_a_gap().data.copy()
        data[:, 20:30] = value
        return pixels(line_with_a_gap().replace(data=data))

    np.testing.assert_array_equal(with_dead_traces(-32768), with_dead_traces(0))


def test_stretches_equal_the_whole():
    picture = Picture(line_with_a_gap(), Scale())
    parts = np.hstack([picture.pixels(0, 31), picture.pixels(31, picture.width)])
    assert np.abs(parts - pixels(line_with_a_gap())).max() <= 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"dx_m": 50.0}, "too sparse"), ({"dt_ns": None}, "dt-ns"), ({"data": np.zeros((500, 9))}, "no signal")],
)
def test_a_line_that_cannot_be_pictured_is_refused_with_the_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        Picture(line_with_a_gap().replace(**change), Scale())


def test_training_boxes_lie_on_the_echo_of_the_defect():
    pytest.importorskip("torch")
    from gpr.simulate.store import Solution
    from gpr.simulate.truth import Defect, Truth
    from gpr.training.views import random_view

    line = line_with_a_gap(dt_ns=0.2, gap_m=(2, 5))
    gap = Defect("TK", 2, 5, 0.5, 0.52, [10.0] * 150, [10.1] * 150)
    solution = Solution(
        line.data.astype(np.float32), 0.2, -4.0, Truth(400, 0.16, 0.02, 12, 7, 0.5, [], [], [gap])
    )
    inside = []
    for seed in range(20):
        tile, boxes, labels = random_view(solution, Scale(), np.random.default_rng(seed)).tile(
            10, 256, seed % 2
        )
        x0, y0, x1, y1 = boxes[0].round().astype(int)
        energy = (tile[..., 0] - 128.0) ** 2
        inside.append(energy[y0:y1, x0:x1].mean() / energy.mean())
        assert labels.tolist() == [1]
    assert np.median(inside) > 4  # a misplaced box gives about 1


def test_the_packaged_model_was_trained_on_the_config_s_pictures():
    from runpy import run_path

    from gpr.lining.model import load_model

    card, packaged = (
        run_path(str(Path(__file__).parents[2] / "configs/tunnel/yolov5n.py"))["model_card"],
        load_model(),
    )
    assert packaged.scale == Scale.from_card(card["preprocessing"])
    assert packaged.predictor.card.score_threshold == card["score_threshold"]
