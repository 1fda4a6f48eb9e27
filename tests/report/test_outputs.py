import ast
import csv
import io
import os
import re
import shutil
import string
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import pytest
from click.testing import CliRunner
from openpyxl import load_workbook
from PIL import Image

import gpr
from gpr import phrases
from gpr.cli import main
from gpr.cli.demo import SURVEY
from gpr.models import CONFIGS
from gpr.plot.axes import ticks
from gpr.report.content import Content
from gpr.report.naming import Naming
from gpr.report.outputs import OUTPUT_NAMES
from gpr.report.table import AtLeast
from gpr.report.tables import Tables
from gpr.report.thumbnails import defect_thumbnail
from gpr.report.viewer_data import viewer_data
from gpr.review import Review
from gpr.survey.grading.thickness import ThinStretch
from gpr.survey.inference.store import Store


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_names_stay_text_in_the_workbook_and_the_tables(demo_out, hostile):
    book = load_workbook(demo_out / "report.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if cell.value == hostile} == {"s"}
    assert "<r>x</r>" in {str(cell.value).rstrip("\u200b") for cell in cells}
    assert len(book["Defects"]._images) == book["Defects"].max_row - 1 > 0
    assert book["Defects"].auto_filter.ref == book["Defects"].dimensions  # so pictures sort with their rows
    for name in ("thickness.csv", "steel.csv", "defects.csv", "coverage.csv"):
        with (demo_out / name).open(encoding="utf-8", newline="") as file:
            assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)


def test_the_report_is_made_again_from_its_folder_alone(demo_out, tmp_path, monkeypatch):
    out = shutil.copytree(demo_out, tmp_path / "moved")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert run("report", out).exit_code == 0
    assert [
        name for name in OUTPUT_NAMES if (out / name).read_bytes() != (demo_out / name).read_bytes()
    ] == []

    (tmp_path / "rules.toml").write_text('grades = ["轻", "中", "重", "极重"]', "utf-8")
    assert run("report", out, "--language", "zh", "--rules", tmp_path / "rules.toml").exit_code == 0
    page = (out / "report.html").read_text("utf-8")
    assert all(text in page for text in ('lang="zh-CN"', "拱顶", "漏打 1 个标记", "极重"))
    assert "缺陷" in load_workbook(out / "report.xlsx").sheetnames
    assert run("report", tmp_path).exit_code == 2


def test_an_edit_is_placed_graded_and_pictured_like_any_finding(demo_out, tmp_path):
    review = Review(shutil.copytree(demo_out, tmp_path / "out"))
    review.draw_in_file("left-haunch.DZT", "KD", 650, 40, 725, 70)
    (defect,) = (d for d in review.findings() if d.origin == "drawn")
    assert (defect.start, defect.end, defect.grade) == (pytest.approx(12_391), pytest.approx(12_394), 1)
    # The run was reversed, and its bars end at DK12+392: they must be on the left.
    shallow = np.array(Image.open(io.BytesIO(defect_thumbnail(defect, "red"))).convert("L"))[5:20].astype(
        float
    )
    assert shallow[:, :100].std(axis=1).mean() > 3 * shallow[:, -100:].std(axis=1).mean()


def test_tables_neither_flatter_nor_jump_about(demo_out, tmp_path):
    review = Review(shutil.copytree(demo_out, tmp_path / "out"))
    for finding in review.findings():
        review.reject(finding)
    review.draw("crown", "BM", "DK12+390", "DK12+392", 20, 25)
    review.draw("crown", "BM", "DK12+419", "DK12+420", 20, 25)  # to the end of the data
    results = review.results
    thin = ThinStretch(12_390, 12_392, least_m=0.359, least_range_m=(0.34, 0.378), design_m=0.4, grade=1)
    results = replace(results, lines=[replace(results.lines[0], thin=[thin]), *results.lines[1:]])
    tables = Tables(results, Naming.of(results))

    *_, count, length_m = next(row for row in tables.by_class().rows if row[0].text.startswith("BM"))
    assert (count, length_m, type(length_m)) == (2, pytest.approx(3), AtLeast)
    assert tables.thin().rows[0][-2] == 89  # 90 would be the better grade's
    assert tables.thin().rows[0][-3] == pytest.approx((35.9, 34, 37.8))
    assert "less than 1 m" in tables.thin().note
    starts = [row[1] for row in tables.coverage().rows if row[0] == "left sidewall"]
    assert len(starts) > 1 and starts == sorted(starts)


def test_the_summary_says_that_its_length_leaves_lines_out(tmp_path):
    files = [SURVEY.with_name(name) for name in ("crown-2.DZT", "right-haunch.DZT")]  # by wheel, by time
    assert run("detect", *files, "-o", tmp_path, "--jobs", 1).exit_code == 0
    assert "<b>18 m</b>on the 1 of 2 lines" in (tmp_path / "report.html").read_text("utf-8")


