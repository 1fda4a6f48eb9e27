import pytest
from click.testing import CliRunner

from gpr.cli import main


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
