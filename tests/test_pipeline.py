import csv

import numpy as np
import pytest
from PIL import Image

import gpr
from gpr.cli.demo import SURVEY

LINE = SURVEY.with_name("crown-1.DZT")

pytestmark = pytest.mark.filterwarnings("ignore::gpr.InputWarning")


def test_the_result_holds_the_defects_of_the_table_and_nothing_is_printed(tmp_path, capsys):
    with pytest.warns(gpr.InputWarning, match="marks missed"):
        report = gpr.detect(SURVEY, tmp_path, language="zh")
    with report.tables["defects"].open(encoding="utf-8") as file:
        rows = [(int(row["number"]), row["class"]) for row in csv.DictReader(file)]
    assert [(defect.number, defect.label) for defect in report.defects] == rows != []
    assert "检测报告" in report.page.read_text("utf-8")
    assert report.errors == {}
    assert capsys.readouterr().out == ""


def test_a_failed_file_is_listed_and_alone_leaves_the_earlier_report(tmp_path):
    missing = str(tmp_path / "missing.DZT")
    report = gpr.detect([LINE, missing], tmp_path / "out", permittivity=9)
    assert list(report.errors) == [missing]
    assert [file.permittivity.value for line in report.lines for file in line.owned] == [9]
    page = report.page.read_bytes()
    assert gpr.detect(missing, tmp_path / "out").page is None
    assert report.page.read_bytes() == page


def test_images_of_parts_come_back_with_their_verdicts(tmp_path):
    Image.fromarray(np.zeros((64, 64), np.uint8)).save(tmp_path / "dark.png")
    report = gpr.detect(tmp_path, tmp_path / "out", model="magnet")
    assert {name: part.verdict for name, part in report.parts.items()} == {"dark.png": "not judged"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 2}, "from 0.02 to 1"),
        ({"permittivity": 1}, "concrete"),
        ({"jobs": 0}, "at least 1"),
        ({"language": "fr"}, "en, zh"),
        ({"permitivity": 7}, "did you mean permittivity"),
        ({"model": "tunel"}, "neither a file nor a packaged model"),
        ({"rules": "missing.toml"}, "missing.toml"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(gpr.InputError, match=message):
        gpr.detect(LINE, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
