"""A survey, its rules and its output folder, as commit 5e08ea6 wrote and read them."""

import csv
import zipfile
from pathlib import Path

import pytest

from gpr.options import ReadOptions
from gpr.pipeline import rewrite_report
from gpr.survey.inference.store import Store
from gpr.survey.survey_file import read_survey

RELEASED = Path(__file__).parents[1] / "released" / "survey"

pytestmark = pytest.mark.filterwarnings("ignore::gpr.InputWarning")


@pytest.fixture
def out(tmp_path):
    with zipfile.ZipFile(RELEASED / "out.zip") as packed:
        packed.extractall(tmp_path)
    return tmp_path


def columns(path, *names):
    with path.open(encoding="utf-8-sig") as file:
        return [tuple(row[name] for name in names) for row in csv.DictReader(file)]


def test_the_survey_and_its_rules_read_as_they_did(out):
    mistakes, stored = [], Store(out).load().survey
    survey = read_survey(RELEASED / "survey.toml", ReadOptions(), None, ("KD",), mistakes)
    assert mistakes == []
    assert survey.rules.length_m == stored.rules.length_m
    assert (survey.rules.length_m["KD"], survey.rules.section_m) == ((0.5, 1, 5), 10)
    assert survey.design.values == stored.design.values
    for name in ("alignment", "cores", "extent_m", "positions", "cover", "language"):
        assert getattr(survey, name) == getattr(stored, name)
    for name in ("name", "reading", "position", "start_m", "end_m", "is_reversed", "marks_m"):
        assert [getattr(e, name) for e in survey.entries] == [getattr(e, name) for e in stored.entries]


def test_the_output_folder_gives_its_measurements_again_without_the_raw_files(out):
    kept = {
        "defects.csv": (
            "file",
            "class",
            "score",
            "start_m",
            "end_m",
            "top_m",
            "top_ns",
            "number",
            "length_m",
        ),
        "steel.csv": ("file", "kind", "at_m", "depth_m"),
    }
    before = {name: columns(out / name, *own) for name, own in kept.items()}
    thickness = [row for row in columns(out / "thickness.csv", "at_m", "thickness_m") if row[1]]
    for _ in range(2):  # the second time from the record as it is now written
        report = rewrite_report(out)
        assert {name: columns(out / name, *own) for name, own in kept.items()} == before
    assert (len(before["defects.csv"]), list(report.errors)) == (2, ["missing.dzt"])
    now = set(columns(out / "thickness.csv", "at_m", "thickness_m"))
    over_cavities = ((12_393.9, 12_395.5), (12_409.2, 12_410))
    sound = [row for row in thickness if not any(low <= float(row[0]) <= high for low, high in over_cavities)]
    assert len(sound) > 30
    assert set(sound) <= now
