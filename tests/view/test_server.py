import numpy as np
import pytest
from click.testing import CliRunner

import gpr
from gpr import processing as p
from gpr.analysis import make_cube, write_slices
from gpr.cli import main
from gpr.radargram import ControlPoint
from gpr.view import scene as view_scene
from gpr.view.controls import step_controls
from gpr.view.server import view_app
from gpr.view.workbench import Workbench

STEPS = {"step": ["time_zero", "background:method=local"]}


def client_of(path):
    return view_app(Workbench.open(path), 80).test_client()


def test_controls_come_from_the_signatures():
    controls = step_controls()
    assert set(controls) == set(p.STEPS)
    assert controls["bandpass"]["arguments"][2] == {
        "name": "order",
        "default": 3,
        "kind": "int",
        "low": 1,
        "high": 100_000,
    }
    assert controls["migrate"]["arguments"][0]["choices"] == ("stolt", "kirchhoff")


def test_a_tile_is_the_processed_line(folder):
    levels = np.frombuffer(client_of(folder).get("/tiles/1/0", query_string=STEPS).data, "<i2")
    expected = p.process(gpr.read(folder / "拱顶.h5"), STEPS["step"]).data
    assert np.corrcoef(levels, expected.ravel())[0, 1] > 0.9999


def test_a_faulty_step_shows_the_line_as_far_as_it_came(folder):
    answer = client_of(folder).get("/api/scene", query_string={"step": ["dewow", "migrate", "agc"]}).json
    assert (answer["chosen"], answer["canPick"]) == ([{"window_ns": 5}], False)
    assert "time zero is not set" in answer["error"]


@pytest.mark.parametrize(
    "step",
    ["reverse", "crop:from_m=100", "stack", "resample:dx_m=0.03", "topography", "background:method=local"],
)
def test_an_overview_puts_each_trace_where_the_steps_do(scene, step):
    count = 30_000
    points = (ControlPoint(0, 0, 0, 0.0), ControlPoint(count - 1, 600, 0, 0.3))
    data = (scene.pulse(4) + 0.5 * scene.pulse(10 + 15 * np.arange(count) / count)).astype(np.float32)[::2]
    raw = scene.line(data, dt_ns=0.25, start_ns=0.0, permittivity=7.0, control_points=points)
    line = p.process(p.lazy(raw), step)
    overview, exact = view_scene.tile(line, 64, 0), line.traces(64 * 150 + 32, 64 * 150 + 33)
    assert np.abs(overview[:, 150] - exact[:, 0]).max() < 0.05


def test_other_sites_are_refused(folder):
    client = client_of(folder)
    assert client.get("/", headers={"Host": "example.test"}).status_code == 403
    assert client.post("/api/recipe", json={}, headers={"Origin": "http://example.test"}).status_code == 403
    assert client.post("/api/recipe", data="{}").status_code == 415


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/api/picks", {"action": "track", "name": "a", "points": [[99, 8]]}, "off the line"),
        ("/api/picks", {"action": "add", "name": " "}, "a name must"),
        ("/api/picks", {"action": "remove", "target": 3}, "reload"),
        ("/api/apply", {"to": "exe"}, "to: "),
        ("/api/figure", {"palette": "none", "places": [0, 1], "times": [0, 1]}, "colour maps"),
    ],
)
def test_a_bad_request_gets_its_reason_and_writes_nothing(folder, path, body, cause):
    before = set(folder.parent.rglob("*"))
    answer = client_of(folder).post(path, json=body, query_string=STEPS)
    assert (answer.status_code, cause in answer.json["error"]) == (400, True)
    assert set(folder.parent.rglob("*")) == before


def test_a_click_on_a_slice_finds_its_line_and_trace(scene, tmp_path):
    for row in range(3):
        gpr.write(scene.line(scene.busy(101)), tmp_path / f"grid/{row}.h5")
    write_slices(make_cube(tmp_path / "grid", line_spacing_m=0.5, zigzag=True), tmp_path / "out")
    client = client_of(tmp_path / "out")
    assert client.get("/api/nearest?x=0.5&y=0.6").json == {"line": 1, "trace": pytest.approx(75)}
    assert client.get("/api/scene?line=1&step=reverse&readTrace=75").json["trace"] == 25
    assert client.get("/slices/3").mimetype == "image/png"


def test_a_file_that_cannot_be_read_stops_the_command(folder):
    result = CliRunner().invoke(main, ["view", str(folder / "cut.DZT"), "--no-browser"])
    assert (result.exit_code, "cut off" in result.output) == (2, True)
