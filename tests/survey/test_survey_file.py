import os
import re
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from gpr.cli import main
from gpr.survey.file_names import chainage_in
from gpr.survey.positions import position_in


def test_all_mistakes_are_listed_at_once_and_nothing_is_done(site):
    site.file("a.dzt", 501)
    (site.folder / "rules.toml").write_text("[length_m]\nKD = [3, 1, 5]\nTX = [1, 2, 3]")
    site.read("""
        design = "absent.csv"
        rules = "rules.toml"
        [report]
        language = "fr"
        [[files]]
        file = "a.dzt"
        position = "crown"
        start = "DK1+0000"
        permitivity = 7
        [[files]]
        file = "gone.dzt"
        [[files]]
        file = "data\\test.dzt"
        [[cores]]
        position = "crwon"
        at = "DK1+005"
        thickness_m = 42
    """)
    result = CliRunner().invoke(
        main, ["detect", str(site.folder / "survey.toml"), "-o", str(site.folder / "o")]
    )
    assert result.exit_code == 2
    causes = (
        "absent.csv", "must rise", "no class TX", "'fr'", "DK1+0000", "did you mean permittivity", "gone.dzt",
        "backslash", "did you mean crown", "thickness_m",
    )  # fmt: skip
    assert [cause for cause in causes if cause not in result.stderr] == []
    assert not (site.folder / "o").exists()


def test_defaults_and_paths_as_windows_writes_them(site):
    (site.folder / "Data").mkdir()
    site.file("Data/A.DZT", 501)
    survey, mistakes = site.read(r"""
        [Defaults]
        Antenna-MHz = "900"
        polarity = "Negative"
        [[files]]
        file = 'data\a.dzt'
        start = "DK1+000"
        end = "K1+010"
        reversed = true
        antenna_offset_m = 0.1
    """)
    (entry,) = survey.entries
    assert (mistakes, entry.path.is_file(), entry.start_m, entry.end_m) == ([], True, 1010, 1000)
    assert (entry.reading.antenna_mhz, entry.reading.antenna_offset_m, entry.sign) == (900, 0.1, -1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format_version = 2\n[[files]]\nfile = 'a'", "upgrade"),
        ("start = DK1+000", "not TOML"),
        ("files = 3", "must be a table"),
        ("[[files]]\nfile = 'a'\n[[files]]\nfile = 'a'", "listed 2 times"),
        ("[[files]]\nfile = 'a'\nstart = 'ZK1+000'\nend = 'YK1+050'", "another alignment"),
        ("[[files]]\nfile = 'a'\nstart = 'DK1+000'\nend = 'DK1001+050'", "200 km"),
        ("[defaults]\npermittivity = 1\n[[files]]\nfile = 'a'", "concrete's permittivity"),
        ("[[files]]\nfile = 'a'\nmark_traces = [5, 90]", "goes with mark_spacing_m"),
        ("[[files]]\nfile = 'a'\nmark_spacing_m = 5\nmark_traces = [90, 5]", "rising order"),
        ("[[files]]\nfile = 'a'\noverlap = 'replaces'", "goes with a position"),
        ("[design_columns]\nthickness = 'C'\n[[files]]\nfile = 'a'", "go with design"),
    ],
)
def test_a_mistake_names_its_cause(site, text, cause):
    assert cause in " ".join(site.read(text)[1])


def test_a_design_for_another_stretch_is_a_mistake(site):
    text = site.design("12.380,12.400,40,,") + "[[files]]\nfile = 'a'\nstart = 12380\nend = 12400"
    assert "covers none" in site.read(text)[1][0]


def test_a_draft_reads_names_and_runs_as_it_is(site):
    site.file("左拱腰 DK12+350-340.dzt", 501)
    site.file("FILE002.dzt", 501, permittivity=8)
    assert CliRunner().invoke(main, ["survey", str(site.folder)]).exit_code == 0
    drafted = (site.folder / "survey.toml").read_text("utf-8")
    survey, mistakes = site.read(drafted)
    plain, named = survey.entries
    assert (mistakes, survey.rules.name) == ([], "rules.toml")
    assert (named.position, named.start_m, named.end_m, named.is_reversed) == (
        "left haunch",
        12_350,
        12_340,
        True,
    )
    assert (plain.start_m, plain.reading.permittivity) == (None, None)

    assert CliRunner().invoke(main, ["survey", str(site.folder)]).exit_code == 2
    assert (site.folder / "survey.toml").read_text("utf-8") == drafted


