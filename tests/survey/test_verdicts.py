"""No verdict that the record does not support. Traces are 2 cm apart, so 50 make a metre."""

import numpy as np
import pytest

from gpr.errors import MistakesError
from gpr.phrases import Translator
from gpr.survey.grading.antennas import assessed_length, best_sections, by_position

CALIBRATED = "[defaults]\npermittivity = 7\n"
FILE = "a.dzt", "K1+000", "K1+010"


def core(cm, at="K1+005", position="crown"):
    return f'[[cores]]\nposition = "{position}"\nat = "{at}"\nthickness_cm = {cm}\n'


def between(line, low_m, high_m):
    return (line.thickness.back.at >= low_m) & (line.thickness.back.at <= high_m)


@pytest.mark.parametrize("back_m", [0.45, np.nan])
@pytest.mark.parametrize("label", ["KD", "CS"])
def test_the_concrete_over_a_cavity_is_the_thickness_there_and_sets_the_grade(site, label, back_m):
    site.file("a.dzt", 501, thickness_m=back_m, findings=[(label, 200, 240, 0.28)])
    line = site.line(FILE, more=site.design("1000,1010,40,,") + CALIBRATED)
    (defect,), over = line.defects, between(line, 1004, 1004.8)
    assert (defect.length_grade, defect.thickness_grade, defect.grade) == (0, 2, 2)
    assert defect.least_top_m < 0.28 < defect.most_top_m < 0.33
    assert line.thickness.trusted_m[over] == pytest.approx([0.28] * 4, abs=1e-4)
    assert (line.thickness.is_thin == over).all()
    assert set(line.thickness.basis[over]) == {"defect"}


def test_a_cavity_between_two_points_still_fails_one(site):
    site.file("a.dzt", 501, thickness_m=0.45, findings=[("KD", 202, 210, 0.2)])
    line = site.line(FILE, more=site.design("1000,1010,40,,") + CALIBRATED)
    assert line.thickness.is_thin.sum() == 1


def test_neither_a_cavity_in_the_rock_nor_loose_concrete_gives_a_thickness(site):
    def thickness_m(trace):
        return np.where(trace < 250, np.nan, 0.45)

    site.file("a.dzt", 501, thickness_m=thickness_m, findings=[("KD", 100, 150, 0.9), ("BM", 300, 400, 0.1)])
    line = site.line(FILE, more=site.design("1000,1010,40,,") + CALIBRATED)
    assert np.isnan(line.thickness.trusted_m[between(line, 1002, 1003)]).all()
    assert ([defect.grade for defect in line.defects], line.thickness.is_thin.any()) == ([0, 0], False)


@pytest.mark.parametrize(
    ("design_cm", "error_m", "verdict"),
    [(37, 0.01, "passed"), (39, 0.01, "undecided"), (41, 0.01, "undecided"), (43, 0.01, "failed"),
     (43, 0.04, "undecided")],
)  # fmt: skip
def test_a_verdict_needs_the_whole_range_clear_of_the_design(site, design_cm, error_m, verdict):
    site.file("a.dzt", 501, error_m=error_m, from_arches=True)
    line = site.line(FILE, more=site.design(f"1000,1010,{design_cm},,") + CALIBRATED)
    half_m = np.hypot(error_m, 0.03 * 0.4)
    assert line.sections[0].mean_range_m == pytest.approx((0.4 - half_m, 0.4 + half_m), abs=1e-3)
    assert getattr(line.shares, verdict) == 1
    assert set(line.thickness.basis) == {"arches"}


def test_a_few_points_give_no_pass_rate(site):
    site.file("a.dzt", 501, thickness_m=lambda trace: np.where(trace < 45, 0.5, np.nan))
    line = site.line(FILE, more=site.design("1000,1010,40,,") + CALIBRATED)
    for shares in (line.shares, line.sections[0].shares):
        assert (shares.measured, shares.passed) == (pytest.approx(0.1, abs=0.01), None)


@pytest.mark.parametrize(
    ("calibration", "options", "header", "said"),
    [
        (core(48.2), {}, 7.0, "core_unusual"),
        (core(44), {}, 7.0, "permittivity_against_header"),
        (core(44), {"fitted": 7.1}, 5.0, "permittivity_against_steel"),
        (core(44) + core(37, "K1+008"), {}, 5.0, "core_off"),
        (core(44) + CALIBRATED, {}, 5.0, "permittivity_against_given"),
        ("[defaults]\npermittivity = 4\n", {}, 4.0, "permittivity_against_usual"),
        ("[defaults]\npermittivity = 5\n", {"fitted": 7.1}, 5.0, "permittivity_against_steel"),
    ],
)
def test_a_wrong_calibration_does_not_pass_a_thin_lining(site, calibration, options, header, said):
    site.file("a.dzt", 501, thickness_m=0.37, permittivity=header)
    results = site.results(FILE, more=site.design("1000,1010,40,,") + calibration, **options)
    assert not results.lines[0].shares.passed
    assert said in [core.remark for core in results.cores] + [n.key for _, n in results.every_notice]
    assert all(notice.told(Translator("zh")) for _, notice in results.every_notice)


