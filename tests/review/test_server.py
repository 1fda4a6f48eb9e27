"""The application through Flask's test client, with no socket."""

import json
import mimetypes
import re
import secrets
import tomllib
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import gpr.review
from gpr.lining.doubt import Doubt
from gpr.review.folder import OutputFolder
from gpr.review.report_refresher import ReportRefresher
from gpr.review.server import review_app

HOST = "127.0.0.1:8765"


def client_of(site):
    folder = OutputFolder(site.out)
    app = review_app(folder, ReportRefresher(folder), 8765)
    app.config["SERVER_NAME"] = HOST
    return app.test_client()


@pytest.fixture
def client(site):
    return client_of(site)


def command(client, **values):
    view = client.get("/api/view?line=2").json
    names = {"tab": "ab" * 8, "request": secrets.token_hex(8), "key": view["findings"][0]["key"]}
    return {"action": "reject", "stamp": view["stamp"], "seen": view["step"], "line": 2, **names} | values


def test_other_hosts_and_origins_are_refused(client, site):
    edit = command(client)
    for headers in (
        {"Host": "rebound.example:8765"},
        {"Host": "127.0.0.1:9"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.post("/api/edit", json=edit, headers=headers).status_code == 403
        assert client.get("/report/defects.csv", headers=headers).status_code == 403
    assert client.post("/api/edit", data="{}", content_type="text/plain").status_code == 415
    assert site.seen("crown")[0][3] == "unreviewed"
    assert client.post("/api/edit", json=edit, headers={"Origin": f"http://{HOST}"}).status_code == 200
    assert b"crown-1.DZT,KD" not in client.get("/report/defects.csv").data
    assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]


def test_it_serves_no_file_but_the_reports(client, site):
    (site.out / "issued/revision-1").mkdir(parents=True)
    (site.out / "issued/revision-1/defects.csv").symlink_to(site.raw / "design.csv")
    for path in (
        "report/../raw/design.csv", "report/..%2fraw%2fdesign.csv", "report/.gpr/record.json",
        "report/review.sqlite", "report/issued/revision-1/defects.csv", "static/../server.py", "tiles/x/y/0",
        "viewer/..%2freport.js", "viewer/..%5creport.js",
    ):  # fmt: skip
        assert client.get(f"/{path}").status_code == 404, path


def test_bad_and_outdated_edits_get_a_message(client, site):
    for values, status in (
        ({"action": "issue"}, 400),
        ({"line": 99}, 400),
        ({"action": "draw", "text": "KD", "span": [1, float("inf")]}, 400),
        ({"action": "note", "text": "x" * (3 << 20)}, 413),
        ({"key": "gone"}, 409),
        ({"stamp": "of an earlier run"}, 409),
    ):
        response = client.post("/api/edit", json=command(client, **values))
        assert (response.status_code, bool(response.json["error"])) == (status, True)
    assert client.post("/api/revisions", json={"name": "unseen", "withUnreviewed": True}).status_code == 409
    assert site.review.folder.now().snapshot.step == 0


def test_raw_traces_agree_with_the_stored_tiles_and_are_withheld_once_the_file_changes(client, site):
    (run,) = client.get("/api/view?line=1").json["scene"]["runs"]
    stored = client.get(f"/tiles/{run['fingerprint']}/{run['pieces'][0][0]['pack']}/0").data
    grey = np.array(Image.open(BytesIO(stored)))
    levels = np.frombuffer(client.get(f"/raw/{run['fingerprint']}/tiles/0").data, "<i2").reshape(-1, 512)
    assert np.abs((128 + levels / 8).clip(0, 255) - grey[:, :512]).mean() < 8 < np.abs(levels / 8).mean()
    assert max(client.get(f"/raw/{run['fingerprint']}/traces/7").json["values"]) == 1  # the direct wave
    assert client.get(f"/raw/{run['fingerprint']}/tiles/2").status_code == 404
    with (site.raw / "left-haunch.DZT").open("ab") as file:
        file.write(b"\0")
    assert "has changed" in client.get(f"/raw/{run['fingerprint']}/tiles/0").json["error"]


def test_raw_files_are_found_in_a_folder_that_came_from_windows(site, client):
    record = json.loads((path := site.out / ".gpr/record.json").read_text("ascii"))
    record["out"] = r"D:\隧道\out"
    for run in record["runs"]:
        run["opened"]["job"]["path"] = rf"D:\隧道\raw\{run['entry']['name']}"
    path.write_text(json.dumps(record), "ascii")
    (run,) = client.get("/api/view?line=1").json["scene"]["runs"]
    assert client.get(f"/raw/{run['fingerprint']}/tiles/0").status_code == 200


def test_a_raw_file_that_moves_under_the_server_is_found_after_a_new_run(site, client):
    site.detect()
    (run,) = client.get("/api/view?line=1").json["scene"]["runs"]
    tile = client.get(address := f"/raw/{run['fingerprint']}/tiles/0").data
    site.raw = site.raw.rename(site.raw.with_name("moved"))
    assert "is missing" in client.get(address).json["error"]
    site.detect()
    client.get("/api/status")
    assert client.get(address).data == tile


def test_the_systems_own_file_types_do_not_count(site, request):
    for suffix in (".js", ".css", ".html"):
        mimetypes.add_type("text/plain", suffix)  # as a Windows registry may
    client = request.getfixturevalue("client")
    paths = "viewer/viewer.js", "static/workspace.js", "static/review.css", "report/report.html"
    kinds = [client.get(f"/{path}").mimetype for path in paths]
    assert kinds == ["text/javascript", "text/javascript", "text/css", "text/html"]


def test_every_phrase_that_the_page_names_exists():
    folder = Path(gpr.review.__file__).parent
    phrases = tomllib.loads((folder.parent / "phrases/review.toml").read_text("utf-8"))
    named = {
        key
        for path in folder.glob("static/*.js")
        for key in re.findall(r'"(page_\w+)"', path.read_text("utf-8"))
    }
    assert len(named) > 30 and named <= phrases.keys()


def test_the_reviewer_is_led_through_doubtful_stretches_and_past_blind_ones(site):
    site.find({}, (Doubt(100, 150, "masked"), Doubt(200, 225, "faint_echo")))
    view = client_of(site).get("/api/view?line=4").json  # the right sidewall, whose last 8 m have no file
    assert view["unchecked"] == [pytest.approx([12_380, 12_412], abs=0.05)]
    assert {
        (*(round(at - 12_380) for at in one["span"]), one["isDoubtful"])
        for one in view["scene"]["unassessed"]
    } == {(4, 6, True), (8, 9, True), (32, 40, False)}


def test_the_reviewer_sees_the_height_that_a_verdict_confirms(site):
    site.find({"crown-1.DZT": [("KD", 100, 150, 30, 60, 0.2, 0.15, 0.3)]})
    (void,) = client_of(site).get("/api/view?line=2").json["findings"]
    assert (void["height"], void["heightRange"]) == (0.2, [0.15, 0.3])
    assert void["topRange"][0] < void["top"] < void["topRange"][1]
