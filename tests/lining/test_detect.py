import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import gpr
from gpr.cli import main
from gpr.cli.demo import SURVEY
from gpr.errors import InputError
from gpr.io import write
from gpr.processing import process
from gpr.radargram import Radargram
from gpr.report.measured import find_defects
from gpr.simulate.canvas import AIR, Canvas, Material
from gpr.simulate.solver import Sweep, solve

SAMPLE = sorted(SURVEY.glob("*.DZT"))[0]


def detect(out, *arguments):
    result = CliRunner().invoke(
        main, ["detect", *map(str, arguments), "-o", str(out)], catch_exceptions=False
    )
    return result, table(out), (out / "report.html").read_text("utf-8")


def table(out):
    with (out / "defects.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_demo_finds_the_defects_of_its_survey_and_needs_no_torch(tmp_path):
    program = "import sys; sys.modules['torch'] = None; from gpr.cli import main; main(['demo'])"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    rows = table(tmp_path / "gpr-demo")
    assert list(rows[0])[:10] == [
        "file",
        "class",
        "score",
        "x0",
        "y0",
        "x1",
        "y1",
        "start_m",
        "end_m",
        "top_m",
    ]
    found = [
        any(
            row["file"] == path.name
            and float(row["start_m"]) < (d["start_m"] + d["end_m"]) / 2 < float(row["end_m"])
            and abs(float(row["top_m"]) - d["top_m"]) < 0.15
            for row in rows
        )
        for path in SURVEY.glob("*.DZT")
        for d in json.loads(path.with_suffix(".truth.json").read_text())["defects"]
    ]
    assert np.mean(found) >= 0.7
    assert len(rows) <= 1.2 * len(found)
    assert (tmp_path / "gpr-demo/report.html").read_text("utf-8").count('<tr id="finding-') == len(rows)


@pytest.fixture(scope="module")
def built_line():
    """A 45 cm lining with a 12 m air gap behind it and a pocket of water in it, built by hand."""
    canvas = Canvas(0.0133, 0, 32, 1.2)
    back_m = 0.45 + 0.02 * np.sin(canvas.x_m)
    canvas.paint(canvas.cover(0, np.inf), Material(9, 0.005))
    canvas.paint(canvas.cover(0, back_m), Material(7, 0.01))
    gap = canvas.columns(5, 17)
    canvas.paint(canvas.cover(back_m[gap], back_m[gap] + 0.06), AIR, gap)
    canvas.paint(canvas.cover(0.3, 0.42), Material(81, 0.05), canvas.columns(24, 25.5))
    field = solve(canvas.grid, Sweep(400, 36, 4, -6 + 75, 750, 3, 12, 60))[
        ::6
    ]  # the first midpoint is at 1 m
    noise = np.random.default_rng(0).normal(0, 0.003 * field.max(), field.shape)
    return Radargram(
        field + noise, dt_ns=6 * canvas.grid.step_ns, dx_m=0.0399, antenna_mhz=400, permittivity=7
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_gap_longer_than_a_tile_is_one_finding_and_water_is_told_from_air(built_line, sign):
    gap, water = find_defects(built_line.replace(data=sign * built_line.data)).findings
    assert (gap.label, water.label) == ("TK", "CS")
    assert (gap.start_m, gap.end_m, water.start_m, water.end_m) == pytest.approx((4, 16, 23, 24.5), abs=0.4)
    assert (gap.top_m, water.top_m) == pytest.approx((0.43, 0.3), abs=0.05)
    assert gap.x0 * built_line.dx_m == pytest.approx(gap.start_m, abs=0.04)
    strongest = 40 + np.abs(built_line.data[40:, 250]).argmax()
    assert gap.y0 < strongest < gap.y1


def test_no_distance_or_depth_is_invented(built_line, tmp_path):
    write(built_line.replace(dx_m=None, permittivity=1), tmp_path / "timed.dzt")
    _, rows, page = detect(tmp_path / "out", tmp_path / "timed.dzt")
    assert rows
    assert {row[key] for row in rows for key in ("start_m", "end_m", "top_m")} == {""}
    assert "not plausible for concrete" in page
    assert "Depth (m)" not in page

    _, rows, page = detect(tmp_path / "out", tmp_path / "timed.dzt", "--dx-m", 0.0399, "--permittivity", 4)
    assert float(rows[0]["top_m"]) == pytest.approx(0.43 * (7 / 4) ** 0.5, abs=0.07)


def test_an_estimated_frequency_is_announced(built_line, tmp_path):
    write(built_line.replace(antenna_mhz=None), tmp_path / "line.dzt")
    result, rows, page = detect(tmp_path / "out", tmp_path / "line.dzt")
    assert "estimated from the spectrum" in result.stderr
    assert "estimated from the spectrum" in page
    assert len(rows) == 2


def test_a_bad_file_is_named_and_the_others_are_still_done(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "拱顶 1.dzt")
    (tmp_path / "empty.DZT").touch()
    result, rows, page = detect(tmp_path / "out", tmp_path)
    assert result.exit_code == 1
    assert result.stderr.count("\n") == 1
    assert "empty.DZT" in result.stderr
    assert {row["file"] for row in rows} == {"拱顶 1.dzt"}
    assert "Not assessed: " in page

    result, after, _ = detect(tmp_path / "out", tmp_path / "mistyped.DZT")
    assert (result.exit_code, after) == (1, rows)


def test_file_names_stay_text(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "=1+1&amp;.DZT")
    _, rows, page = detect(tmp_path / "out", tmp_path)
    assert rows[0]["file"] == "./=1+1&amp;.DZT"
    assert "=1+1&amp;amp;.DZT" in page


def test_an_antenna_that_the_model_never_met_is_announced():
    with pytest.warns(gpr.InputWarning, match="170 to 2000 MHz, not 100"):
        find_defects(gpr.read(SAMPLE, antenna_mhz=100))


def test_a_processed_line_is_refused():
    with pytest.raises(InputError, match="raw file"):
        find_defects(process(gpr.read(SAMPLE), ["background", "agc"]))


@pytest.mark.parametrize("n_traces", [1, 2, 30])
def test_a_very_short_line_gets_a_report(built_line, tmp_path, n_traces):
    write(built_line.replace(data=built_line.data[:, :n_traces]), tmp_path / "short.dzt")
    result, rows, page = detect(tmp_path / "out", tmp_path / "short.dzt")
    assert (result.exit_code, rows, page.count("<image")) == (0, [], 1)


@pytest.mark.parametrize("model", ["tunel", str(SAMPLE)])
def test_a_wrong_model_is_wrong_usage(tmp_path, model):
    result = CliRunner().invoke(main, ["detect", str(SAMPLE), "-o", str(tmp_path), "--model", model])
    assert result.exit_code == 2
    assert "--model" in result.stderr


def test_every_real_profile_goes_through(data_dir, tmp_path):
    folders = [data_dir / "radar" / name for name in ("gssi_dzt", "mala", "sns_dt1")]
    result, _, page = detect(tmp_path, *folders)
    assert result.exit_code == 0, result.stderr
    assert page.count("<h2") == 15
