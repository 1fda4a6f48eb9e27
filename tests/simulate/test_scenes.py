import json
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner

import gpr
from gpr.cli import main
from gpr.simulate import store
from gpr.simulate.antennas import ANTENNAS
from gpr.simulate.campaign import Campaign
from gpr.simulate.instrument import record


@pytest.fixture(scope="module")
def scenes():
    return [Campaign(seed=11).scene(index) for index in range(60)]


def test_scenes_hold_every_class_long_defects_touching_ones_and_sound_lines(scenes):
    defects = [d for scene in scenes for d in scene.truth.defects]
    counts = Counter(d.label for d in defects)
    assert set(counts) == {"BM", "TK", "KD", "CS", "YBM"}
    assert min(counts.values()) > 0.1 * len(defects)
    assert max(d.end_m - d.start_m for d in defects) > 10
    assert any(
        b.start_m <= a.end_m
        for s in scenes
        for a, b in zip(s.truth.defects, s.truth.defects[1:], strict=False)
    )
    assert any(not scene.truth.defects for scene in scenes)
    assert {piece.kind for scene in scenes for piece in scene.truth.steel} == {"rebar", "arch"}


def column_under(scene, x_m):
    return scene.sweep.first_column + scene.sweep.offset_cells // 2 + round(x_m / scene.grid.cell_m)


def test_labels_say_what_the_grid_holds(scenes):
    checked = Counter()
    for scene in scenes:
        for d in scene.truth.defects:
            alone = sum(o.start_m <= d.end_m and o.end_m >= d.start_m for o in scene.truth.defects) == 1
            if alone and d.bottom_m - d.top_m > 0.12 and d.end_m - d.start_m > 0.5 and d.top_m < 0.5:
                rows = slice(*(5 + round(z / scene.grid.cell_m) for z in (d.top_m, d.bottom_m)))
                inside = scene.grid.permittivity[
                    rows, column_under(scene, d.start_m) : column_under(scene, d.end_m)
                ]
                assert (
                    inside.max() > 40 if d.label == "CS" else inside.min() < 0.75 * scene.truth.permittivity
                )
                checked[d.label] += 1
        for piece in scene.truth.steel:
            row, column = 5 + round(piece.depth_m / scene.grid.cell_m), column_under(scene, piece.at_m)
            reach = 2 + round(0.08 / scene.grid.cell_m) * (piece.kind == "arch")
            assert scene.grid.steel[row - 2 : row + 3, column - reach : column + reach + 1].any()
    assert {"BM", "KD", "CS", "YBM"} <= set(checked)


def test_label_times_are_the_travel_times_of_their_depths(scenes):
    ratios = [
        min(d.top_ns) / (2 * np.hypot(d.top_m, t.antenna_offset_m / 2) * t.permittivity**0.5 / 0.29979)
        for t in (scene.truth for scene in scenes)
        for d in t.defects
    ]
    assert np.median(ratios) == pytest.approx(1, abs=0.04)


def test_the_lowest_preset_hears_the_three_metres_of_tgri():
    assert ANTENNAS[200].window_ns > 2 * 3 * 7**0.5 / 0.29979


def simulate(folder, *more):
    arguments = ["simulate", "-o", str(folder), "--antenna", "200", "--length-m", "1.5", "--seed", "5", *more]
    return CliRunner().invoke(main, arguments)


def test_a_resumed_run_equals_an_unbroken_one_and_keeps_what_was_done(tmp_path):
    assert simulate(tmp_path / "a", "-n", "1", "--jobs", "1").exit_code == 0
    written = (tmp_path / "a/line-000000.npz").stat().st_mtime_ns
    assert simulate(tmp_path / "a", "-n", "2").exit_code == simulate(tmp_path / "b", "-n", "2").exit_code == 0
    assert (tmp_path / "a/line-000000.npz").stat().st_mtime_ns == written
    a, b = (store.load(tmp_path / name / "line-000001.npz") for name in "ab")
    assert a.truth == b.truth
    np.testing.assert_array_equal(a.field_v_m, b.field_v_m)

    mixed = simulate(tmp_path / "a", "--seed", "6")
    assert mixed.exit_code == 1
    assert "other settings" in mixed.output


def test_a_line_is_exported_as_a_dzt_with_its_truth(tmp_path):
    assert simulate(tmp_path, "-n", "1", "--dzt").exit_code == 0
    line, truth = (
        gpr.read(tmp_path / "line-000000.DZT"),
        json.loads((tmp_path / "line-000000.truth.json").read_text()),
    )
    assert line.antenna_mhz == 200
    assert (line.shape[1] - 1) * line.dx_m == pytest.approx(truth["length_m"], rel=1e-4)
    assert len(truth["lining_depth_m"]) == line.shape[1]


@pytest.mark.parametrize(
    ("option", "cause"), [("--antenna=333", "200, 270, 400"), ("--length-m=nan", "finite")]
)
def test_an_impossible_option_is_wrong_usage(tmp_path, option, cause):
    result = simulate(tmp_path, option)
    assert result.exit_code == 2
    assert cause in result.output


def test_one_solve_gives_many_recordings_that_all_know_when_the_pulse_left():
    solution = Campaign(3, (400,), 2.0, sound_share=1).solution(0)
    recordings = [record(solution, np.random.default_rng(seed)) for seed in range(30)]
    assert len({r.line.data.tobytes() for r in recordings}) == 30
    for r in recordings:
        trace = np.diff(np.median(r.line.data, axis=1))[: round(10 / solution.dt_ns)]
        onset_ns = np.argmax(np.abs(trace) > 0.4 * np.abs(trace).max()) * solution.dt_ns
        assert abs(onset_ns - r.pulse_ns - solution.truth.antenna_offset_m / 0.29979) < 2.5 * 0.8
