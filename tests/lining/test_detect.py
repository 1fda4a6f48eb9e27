import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import gpr
from gpr.cli import main
from gpr.cli.demo import SURVEY
from gpr.errors import InputError
from gpr.io import write
from gpr.lining.assessment import assess
from gpr.lining.model import load_model
from gpr.processing import process
from gpr.radargram import Radargram
from gpr.review import Review
from gpr.simulate.canvas import AIR, Canvas, Material
from gpr.simulate.solver import Sweep, solve
from gpr.survey.inference import files

SAMPLE = SURVEY.with_name("crown-1.DZT")


def detect(out, *arguments):
    result = CliRunner().invoke(
        main, ["detect", *map(str, arguments), "-o", str(out)], catch_exceptions=False
    )
    return result, table(out), (out / "report.html").read_text("utf-8")


def table(out, name="defects"):
    with (out / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_demo_finds_the_defects_of_its_survey_and_needs_no_torch(tmp_path):
    program = "import sys; sys.modules['torch'] = None; from gpr.cli import main; main(['demo'])"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    out, truth = tmp_path / "gpr-demo", json.loads(SURVEY.with_name("truth.json").read_text())
    rows = table(out)
    assert ",".join(rows[0]).startswith("file,class,score,x0,y0,x1,y1,start_m,end_m,top_m,")
    found = [
        any(
            row["line"] == position
            and float(row["start_m"]) == pytest.approx(d["start_m"], abs=0.5)
            and float(row["end_m"]) == pytest.approx(d["end_m"], abs=0.5)
            and abs(float(row["top_m"]) - d["top_m"]) < 0.15
            for row in rows
        )
        for position, line in truth.items()
        for d in line["defects"]
    ]
    assert np.mean(found) >= 0.7
    assert len(rows) <= 1.2 * len(found)
    assert (out / "report.html").read_text("utf-8").count('<tr id="finding-') == len(rows)

    points, steel = table(out, "thickness"), table(out, "steel")
    assert ",".join(points[0]).startswith("file,at_m,thickness_m,")
    assert ",".join(steel[0]).startswith("file,kind,at_m,depth_m,")
    errors = [
        float(row["thickness_m"]) / truth[row["line"]]["thickness_by_metre_m"][int(at_m) - 12_380] - 1
        for row in points
        if row["thickness_m"] and (at_m := float(row["at_m"])).is_integer()
    ]
    assert len(errors) > 140
    assert np.median(np.abs(errors)) < 0.05
    # The marked line has 48 bars, every 25 cm from 10 cm past the start.
    bars_m = [float(r["at_m"]) for r in steel if (r["file"], r["kind"]) == ("right-haunch.DZT", "rebar")]
    assert len(bars_m) == pytest.approx(48, abs=4)
    # One line has its bars too far apart. Arches are as designed, though a defect and a lift-off hide some.
    sections = [(line.track.position, s) for line in Review(out).lines for s in line.sections]
    assert [position for position, s in sections if s.rebar.verdict != "as_designed"] == ["left haunch"]
    assert {s.arches.verdict for _, s in sections} == {"as_designed"}
    blind = [(r["line"], r["reason"]) for r in table(out, "coverage") if "defects" in r["not_assessed"]]
    assert blind == [("left sidewall", "lift_off"), ("right sidewall", "not_surveyed")]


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
    found = assess(built_line.replace(data=sign * built_line.data))
    gap, water = found.findings
    assert (gap.label, water.label) == ("TK", "CS")
    ends_m = np.multiply((gap.x0, gap.x1, water.x0, water.x1), built_line.dx_m)
    assert ends_m == pytest.approx((4, 16, 23, 24.5), abs=0.4)
    assert found.timing.depth_m([gap.top, water.top], 7) == pytest.approx((0.43, 0.3), abs=0.05)
    strongest = 40 + np.abs(built_line.data[40:, 250]).argmax()
    assert gap.y0 < strongest < gap.y1


@pytest.mark.parametrize("piece_traces", [files.CHUNK_TRACES, 300])
def test_a_20_m_gap_keeps_its_length_however_the_file_is_cut(built_line, tmp_path, monkeypatch, piece_traces):
    monkeypatch.setattr(files, "CHUNK_TRACES", piece_traces)
    # The antenna goes back and forth over 4 m of the gap.
    traces = np.r_[0:350, 350:250:-1, 250:750]
    write(built_line.replace(data=built_line.data[:, traces]), tmp_path / "long.dzt")
    _, rows, _ = detect(tmp_path / "out", tmp_path / "long.dzt")
    (gap,) = (row for row in rows if float(row["start_m"]) < 30)  # the water is at 31 m
    assert (float(gap["length_m"]), gap["grade"]) == (pytest.approx(20, abs=0.6), "IV")
    at_m = [float(row["at_m"]) for row in table(tmp_path / "out", "thickness")]
    assert np.allclose(np.diff(at_m), 0.25)


def test_a_record_that_is_dead_clipped_or_cut_short_is_not_assessed(built_line, tmp_path):
    data = built_line.data.copy()
    data[:, 450:500] = 0
    limit = np.abs(data).max()
    data[:, 650:700] = (300 * data[:, 650:700]).clip(-limit, limit)
    write(built_line.replace(data=data), tmp_path / "spoilt.dzt")
    write(built_line.replace(data=data[:62, 420:445]), tmp_path / "short.dzt")
    detect(tmp_path / "out", tmp_path)
    blind = [row for row in table(tmp_path / "out", "coverage") if "defects" in row["not_assessed"]]
    assert [row["reason"] for row in blind] == ["short_window", "dead", "clipped"]
    assert [float(row["start_m"]) for row in blind] == pytest.approx([0, 18, 26], abs=0.4)


def test_an_image_gets_pixels_and_never_a_depth(built_line, tmp_path):
    write(process(built_line), tmp_path / "scan.png", axes=False)
    result, rows, page = detect(tmp_path / "out", tmp_path, "--permittivity", 7, "--threshold", 0.02)
    assert result.exit_code == 0
    assert {row[key] for row in rows for key in ("start_m", "end_m", "top_m", "top_ns")} == {""}
    assert {row["thickness_m"] + row["at_m"] for row in table(tmp_path / "out", "thickness")} == {""}
    assert "an image, with no time axis" in page


def test_no_distance_or_depth_is_invented(built_line, tmp_path):
    write(built_line.replace(dx_m=None, permittivity=1), tmp_path / "timed.dzt")
    _, rows, page = detect(tmp_path / "out", tmp_path / "timed.dzt")
    assert rows
    assert {row[key] for row in rows for key in ("start_m", "end_m", "top_m")} == {""}
    assert "not plausible for concrete" in page
    assert '"depth":null' in page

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
        assess(gpr.read(SAMPLE, antenna_mhz=100))


def test_a_processed_line_is_refused():
    with pytest.raises(InputError, match="raw file"):
        assess(process(gpr.read(SAMPLE), ["background", "agc"]))


@pytest.mark.parametrize("n_traces", [1, 2, 30])
def test_a_very_short_line_gets_a_report(built_line, tmp_path, n_traces):
    write(built_line.replace(data=built_line.data[:, :n_traces]), tmp_path / "short.dzt")
    result, rows, page = detect(tmp_path / "out", tmp_path / "short.dzt")
    assert (result.exit_code, rows, page.count('id="scene-')) == (0, [], 1)


@pytest.mark.parametrize("model", ["tunel", str(SAMPLE)])
def test_a_wrong_model_is_wrong_usage(tmp_path, model):
    result = CliRunner().invoke(main, ["detect", str(SAMPLE), "-o", str(tmp_path), "--model", model])
    assert result.exit_code == 2
    assert "--model" in result.stderr


def test_every_real_profile_goes_through(data_dir, tmp_path):
    folders = [data_dir / "radar" / name for name in ("gssi_dzt", "mala", "sns_dt1")]
    result, _, page = detect(tmp_path, *folders)
    assert result.exit_code == 0, result.stderr
    assert page.count('id="scene-') == 15


def test_an_images_scores_are_calibrated_before_the_threshold_and_a_raw_lines_are_not(built_line):
    model = load_model()
    plain, rooted = (replace(model, scale=replace(model.scale, image_score_power=p)) for p in (1, 0.5))
    echoes = process(built_line).data
    image = Radargram(np.clip(127 * echoes / np.quantile(np.abs(echoes), 0.995), -127, 127), is_image=True)
    raw = [finding.score for finding in assess(image, plain, threshold=0.25).findings]
    calibrated = [finding.score for finding in assess(image, rooted, threshold=0.5).findings]
    assert raw and calibrated == pytest.approx(np.sqrt(raw))
    assert assess(built_line, plain).findings == assess(built_line, rooted).findings