def test_a_lone_core_that_the_steel_confirms_outweighs_the_header(site):
    site.file("a.dzt", 501, thickness_m=0.34, true_permittivity=9, permittivity=6)
    results = site.results(FILE, more=site.design("1000,1010,40,,") + core(34), fitted=9.4)
    assert (results.lines[0].shares.failed, results.every_notice) == (1, [])


def test_height_makes_a_gap_a_separation_or_a_void(site):
    site.file(
        "a.dzt",
        501,
        findings=[("KD", 50, 100, 0.4, 0.05, 0.03, 0.08), ("TK", 400, 500, 0.4, 0.06, 0.04, 0.1)],
    )
    site.file(
        "b.dzt", 501, findings=[("TK", 0, 50, 0.4, 0.2, 0.15, 0.3), ("BM", 300, 350, 0.2, 0.3, 0.2, 0.4)]
    )
    defects = site.line(FILE, ("b.dzt", "K1+010", "K1+020")).defects
    assert [(d.label, d.least_height_m, d.height_m, d.most_height_m) for d in defects] == [
        ("TK", 0.03, 0.05, 0.08),
        ("KD", 0.15, 0.2, 0.3),
        ("BM", None, None, None),
    ]


def test_a_doubt_is_not_assessed_for_defects_and_says_what_would_help(site):
    site.file(
        "a.dzt", 501, antenna_mhz=200, last_sample=600, doubts=[(50, 150, "masked"), (400, 450, "faint_echo")]
    )
    line = site.line(("a.dzt", "K1+010", "K1+000"))
    faint, masked = (gap for gap in line.gaps if gap.loses == ("defects",))
    assert [(g.reason, g.start, g.end) for g in (faint, masked)] == [
        ("faint_echo", 1001, 1002),
        ("masked", 1007, 1009),
    ]
    assert "higher frequency than 200 MHz" in masked.advice.told(Translator())
    assert (line.assessed, line.shares.measured) == (7, 1)


def test_a_second_run_over_a_stretch_must_say_what_it_is(site):
    site.file(
        "a.dzt",
        1001,
        thickness_m=0.3,
        findings=[("KD", 50, 100, 0.3), ("TK", 200, 400, 0.3), ("KD", 450, 500, 0.3)],
    )
    site.file("again.dzt", 501, thickness_m=0.45)
    first, again = ("a.dzt", "K1+000", "K1+020"), ("again.dzt", "K1+006", "K1+016")
    with pytest.raises(MistakesError, match=r"a\.dzt and again\.dzt both cover the crown from K1\+006"):
        site.line(first, again)
    line = site.line(first, (*again, 'overlap = "replaces"'))
    assert [(d.start, d.end) for d in line.defects] == [(1001, 1002), (1004, 1006)]
    assert line.thickness.trusted_m[between(line, 1006.25, 1015.75)] == pytest.approx(0.45, abs=1e-4)
    assert len(site.line(first, (*again, 'overlap = "adds"')).defects) == 3
    with pytest.raises(MistakesError, match="overlaps no file"):
        site.line(first, ("again.dzt", "K1+020", "K1+030", 'overlap = "replaces"'))


def test_two_antennas_count_a_defect_once_and_each_gives_what_it_sees_best(site):
    coarse = [("KD", 95, 210, 0.33, 0.2, 0.17, 0.23), ("KD", 400, 450, 0.9)]
    site.file("a.dzt", 501, findings=coarse, arches=np.arange(25, 500, 50), doubts=[(0, 50, "masked")])
    site.file(
        "b.dzt", 501, antenna_mhz=900, findings=[("TK", 100, 200, 0.3, 0.1, 0.04, 0.25)], thickness_m=0.42,
        rebar=np.arange(5, 500, 10), doubts=[(25, 75, "masked")],
    )  # fmt: skip
    results = site.results(
        FILE, ("b.dzt", "K1+000", "K1+010"), more=site.design("1000,1010,40,20,100") + CALIBRATED
    )
    deep, both = (defect for line in results.lines for defect in line.defects)
    assert (deep.number, both.number, both.also_seen) == (1, 2, ("400 MHz",))
    assert (both.length_m, both.top_m, both.height_m) == pytest.approx((2, 0.3, 0.2), abs=1e-4)
    assert both.label == "KD"
    assert [defect.number for defect in results.lines[0].seen] == [2, 1]

    (lines,) = by_position(results.lines).values()
    _, section = best_sections(lines, [1000, 1005, 1010], results.record.survey)
    assert (section.mean_m, section.rebar.count, section.arches.count) == (
        pytest.approx(0.42, abs=1e-4),
        25,
        4,
    )
    assert assessed_length(lines, [1000, 1005], [1005, 1010]) == pytest.approx([4.5, 5])


@pytest.mark.parametrize(("doubts", "assessed_m"), [((), 10), ([(0, 500, "masked")], 0)])
def test_a_mesh_with_no_back_in_sight_shields_only_if_the_model_agrees(site, doubts, assessed_m):
    site.file(
        "a.dzt", 501, quality={"shallow": (0, 501, 1.5)}, thickness_m=np.nan, error_m=0.01, doubts=doubts
    )
    line = site.line(FILE)
    assert (line.assessed, "shielded" in [gap.reason for gap in line.gaps]) == (assessed_m, bool(doubts))
