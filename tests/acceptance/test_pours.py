"""Lines of 30 m from K1+000 with a trace every 2 cm, in pours of 10 m. The design is 40 cm."""

import re

import numpy as np
import pytest

from gpr.acceptance import acceptance_of
from gpr.report.acceptance_tables import reasons_told
from gpr.report.naming import Naming

TRACES = 1501
POURS = '[tunnel]\npour_length_m = 10\norigin = "K1+000"\n'
CALIBRATED = "[defaults]\npermittivity = 7\n"


def judged(site, *files, design="1000,1030,40,,", more=POURS + CALIBRATED, rules=""):
    (site.folder / "rules.toml").write_text(f"[acceptance]\n{rules}")
    head = 'rules = "rules.toml"\n' + (site.design(design) if design else "")
    results = site.results(*(files or [("a.dzt", "K1+000", "K1+030")]), more=head + more)
    pours = acceptance_of(results).pours
    return [(pour.verdict, reasons_told(pour, Naming.of(results))) for pour in pours], pours


def test_a_sound_pour_is_accepted_a_bad_one_rejected_and_an_unseen_one_undecided(site):
    site.file(
        "a.dzt", TRACES, thickness_m=0.5, findings=[("KD", 600, 700, 0.5)], quality={"dead": (1200, 1400, 1)}
    )
    verdicts, pours = judged(site)
    assert verdicts == [
        ("accepted", ""),
        ("rejected", "defect 1 (KD) is of grade II"),
        ("undecided", "too little was assessed for defects (crown)"),
    ]
    assert [(pour.number, pour.start, len(pour.defects)) for pour in pours] == [
        (1, 1000, 0),
        (2, 1010, 1),
        (3, 1020, 0),
    ]
    assert (pours[0].mean_m, pours[0].shares.passed) == (pytest.approx(0.5, abs=0.002), 1)
    assert judged(site, rules='worst_grade = "II"')[0][1] == ("accepted", "")


def test_a_defect_across_a_joint_counts_in_both_pours_and_none_may_be_allowed(site):
    site.file("a.dzt", TRACES, thickness_m=0.5, findings=[("BM", 450, 550, 0.45), ("BM", 1000, 1100, 0.45)])
    assert [verdict for verdict, _ in judged(site)[0]] == ["accepted"] * 3
    _, pours = judged(site, rules='worst_grade = "none"')
    assert [[defect.number for defect in pour.defects] for pour in pours] == [[1], [1], [2]]
    assert {pour.verdict for pour in pours} == {"rejected"}


@pytest.mark.parametrize(
    ("thickness_m", "verdict", "reason"),
    [
        (
            lambda t: np.where(abs(t - 250) < 10, 0.22, 0.5),
            "rejected",
            "the least thickness is 22.0 cm, under 30.0",
        ),
        (lambda t: np.where(abs(t - 250) < 100, 0.35, 0.5), "rejected", "of the points pass, under 90.0%"),
        (0.35, "rejected", "the mean thickness is 87."),
        (0.399, "undecided", "is not shown to reach 100.0%"),
        (0.401, "undecided", "surely pass"),
        (lambda t: np.where(t < 150, 0.5, np.nan), "undecided", "too little thickness was measured"),
        (lambda t: np.where(t < 150, 0.35, np.nan), "rejected", "of the points pass, under 90.0%"),
    ],
)
def test_thickness_decides_only_where_its_range_is_clear_of_the_limit(site, thickness_m, verdict, reason):
    site.file("a.dzt", TRACES, thickness_m=thickness_m)
    found, told = judged(site)[0][0]
    assert found == verdict and reason in told


def test_nothing_is_accepted_without_a_design_a_calibration_or_an_ordered_line(site):
    site.file("a.dzt", TRACES, thickness_m=0.5)
    assert judged(site, design="")[0][0] == ("undecided", "no design thickness is given (crown)")
    assert judged(site, more=POURS)[0][0] == ("undecided", "depths are not calibrated (crown)")
    verdict, told = judged(site, more=f'{POURS}positions = ["crown", "invert"]\n{CALIBRATED}')[0][0]
    assert verdict == "undecided" and "assessed for defects (invert)" in told
    no_thickness = "pass_rate = 0\nleast_ratio = 0\nmean_ratio = 0"
    assert judged(site, design="", rules=no_thickness)[0][0] == ("accepted", "")