@pytest.mark.parametrize(("language", "crown"), [("en", "crown"), ("zh", "拱顶")])
def test_every_line_that_a_draft_offers_can_be_used(site, language, crown):
    site.file("FILE002.dzt", 501)
    assert CliRunner().invoke(main, ["survey", str(site.folder), "--language", language]).exit_code == 0
    drafted = (site.folder / "survey.toml").read_text("utf-8")
    survey, mistakes = site.read(re.sub(r"^# (?=\[\[|(?!design)\w+ = )", "", drafted, flags=re.MULTILINE))
    assert (mistakes, survey.language, survey.entries[0].position) == ([], language, crown)
    assert (survey.tunnel.pours.step_m, survey.tunnel.radius_m, len(survey.cores)) == (12, 5.5, 1)


@pytest.mark.parametrize(
    ("name", "wheel_m", "expected"),
    [
        ("拱顶DK371+300-DK371+340", None, ("crown", "DK371+300", "DK371+340")),
        ("左边墙DK12+345_001", 40, ("left sidewall", "DK12+345", None)),
        ("crownDK12+345-001", None, ("crown", "DK12+345", None)),
        ("右边墙DK12+345_900M", 40, ("right sidewall", "DK12+345", None)),
        ("拱顶DK12+345-400MHz", 55, ("crown", "DK12+345", None)),
        ("拱顶DK12+345-400", None, ("crown", "DK12+345", None)),
        ("拱顶DK12+345-400", 55, ("crown", "DK12+345", "DK12+400")),
        ("拱顶DK12+980-020", 40, ("crown", "DK12+980", None)),
        ("左线拱顶ZK12+345-385", None, ("crown", "ZK12+345", "ZK12+385")),
        ("右拱腰371+300-371+340", None, ("right haunch", "371+300", "371+340")),
        ("FILE____001", 40, (None, None, None)),
    ],
)
def test_a_name_gives_only_the_chainage_that_is_in_it(name, wheel_m, expected):
    assert (position_in(name), *chainage_in(name, wheel_m)) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="other systems hold no undecoded names")
def test_a_name_in_gbk_is_drafted_as_text_and_found_again(site):
    site.file(os.fsdecode("拱顶DK1+000-010.dzt".encode("gbk")), 501)
    assert CliRunner().invoke(main, ["survey", str(site.folder)]).exit_code == 0
    (entry,) = site.read((site.folder / "survey.toml").read_text("utf-8"))[0].entries
    assert (entry.name, entry.position, entry.end_m) == ("拱顶DK1+000-010.dzt", "crown", 1010)
    assert entry.path.is_file()


def test_a_folder_is_listed_once_for_any_number_of_names_in_the_wrong_case(site, monkeypatch):
    for index in range(30):
        (site.folder / f"F{index}.X").touch()
    listed, iterdir = [], Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda path: listed.append(path) or iterdir(path))
    survey, _ = site.read("".join(f'[[files]]\nfile = "f{index}.x"\n' for index in range(30)))
    assert [entry.path for entry in survey.entries] == [site.folder / f"F{index}.X" for index in range(30)]
    assert len(listed) == (not (site.folder / "f0.x").exists())  # Windows needs no listing


def test_marks_can_be_given_by_trace_number(site):
    site.file("a.dzt", 801, dx_m=None, findings=[("KD", 300, 500, 0.3)])
    for keys in ('marks = ["K1+000", "K1+005", "K1+010"]', "mark_spacing_m = 5"):
        (defect,) = site.line(("a.dzt", "K1+000", "K1+010", keys, "mark_traces = [100, 400, 650]")).defects
        assert (defect.start, defect.end) == pytest.approx((1000 + 5 * 2 / 3, 1007))
    line = site.line(("a.dzt", "K1+000", "K1+010", keys, "mark_traces = [100, 400, 900]"))
    assert "its traces are 0 to 800" in line.gaps[0].error
