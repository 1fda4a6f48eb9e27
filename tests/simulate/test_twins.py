from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gpr.errors import InputError
from gpr.physics import echo_time_ns
from gpr.simulate import store
from gpr.simulate.campaign import Campaign
from gpr.simulate.instrument import record
from gpr.simulate.twins import defect_groups, spliced

RELEASED = Path(__file__).parents[1] / "released/simulate/line-000000.npz"


@pytest.fixture(scope="module")
def solution():
    campaign = Campaign(2, (400,), 7.0, sound_share=0)
    return campaign.solution(
        next(n for n in range(20) if len(set(defect_groups(campaign.scene(n).truth))) == 2)
    )


def test_the_twins_differ_most_under_a_defect_and_not_before_its_echo(solution):
    truth, difference = solution.truth, np.abs(solution.field_v_m - solution.sound_v_m)
    sample, trace = np.unravel_index(difference.argmax(), difference.shape)
    assert any(d.start_m - 0.2 < trace * truth.dx_m < d.end_m + 0.2 for d in truth.defects)
    soonest = int((min(min(d.top_ns) for d in truth.defects) - 3.5 - solution.start_ns) / solution.dt_ns)
    assert sample > soonest and difference[:soonest].max() < 0.02 * difference.max()


def test_the_reference_gap_echoes_at_the_back(solution):
    peaks_ns = solution.start_ns + np.abs(solution.reference_v_m).argmax(axis=0) * solution.dt_ns
    assert np.median(peaks_ns - solution.truth.back_ns[:: store.REFERENCE_STEP]) == pytest.approx(0, abs=1.5)


def test_a_splice_is_the_line_under_kept_defects_and_the_sound_twin_under_the_others(solution):
    half, truth = spliced(solution, [1, 0]), solution.truth
    kept, gone = truth.defects[0], truth.defects[-1]
    assert kept in half.truth.defects and gone not in half.truth.defects
    for defect, expected in ((kept, solution.field_v_m), (gone, solution.sound_v_m)):
        under = slice(round(defect.start_m / truth.dx_m), round(defect.end_m / truth.dx_m))
        np.testing.assert_allclose(half.field_v_m[:, under], expected[:, under], atol=1e-3)


def test_one_seed_records_both_twins_with_one_instrument(solution):
    a, b = (record(s, np.random.default_rng(3)) for s in (solution, spliced(solution, 0)))
    echoes = a.response @ (solution.field_v_m - solution.sound_v_m)
    assert np.corrcoef((a.line.data - b.line.data).ravel(), echoes.ravel())[0, 1] > 0.9


def test_the_twins_are_stored(solution, tmp_path):
    store.save(solution, tmp_path / "line.npz")
    loaded = store.load(tmp_path / "line.npz")
    assert loaded.truth == solution.truth
    np.testing.assert_array_equal(loaded.sound_v_m, solution.sound_v_m)
    np.testing.assert_array_equal(loaded.reference_v_m, solution.reference_v_m)


def test_a_line_of_the_first_format_opens_whole_and_says_that_it_has_no_twin(solution):
    old = store.load(RELEASED)
    truth = old.truth
    assert (
        old.field_v_m.shape[1]
        == len(truth.lining_depth_m)
        == record(old, np.random.default_rng(0)).line.shape[1]
    )
    assert truth.back_ns == pytest.approx(
        echo_time_ns(truth.lining_depth_m, truth.permittivity, truth.antenna_offset_m)
    )
    with pytest.raises(InputError, match="no sound twin"):
        spliced(replace(old, truth=solution.truth), 0)
