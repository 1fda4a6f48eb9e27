"""Three lines, 4 m apart round the arc."""

from dataclasses import replace

import numpy as np
import pytest

from gpr.acceptance import acceptance_of
from gpr.acceptance.bodies import Quantity
from gpr.report.content import Content

SECTION = (
    '[tunnel]\npour_length_m = 10\norigin = 1000\n[tunnel.arc_m]\nleft-haunch = -4\ncrown = 0\n"右拱腰" = 4\n'
)
POSITIONS = ("left haunch", "crown", "right haunch")


def surveyed(site, *findings, **options):
    return acceptance_of(results_of(site, *findings, **options))


def results_of(site, *findings, more=SECTION, **crown):
    """Each cavity is from 0.1 to 0.2 m high."""
    for position, own in zip(POSITIONS, findings, strict=True):
        site.file(name := f"{position}.dzt", 1501, findings=own, **crown if position == "crown" else {})
        assessment = site.found[name].assessment
        heights = {"height_m": 0.15, "least_height_m": 0.1, "most_height_m": 0.2}
        assessment.findings[:] = [replace(finding, **heights) for finding in assessment.findings]
    files = ((f"{position}.dzt", 1000, 1030, f'position = "{position}"') for position in POSITIONS)
    return site.results(*files, more=more + "[defaults]\npermittivity = 7\n")


def test_a_void_on_one_line_lies_between_a_sliver_and_the_next_lines(site):
    (body,) = surveyed(site, [], [("KD", 100, 200, 0.3)], []).bodies
    found = Quantity.of(body.members)
    assert found.area_m2 == pytest.approx((2 * 0.3, 2 * 8))
    assert found.volume_m3 == pytest.approx((2 * 0.3 * 0.1 / 2, 2 * 8 * 0.2))
    assert found.is_bounded


def test_cavities_on_neighbouring_lines_are_one_body_which_is_cut_at_the_joints(site):
    accepted = surveyed(site, [("TK", 400, 600, 0.3)], [("KD", 400, 600, 0.3)], [])
    (body,) = accepted.bodies
    whole = Quantity.of(body.members)
    assert whole.area_m2 == pytest.approx((4 * 4.3, 4 * 12))
    assert not whole.is_bounded  # no line lies to the left of it
    first, second, third = (pour.grout for pour in accepted.pours)
    assert first.volume_m3 == second.volume_m3 == pytest.approx(np.divide(whole.volume_m3, 2))
    assert third is None


@pytest.mark.parametrize(
    "findings",
    [
        ([("KD", 100, 200, 0.3)], [], [("KD", 100, 200, 0.3)]),  # the crown between them is sound
        ([("KD", 100, 200, 0.3)], [("KD", 210, 300, 0.3)], []),
        ([("KD", 100, 200, 0.3)], [("BM", 100, 200, 0.3)], []),
        ([("KD", 100, 200, 0.1)], [("KD", 100, 200, 0.9)], []),
    ],
)
def test_defects_that_lie_apart_or_differ_in_kind_stay_apart(site, findings):
    assert len(surveyed(site, *findings).bodies) == 2


def test_a_line_that_is_blind_there_does_not_bound_its_neighbours_void(site):
    void = [("KD", 100, 200, 0.3)]
    more = SECTION.replace("left-haunch = -4\ncrown = 0", "left-haunch = 0\ncrown = -4")
    bounded = [
        surveyed(site, void, [], [], more=more, quality=q).grout.is_bounded
        for q in ({}, {"dead": (0, 300, 1)})
    ]
    assert bounded == [True, False]


def test_a_radius_places_the_usual_lines_and_no_section_gives_no_volume(site):
    findings = [], [("KD", 100, 200, 0.3)], []
    assert surveyed(site, *findings, more="[tunnel]\nradius_m = 4\n").grout.area_m2[1] == pytest.approx(
        2 * 2 * np.pi
    )
    assert surveyed(site, *findings, more="").bodies == []


def test_a_cavity_with_no_height_gets_no_volume(site):
    site.file("a.dzt", 1501, findings=[("KD", 100, 200, 0.3)])
    grout = acceptance_of(site.results(("a.dzt", 1000, 1030), more="[tunnel]\nradius_m = 5\n")).grout
    assert (grout.volume_m3, grout.unmeasured) == (None, (1,))


def test_holes_go_to_the_worst_first_and_between_the_bars(site):
    findings = [("KD", 100, 130, 0.3), ("KD", 400, 700, 0.3), ("TK", 900, 1000, 0.3), ("BM", 1200, 1250, 0.3)]
    holes = surveyed(site, [], findings, [], rebar=np.arange(0, 1500, 10)).holes
    assert [(hole.defect.number, hole.why) for hole in holes] == [
        (2, "worst"),
        (3, "worst"),
        (4, "worst"),
        (1, "doubtful"),
    ]
    assert all(
        hole.defect.start < hole.at < hole.defect.end and 0.07 < hole.at % 0.2 < 0.13 for hole in holes
    )


@pytest.mark.parametrize("line", [0, 1])
def test_the_conclusions_say_when_the_volume_may_be_larger(site, line):
    findings = [[("KD", 100, 200, 0.3)] * (index == line) for index in range(3)]
    (told,) = (text for text in Content(results_of(site, *findings)).conclusions if "m³" in text)
    assert ("may be larger" in told) == (line == 0)  # no line lies to the left of the first