def test_the_plan_tells_left_from_right_on_lines_with_long_names(demo_out):
    results = Review(demo_out).results
    lines = [replace(line, track=replace(line.track, detail="400 MHz")) for line in results.lines]
    (sheet,) = Content(replace(results, lines=lines)).plan
    assert {("left sidewall", "(400 MHz)"), ("right sidewall", "(400 MHz)")} < {
        tuple(lane.rows) for lane in sheet.lanes
    }


def test_a_long_image_is_shown_a_part_at_a_time(tmp_path):
    grey = np.random.default_rng(0).normal(128, 3, (100, 5000))
    Image.fromarray(grey.astype(np.uint8)).save(tmp_path / "long.png")
    assert run("detect", tmp_path / "long.png", "-o", tmp_path / "out", "--jobs", 1).exit_code == 0
    results = Review(tmp_path / "out").results
    # Or one key of the review would call all of it checked.
    assert viewer_data(results.lines[0], Naming.of(results))["view"] == 1200


def test_a_survey_folder_may_be_its_own_output_but_no_input_is_overwritten(tmp_path):
    shutil.copy(SURVEY.with_name("crown-2.DZT"), tmp_path / "a.dzt")
    for _ in range(2):
        assert run("detect", tmp_path, "-o", tmp_path).exit_code == 0
    assert len(Store(tmp_path).load().files) == 1

    (tmp_path / "thickness.csv").write_text(design := "from,to,thickness\n0,50,40\n")
    (tmp_path / "s.toml").write_text('design = "thickness.csv"\n[[files]]\nfile = "a.dzt"\nstart = 0')
    result = run("detect", tmp_path / "s.toml", "-o", tmp_path)
    assert (result.exit_code, (tmp_path / "thickness.csv").read_text()) == (2, design)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_in_another_code_page_gets_a_report(tmp_path):
    gpr.write(gpr.read(SURVEY.with_name("crown-2.DZT")), tmp_path / os.fsdecode("拱顶.dzt".encode("gbk")))
    assert run("detect", tmp_path, "-o", tmp_path / "out").exit_code == 0
    assert run("report", tmp_path / "out").exit_code == 0


def test_every_phrase_has_both_languages_with_the_same_fields():
    def fields(text):
        return {field for _, field, _, _ in string.Formatter().parse(text) if field}

    rows = [row for path in phrases.FILES for row in tomllib.loads(path.read_text("utf-8")).items()]
    assert [key for key, (english, chinese) in rows if fields(english) != fields(chinese)] == []
    assert len(dict(rows)) == len(rows) > 0


def test_ticks_are_round():
    assert ticks(0.03, 0.61, 4) == [0.2, 0.4, 0.6]
    assert ticks(5, 5, 4) == []


def test_the_chinese_report_is_wholly_chinese(tmp_path):
    line = gpr.read(SURVEY.with_name("crown-2.DZT"))
    gpr.write(line.replace(antenna_mhz=None), tmp_path / "1.dzt")
    gpr.write(line.replace(antenna_mhz=100), tmp_path / "2.dzt")
    (tmp_path / "3.dzt").write_bytes((tmp_path / "1.dzt").read_bytes()[:-10])
    (tmp_path / "4.dzt").write_bytes(b"")
    (tmp_path / "5.dzt").write_bytes(bytes(range(256)) * 9)
    positions = ("left sidewall", "left haunch", "crown", "right haunch", "right sidewall", "invert")
    files = (
        f'[[files]]\nfile = "{i}.dzt"\nposition = "{name}"\nstart = 0\n'
        for i, name in enumerate(positions, 1)
    )
    (tmp_path / "s.toml").write_text(
        "[tunnel]\npour_length_m = 9\norigin = 0\nradius_m = 5\n" + "".join(files)
    )
    run("detect", tmp_path / "s.toml", "-o", out := tmp_path / "out", "--language", "zh", "--jobs", 1)
    assert run("report", out, "--to", "docx").exit_code == 0
    page = re.sub(
        r"<(style|script).*?</\1>|<[^>]*>", " ", (out / "report.html").read_text("utf-8"), flags=re.DOTALL
    )
    cells = [
        str(cell.value or "") for sheet in load_workbook(out / "report.xlsx") for row in sheet for cell in row
    ]
    document = " ".join(docx.Document(out / "report.docx").element.xpath("//w:t/text()"))
    for text in (page, " ".join(cells), document):
        assert set(re.findall(r"(?<![\w.])[A-Z]?[a-z]{4,}\b(?!\.\w)", text, re.ASCII)) <= {"toolkit"}
        assert all(told in text for told in ("文件为空", "文件不存在", "最后一道不完整", "验证"))
        assert phrases.Translator("zh")("untranslated") not in text


def test_every_message_that_has_a_chinese_form_is_still_worded_so():
    root = Path(gpr.__file__).parent
    paths = [*root.rglob("*.py"), *root.parent.glob("detection/runtime/*.py"), *CONFIGS.glob("tunnel/*.py")]
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    source = "".join(n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
    reasons = phrases.Translator().unfilled("reason_")
    ours = (text for key, text in reasons.items() if not key.startswith("reason_system_"))
    assert [piece for text in ours for piece in re.split(r"{\w+}", text) if piece.strip() not in source] == []
