"""The demo and its re-test, with the true defects drawn in place of the model's findings."""

import csv
import re
import shutil

import pytest
from click.testing import CliRunner

import gpr
from gpr.cli import main
from gpr.cli.demo import RETEST, SURVEY
from gpr.retest import compare
from gpr.review import Review

FIRST = [
    ("left haunch", "CS", 12_407.5, 12_409.5, 4.5, 10),
    ("crown", "KD", 12_394, 12_395.4, 2.5, 8),
    ("crown", "TK", 12_399.2, 12_405.6, 5, 9.5),
    ("right haunch", "KD", 12_412, 12_412.9, 3.5, 9.5),
]
#: In the re-test's chainage, which is 0.6 m high on the crown and 0.4 m low on the haunch.
SECOND = [
    ("crown-400.DZT", "TK", 12_403.4, 12_406.2, 5, 9.5),
    ("right haunch", "TK", 12_402.6, 12_404.6, 5.5, 9.5),
    ("right haunch", "KD", 12_411.6, 12_412.5, 3.5, 9.5),
]


def reviewed(survey, out, defects):
    gpr.detect(survey, out, jobs=1)
    review = Review(out)
    for finding in review.findings():
        review.reject(finding)
    for defect in defects:
        review.draw(*defect)
    return out


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return reviewed(SURVEY, tmp_path_factory.mktemp("before"), FIRST)


@pytest.fixture(scope="module")
def after(tmp_path_factory):
    return reviewed(RETEST, tmp_path_factory.mktemp("after"), SECOND)


def run(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)], catch_exceptions=False)


def test_each_defect_keeps_its_number_and_gets_its_status(before, after, tmp_path):
    assert run(before, after, "-o", tmp_path).exit_code == 0
    with (tmp_path / "changes.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [(row["number"], row["line"], row["class"], row["status"]) for row in rows] == [
        ("1", "left haunch", "CS", "not_retested"),
        ("2", "crown", "KD", "cured"),
        ("3", "crown", "TK", "reduced"),
        ("4", "right haunch", "KD", "remaining"),
        ("5", "right haunch", "TK", "new"),
    ]
    assert [float(row["shift_m"]) for row in rows[1:4]] == pytest.approx([0.6, 0.6, -0.4], abs=0.1)
    assert [float(rows[2][f"{run}_length_m"]) for run in ("before", "after")] == pytest.approx(
        [6.4, 2.8], abs=0.05
    )
    assert (tmp_path / "report.html").read_text("utf-8").count("<img") == 8


def test_a_missing_finding_cures_nothing_while_its_echo_is_there(before, after, tmp_path):
    review = Review(shutil.copytree(after, tmp_path / "after"))
    for finding in review.findings():
        review.reject(finding)
    changes = compare(before, tmp_path / "after", tmp_path / "out").changes
    assert [(change.status, change.basis) for change in changes[2:]] == [("remaining", "echo_left")] * 2


@pytest.mark.parametrize("spoilt", [slice(395, 410), slice(360, None)], ids=["dead traces", "cut short"])
def test_a_stretch_that_was_not_assessed_again_is_not_cured(before, tmp_path, spoilt):
    line = gpr.read(SURVEY.with_name("crown-1.DZT"))
    data = line.data.copy()
    data[:, 335:400] = data[:, 305:335].take(range(65), axis=1, mode="wrap")  # sound lining over the void
    data[:, slice(spoilt.start - 35, spoilt.stop and spoilt.stop - 35)] = 0
    gpr.write(line.replace(data=data), tmp_path / "a.DZT")
    (tmp_path / "s.toml").write_text(
        '[[files]]\nfile = "a.DZT"\nposition = "拱顶"\nstart = "DK12+380"', "utf-8"
    )
    reviewed(tmp_path / "s.toml", tmp_path / "after", [])
    void = compare(before, tmp_path / "after", tmp_path / "out").changes[1]
    assert (void.status, void.basis) == ("not_retested", "unassessed")


@pytest.mark.parametrize(
    ("position", "start"), [("crown", "DK13+000"), ("invert", "DK12+402"), ("crown", "ZK12+402")]
)
def test_surveys_that_do_not_overlap_are_refused(before, tmp_path, position, start):
    file = SURVEY.with_name("crown-2.DZT").as_posix()
    (tmp_path / "s.toml").write_text(
        f'[[files]]\nfile = "{file}"\nposition = "{position}"\nstart = "{start}"'
    )
    gpr.detect(tmp_path / "s.toml", tmp_path / "after", jobs=1)
    result = run(before, tmp_path / "after", "-o", tmp_path / "out")
    assert result.exit_code == 1 and "do not overlap" in result.output and start in result.output
    assert not (tmp_path / "out").exists()


def test_it_writes_over_no_report_and_takes_only_output_folders(before, after, tmp_path):
    page = (after / "report.html").read_bytes()
    assert "would overwrite" in run(before, after, "-o", after).output
    assert (after / "report.html").read_bytes() == page
    assert "given twice" in run(before, before, "-o", tmp_path).output
    assert "not an output folder" in run(before, SURVEY.parent, "-o", tmp_path).output


def test_the_chinese_page_is_chinese(before, after, tmp_path):
    page = compare(before, after, tmp_path, language="zh").page.read_text("utf-8")
    text = re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert set(re.findall("[a-z]{4,}", text)) <= set(
        re.findall("[a-z]{4,}", SURVEY.read_text() + RETEST.read_text())
    )
    assert "已消除" in text


def test_files_with_no_position_are_paired_by_name_wherever_they_lie(tmp_path):
    source = SURVEY.with_name("crown-2.DZT")
    for run_name in ("first", "second"):
        (tmp_path / run_name).mkdir()
        reviewed(shutil.copy(source, tmp_path / run_name), tmp_path / f"{run_name}-out", [])
    review = Review(tmp_path / "first-out")
    review.draw(review.lines[0], "TK", 0.5, 3.6, 5, 9.5)
    (change,) = compare(tmp_path / "first-out", tmp_path / "second-out", tmp_path / "out").changes
    assert change.status == "remaining"
