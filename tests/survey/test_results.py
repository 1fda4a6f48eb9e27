"""From findings in files to what the report says. Traces are 2 cm apart, so 50 make a metre."""

import numpy as np
import pytest

from gpr.report.naming import Naming
from gpr.report.tables import Tables

CALIBRATED = "[defaults]\npermittivity = 7\n"


def gaps(line, *skipped):
    return [(g.reason, g.start, g.end) for g in line.gaps if g.reason not in skipped]


def near(*rows, within=0.3):
    return [(reason, *(pytest.approx(end, abs=within) for end in ends)) for reason, *ends in rows]


@pytest.mark.parametrize(
    ("label", "length_m", "grade"),
    [
        ("KD", 1, 0),
        ("KD", 1.1, 1),
        ("TK", 4, 2),
        ("CS", 20, 3),
        ("BM", 2.9, 0),
        ("YBM", 12, 2),
        ("BM", 20, 3),
    ],
)
def test_grades_follow_length(site, label, length_m, grade):
    site.file("a.dzt", 1501, findings=[(label, 100, 100 + 50 * length_m, 0.3)])
    (defect,) = site.line(("a.dzt", "K1+000", "K1+030")).defects
    assert (defect.length_m, defect.top_m) == pytest.approx((length_m, 0.3), abs=1e-4)
    assert (defect.grade, defect.is_open) == (grade, False)


def test_the_users_rules_replace_the_examples(site):
    site.file("a.dzt", 501, findings=[("KD", 100, 200, 0.3)])
    (site.folder / "r.toml").write_text("[length_m]\nkd = [0.5, 1, 1.5]")
    assert site.line(("a.dzt", "K1+000", "K1+010"), more='rules = "r.toml"').defects[0].grade == 3


def test_a_20_m_defect_across_three_files_is_one(site):
    site.file("a.dzt", 501, findings=[("TK", 300, 500, 0.35), ("KD", 440, 490, 1.2)])
    site.file("b.dzt", 551, findings=[("KD", 0, 550, 0.30)])  # overlaps the first, and was run backwards
    site.file("c.dzt", 501, findings=[("KD", 3, 300, 0.33)])  # only touches the second
    line = site.line(
        ("a.dzt", "K1+000", "K1+010"), ("b.dzt", "K1+020", "K1+009"), ("c.dzt", "K1+020", "K1+030")
    )
    long, deep = line.defects
    assert (long.start, long.end, long.length_m, long.top_m) == pytest.approx((1006, 1026, 20, 0.3), abs=1e-3)
    assert (long.label, long.grade, len(long.parts), len(deep.parts)) == ("KD", 3, 3, 1)
    assert line.gaps == []


def test_length_goes_by_the_route_across_a_break(site):
    site.file("a.dzt", 1001, findings=[("KD", 450, 550, 0.3)])
    results = site.results(
        ("a.dzt", "DK1+090", "DK1+160"), more='[[breaks]]\nback = "DK1+100"\nahead = "DK1+150"'
    )
    (defect,) = results.lines[0].defects
    assert [(s.start, s.end) for s in results.lines[0].sections] == [(1090, 1100), (1100, 1110)]
    written = results.record.survey.alignment.written
    assert (defect.length_m, written(defect.start), written(defect.end)) == (
        pytest.approx(2),
        "DK1+099.0",
        "DK1+151.0",
    )


def test_a_finding_outside_the_marks_is_kept_and_gets_no_place(site):
    site.file(
        "a.dzt", 801, dx_m=None, marks=(200, 450, 700), findings=[("KD", 20, 90, 0.3), ("TK", 650, 780, 0.3)]
    )
    before, cut = site.line(("a.dzt", "K1+000", "K1+010", "mark_spacing_m = 5")).defects
    assert (before.is_placed, before.length_m, before.grade) == (False, None, None)
    assert (cut.start, cut.end, cut.is_open) == (1009, 1010, True)


