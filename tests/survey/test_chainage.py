# ruff: noqa: RUF001
import numpy as np
import pytest

from gpr.errors import InputError
from gpr.phrases import Translator
from gpr.radargram import Header
from gpr.survey.chainage import Alignment, format_chainage, parse_chainage
from gpr.survey.inference.placement import place
from gpr.survey.survey import Entry


@pytest.mark.parametrize(
    ("text", "metres", "prefix"),
    [
        ("DK371+318.0", 371_318, "DK"),
        ("K19+635", 19_635, "K"),
        ("zk12 + 050", 12_050, "zk"),
        ("D1K7+004", 7004, "D1K"),
        ("\uff24\uff2b\uff11\uff0b\uff10\uff12\uff10", 1020, "DK"),
        ("改DK3+100,5", 3100.5, "改DK"),
        ("12+050", 12_050, ""),
        (1234.5, 1234.5, ""),
        ("12 380,5", 12_380.5, ""),
        ("1.23805E+04", 12_380.5, ""),
        ("123,456.7", 123_456.7, ""),
    ],
)
def test_chainage_as_crews_write_it(text, metres, prefix):
    assert parse_chainage(text)[:2] == (metres, prefix)


@pytest.mark.parametrize("text", ["DK12", "DK12+1050", "12+50", "1,200", "nan", True, "DK1+000+5"])
def test_what_is_not_clearly_a_chainage_is_refused(text):
    with pytest.raises(InputError, match="not a chainage"):
        parse_chainage(text)


def test_rounding_carries_into_the_kilometres():
    assert format_chainage(123_999.96, "DK") == "DK124+000.0"
    assert format_chainage(7004.25, "D1K", 2) == "D1K7+004.25"


def broken(back, ahead):
    return Alignment.unbroken("DK").broken(parse_chainage(back), parse_chainage(ahead))


def test_a_short_chain_skips_chainage():
    alignment = broken("DK1+100", "DK1+130")
    assert alignment.route_m("DK1+140") - alignment.route_m("DK1+090") == 20
    assert (alignment.written(1100, is_end=True), alignment.written(1100)) == ("DK1+100.0", "DK1+130.0")
    with pytest.raises(InputError, match="skips"):
        alignment.route_m("DK1+115")


def test_a_long_chain_repeats_chainage():
    alignment = broken("DK1+100", "DK1+080")
    assert alignment.route_m("DK1+090 ahead") - alignment.route_m("DK1+090 back") == 20
    with pytest.raises(InputError, match="both sides"):
        alignment.route_m("DK1+090")
    assert broken("DK1+100", "D1K1+080").route_m("D1K1+090") == 1110


def placed(marks, n_traces=None, start_m=100.0, end_m=140.0, dx_m=None, **keys):
    n_traces = n_traces or marks[-1] + 30
    is_reversed = end_m is not None and end_m < start_m
    entry = Entry(None, "a", start_m=start_m, end_m=end_m, is_reversed=is_reversed, mark_spacing_m=5, **keys)
    return place(entry, Header(marks=tuple(marks), dx_m=dx_m), n_traces, (0, n_traces - 1))


#: A mark every 5 m, from a lift that speeds up.
MARKS = [20, 290, 550, 800, 1040, 1270, 1490, 1700, 1900]


@pytest.mark.parametrize(
    ("marks", "told"),
    [
        (MARKS, []),
        ([m for m in MARKS if m != 800], ["mark_missed"]),
        ([m for m in MARKS if m not in (800, 1040)], ["mark_missed"]),
        (sorted([*MARKS, 557]), ["mark_doubled"]),
        (sorted([*MARKS, 680]), ["mark_doubled"]),
        (sorted([*MARKS, 551, 552, 553]), []),
        (sorted({*MARKS, 296} - {1490}), ["mark_doubled", "mark_missed"]),
    ],
)
def test_a_missed_or_doubled_mark_is_told_and_shifts_nothing(marks, told):
    placement = placed(marks)
    assert [notice.key for notice in placement.notices] == told
    assert placement.place(MARKS) == pytest.approx(np.arange(100, 141, 5), abs=0.25)
    assert placement.known == (20, 1900)


def test_a_halt_is_not_taken_for_a_missed_mark():
    marks = [m + 300 * (m > 800) for m in MARKS]
    placement = placed(marks)
    assert placement.place(marks) == pytest.approx(np.arange(100, 141, 5))
    assert [notice.key for notice in placement.notices] == ["mark_pace"]
    with pytest.raises(InputError, match="give its end"):
        placed(marks, end_m=None)


def test_marks_that_do_not_fit_the_length_are_refused():
    with pytest.raises(InputError, match="do not fit the 55 m"):
        placed(MARKS, end_m=155)


def test_a_reversed_run_counts_down():
    assert placed(MARKS, start_m=140, end_m=100).place([290, 1700]) == pytest.approx([135, 105])


def test_an_unmarked_start_is_the_first_trace():
    placement = placed([m - 20 for m in MARKS[1:]])
    assert placement.place([0, 270]) == pytest.approx([100, 105])
    assert [notice.key for notice in placement.notices] == ["mark_first"]


def test_marks_at_round_chainages_after_an_odd_start():
    assert placed([0, 100, 350, 600, 850], start_m=103, end_m=120).place([100, 600]) == pytest.approx(
        [105, 115]
    )


def test_listed_marks_are_taken_as_they_are():
    placement = placed([10, 15, 200, 900], marks_m=(100.0, None, 110.0, 140.0))
    assert placement.place([200, 550]) == pytest.approx([110, 125])


def test_a_wheel_is_stretched_a_little_and_never_a_lot():
    placement = placed([], 1901, dx_m=0.02)
    assert (placement.place(950), placement.notices[0].key) == (120, "wheel_off")
    with pytest.raises(InputError, match=r"cover 20\.0 m"):
        placed([], 1001, dx_m=0.02)


def test_a_start_alone_gives_no_length():
    with pytest.raises(InputError, match="nothing gives its length"):
        placed([], 500, end_m=None)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_chainage_that_occurs_twice_says_its_side_and_reads_back(language):
    alignment, words = broken("DK1+100", "DK1+080"), Translator(language)
    written = [alignment.written(at_m, words=words) for at_m in (1070, 1090, 1110, 1130)]
    sides = {"en": (" back", " ahead"), "zh": ("（断链前）", "（断链后）")}[language]
    assert written == ["DK1+070.0", *(f"DK1+090.0{side}" for side in sides), "DK1+110.0"]
    assert list(map(alignment.route_m, written)) == [1070, 1090, 1110, 1130]