def test_each_stretch_of_a_pour_is_held_to_its_own_design(site):
    site.file("a.dzt", TRACES, thickness_m=0.45)
    verdicts, _ = judged(site, design="1000,1017,35,,\n1017,1030,65,,")
    assert [verdict for verdict, _ in verdicts] == ["accepted", "rejected", "rejected"]


def test_steel_is_held_to_its_spacing_its_count_and_its_cover(site):
    bars = [*np.arange(5, 500, 12.5), *np.arange(505, 1000, 15), *np.arange(1005, 1250, 12.5)]
    site.file("a.dzt", TRACES, thickness_m=0.5, rebar=bars)
    assert judged(site, design="1000,1030,40,25,")[0] == [
        ("accepted", ""),
        ("rejected", "bars are 30.0 cm apart, over 27.5 cm (crown)"),
        ("rejected", "20 bars were found for 40 designed (crown)"),
    ]
    assert judged(site, design="1000,1030,40,25,", rules="spacing_tolerance = 0.25")[0][1][0] == "accepted"
    covers = [
        judged(site, design="1000,1030,40,25,", rules=f"least_cover_m = {m}")[0][0][0] for m in (0.065, 0.08)
    ]
    assert covers == ["undecided", "rejected"]  # the bars lie 6 cm deep


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ('pour_length_m = 12\norigin = "K0+970"\nfirst_number = 7', [(9, 994), (10, 1006), (11, 1018)]),
        ('pour_length_m = 15\nstart = "K1+000"\nend = "K1+030"', [(1, 1000), (2, 1015)]),
        (
            'ring_width_m = 5\norigin = "K1+030"\nnumbering = "against chainage"',
            [(6 - i, 1000 + 5 * i) for i in range(6)],
        ),
        ('joints = ["K1+040", "K1+021", "K1+009", "K1+000"]', [(3, 1000), (2, 1009), (1, 1021)]),
    ],
)
def test_pours_are_numbered_as_the_site_numbers_them(site, keys, expected):
    site.file("a.dzt", TRACES)
    assert [(pour.number, pour.start) for pour in judged(site, more=f"[tunnel]\n{keys}\n")[1]] == expected


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ("pour_length_m = 12", "give origin"),
        ("pour_length_m = 12\nring_width_m = 1.5", "only one of"),
        ("origin = 1000", "go with pour_length_m"),
        ("first_number = 3", "first_number goes with"),
        ("joints = [1000, 1020, 1010]", "all rise or all fall"),
        ("joints = [5000, 5012]", "none of the pours"),
        ("pour_length_m = 12000\norigin = 0", "from 1 to 100"),
        ("[tunnel.arc_m]\ncrwn = 0", "did you mean crown"),
    ],
)
def test_keys_that_are_unclear_or_have_no_effect_are_refused(site, keys, told):
    site.file("a.dzt", TRACES)
    _, mistakes = site.read(
        f'[tunnel]\n{keys}\n[[files]]\nfile = "a.dzt"\nposition = "crown"\nstart = 1000\nend = 1030'
    )
    assert len(mistakes) == 1 and told in mistakes[0]


def test_a_design_that_stops_inside_a_pour_is_not_called_missing(site):
    site.file("a.dzt", TRACES, thickness_m=0.5)
    assert [told for _, told in judged(site, design="1000,1015,40,,")[0]] == [
        "",
        "the design covers only a part of it (crown)",
        "no design thickness is given (crown)",
    ]


def test_reasons_name_defects_in_the_order_of_their_numbers(site):
    voids = [("KD", 10 + 40 * n, 30 + 40 * n, 0.2) for n in range(11)]
    site.file("a.dzt", TRACES, thickness_m=0.5, findings=voids)
    assert re.findall(r"defect (\d+)", judged(site)[0][0][1]) == [str(n) for n in range(1, 12)]