def test_overlaps_count_steel_once_and_sections_are_held_to_the_design(site):
    site.file("a.dzt", 601, rebar=np.arange(5, 600, 10), arches=np.arange(25, 600, 50))
    site.file("b.dzt", 601, rebar=[*np.arange(5, 100, 10), *np.arange(108, 600, 15)])
    design = site.design("1000,1012,40,20,100", "1012,1022,40,20,100")
    first, second = site.line(
        ("a.dzt", "K1+000", "K1+012"), ("b.dzt", "K1+010", "K1+022"), more=design
    ).sections
    assert (first.rebar.count, first.rebar.design_count, first.rebar.verdict) == (60, 60, "as_designed")
    assert (first.rebar.spacing_m, first.rebar.cover_m) == pytest.approx((0.2, 0.06), abs=1e-4)
    assert (second.rebar.spacing_m, second.rebar.verdict) == (pytest.approx(0.3), "too_few")
    assert (second.arches.count, second.arches.verdict) == (0, "too_few")


def test_thickness_against_design_with_a_gap_left_open(site):
    def thickness_m(trace):
        return np.select([(trace > 100) & (trace < 200), (trace > 300) & (trace < 400)], [0.28, np.nan], 0.44)

    site.file("a.dzt", 501, thickness_m=thickness_m)
    line = site.line(("a.dzt", "K1+000", "K1+010"), more=site.design("1000,1010,40,,") + CALIBRATED)
    (thin,) = line.thin
    assert (thin.start_m, thin.end_m) == pytest.approx((1002, 1004), abs=0.2)
    assert (thin.least_m, thin.grade) == (pytest.approx(0.28, abs=1e-4), 2)
    assert gaps(line) == near(("no_back", 1006, 1008))
    assert np.diff(line.thickness.back.at).max() <= 0.5
    assert line.thickness.shares().passed == pytest.approx(6 / 8, abs=0.04)


def test_an_uncalibrated_permittivity_gives_no_verdict_and_an_implausible_one_no_depth(site):
    design = site.design("1000,1010,50,,")
    site.file("a.dzt", 501)
    line = site.line(("a.dzt", "K1+000", "K1+010"), more=design)
    assert line.sections[0].mean_m == pytest.approx(0.4, abs=1e-4)
    assert (line.thickness.shares().passed, line.thin) == (None, [])

    site.file("a.dzt", 501, permittivity=1, findings=[("KD", 100, 200, 0.3)])
    line = site.line(("a.dzt", "K1+000", "K1+010"), more=design)
    assert (line.sections[0].mean_m, line.defects[0].top_m) == (None, None)
    assert gaps(line) == [("no_depth", 1000, 1010)]


def test_cores_calibrate_and_show_their_residuals(site):
    for name in ("a.dzt", "b.dzt"):
        site.file(
            name,
            501,
            true_permittivity=9,
            permittivity=6,
            thickness_m=lambda t: np.where(t > 450, np.nan, 0.4),
        )
    drilled = {"K1+002": 39, "K1+004": 41, "K1+006": 90, "K1+009.8": 40, "K1+050": 40}
    cores = "".join(
        f'[[cores]]\nposition = "拱顶"\nat = "{at}"\nthickness_cm = {cm}\n' for at, cm in drilled.items()
    )
    results = site.results(
        ("a.dzt", "K1+000", "K1+010"), ("b.dzt", "K1+000", "K1+010", 'position = "invert"'), more=cores
    )
    assert [p.permittivity.source for p in results.files.values()] == ["cores", "other_cores"]
    assert [p.permittivity.value for p in results.files.values()] == pytest.approx([9, 9], abs=0.01)
    assert [c.remark for c in results.cores] == [
        None,
        None,
        "core_implausible",
        "core_unseen",
        "core_unplaced",
    ]
    assert (results.cores[0].radar_m, results.cores[0].check_m) == pytest.approx((0.40, 0.41), abs=1e-3)


def test_every_metre_that_no_file_assessed_is_listed(site):
    site.file("a.dzt", 501)
    site.file("c.dzt", 501)
    (site.folder / "b.dzt").write_text("broken")
    ordered = '[tunnel]\nstart = "K0+995"\nend = "K1+040"\npositions = ["crown", "invert"]'
    files = ("a.dzt", "K1+000", "K1+010"), ("b.dzt", "K1+009", "K1+020"), ("c.dzt", "K1+022", "K1+032")
    crown, invert = site.results(*files, more=ordered).lines
    unsurveyed = [("not_surveyed", *ends) for ends in ((995, 1000), (1020, 1022), (1032, 1040))]
    assert gaps(crown) == [unsurveyed[0], ("failed", 1010, 1020), *unsurveyed[1:]]
    assert (crown.assessed, invert.assessed, gaps(invert)) == (20, 0, [("not_surveyed", 995, 1040)])
    assert invert.sections[0].rebar.count is None


@pytest.mark.parametrize(
    ("reason", "quality"),
    [("dead", {"dead": 1}), ("clipped", {"clipped": 0.3}), ("lift_off", {"direct": 2.5})],
)
def test_a_blind_stretch_neither_passes_nor_counts_until_it_is_run_again(site, reason, quality):
    site.file("a.dzt", 1001, quality={key: (250, 400, value) for key, value in quality.items()})
    more = site.design("1000,1020,35,20,") + CALIBRATED
    line = site.line(("a.dzt", "K1+000", "K1+020"), more=more)
    assert gaps(line) == near((reason, 1005, 1008))
    assert not line.thickness.is_judged[
        (line.thickness.back.at > 1005) & (line.thickness.back.at < 1008)
    ].any()
    assert line.sections[0].rebar.design_count == pytest.approx(85, abs=2)

    site.file("again.dzt", 251)
    again = "again.dzt", "K1+004", "K1+009", 'overlap = "adds"'
    assert site.line(("a.dzt", "K1+000", "K1+020"), again, more=more).gaps == []


def test_a_strong_shallow_echo_with_nothing_behind_it_is_shielding(site):
    site.file(
        "a.dzt",
        1001,
        quality={"shallow": (0, 600, 2.5)},
        thickness_m=lambda t: np.where(t > 300, np.nan, 0.4),
    )
    assert gaps(site.line(("a.dzt", "K1+000", "K1+020"))) == near(
        ("shielded", 1006, 1012), ("no_back", 1012, 1020)
    )


def test_a_window_that_ends_inside_the_lining_is_short(site):
    site.file("a.dzt", 501, last_sample=130, thickness_m=np.nan)  # 11 ns, or 0.62 m
    design = site.design("1000,1004,30,,", "1004,1010,60,,")
    assert gaps(site.line(("a.dzt", "K1+010", "K1+000"), more=design), "no_back") == near(
        ("short_window", 1004, 1010)
    )
    assert gaps(site.line(("a.dzt", "K1+000", "K1+010"))) == [("short_window", 1000, 1010)]


def test_an_echo_in_a_window_too_short_for_the_design_fails_no_lining(site):
    site.file("a.dzt", 501, last_sample=130, thickness_m=0.35)
    line = site.line(("a.dzt", "K1+000", "K1+010"), more=site.design("1000,1010,60,,") + CALIBRATED)
    assert gaps(line) == [("short_window", 1000, 1010)]
    assert (line.thin, line.thickness.shares().passed) == ([], None)


def test_one_thin_point_in_thousands_keeps_the_pass_rate_under_100(site):
    site.file("a.dzt", 30_001, thickness_m=lambda t: np.where(abs(t - 500) < 8, 0.2, 0.4))
    results = site.results(("a.dzt", "K1+000", "K1+600"), more=site.design("1000,1600,35,,") + CALIBRATED)
    assert results.lines[0].thickness.shares().passed == pytest.approx(2400 / 2401)
    assert Tables(results, Naming.of(results)).lines().rows[0][-2] == 99.9


def test_a_coarse_antenna_never_says_no_rebar(site):
    site.file("a.dzt", 501, antenna_mhz=200, last_sample=600)
    site.file("b.dzt", 501, rebar=np.arange(5, 500, 10))
    files = ("a.dzt", "K1+000", "K1+010"), ("b.dzt", "K1+000", "K1+010")
    coarse, fine = site.results(*files, more=site.design("1000,1010,40,20,")).lines
    assert (coarse.track.detail, gaps(coarse)) == ("200 MHz", [("coarse_antenna", 1000, 1010)])
    assert (coarse.sections[0].rebar.count, coarse.sections[0].rebar.verdict) == (None, "not_counted")
    assert (coarse.assessed, fine.sections[0].rebar.count) == (10, 50)
