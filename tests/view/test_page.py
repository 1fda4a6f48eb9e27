"""The page in real browsers."""

import csv
import threading

import numpy as np
import pytest
from werkzeug.serving import make_server

import gpr
from gpr import processing as p
from gpr.analysis import Picks
from gpr.view.server import view_app
from gpr.view.workbench import Workbench

SETTLED = "document.body.ariaBusy === 'false' && viewer.isComplete"


@pytest.fixture
def tab(folder, open_tab):
    server = make_server("127.0.0.1", 0, None, threaded=True)
    server.app = view_app(Workbench.open(folder), server.port)
    threading.Thread(target=server.serve_forever, args=(0.02,)).start()
    tab = open_tab(f"http://127.0.0.1:{server.port}/?language=en", (1366, 768))
    tab.until(SETTLED)
    yield tab
    tab.until(SETTLED)
    server.shutdown()


def at(tab, place, time):
    corner = tab.js("viewer.canvas.getBoundingClientRect().toJSON()")
    x, y = tab.js("[viewer.x(args[0]), viewer.y(args[1])]", place, time)
    return corner["left"] + x, corner["top"] + y


def test_an_analyst_tunes_picks_and_saves(tab, folder):
    assert tab.texts("#line option") == ["a &amp;.h5", "cut.DZT", "拱顶.h5"]
    tab.click("#steps li:nth-child(3) .name")
    tab.click("[name=high_mhz]")
    tab.type("900")
    tab.click("#steps li:nth-child(3) [title='Run earlier']")
    tab.until(SETTLED)

    tab.click("#tools [value=track]")
    tab.click(at(tab, 2, 8.5))
    tab.until("document.querySelector('#picks .value')")
    tab.click("#picks .value")
    tab.type("9")
    tab.press("ENTER")
    tab.shows("#picks .measure", "0.41")
    tab.click("#tools [value=erase]")
    tab.drag(at(tab, 0.5, 5), at(tab, 1, 5))
    tab.drag(at(tab, 2.5, 5), at(tab, 3, 5))
    tab.click("#undo")
    raw = gpr.open_line(folder / "a &amp;.h5")
    tab.run("await picks.edits")
    picked = np.isfinite(Picks.of(raw).times_ns(p.process(raw), "Layer 1"))
    assert picked[[10, 38, 100, 138, 195, 210]].tolist() == [True, False, True, True, True, False]

    for button, name in (("recipe", "recipe.toml"), ("table", "picks.csv"), ("figure", "figure-1.png")):
        tab.click(f"#save-{button}")
        tab.shows("#notices .done", name)
    out = folder.with_name("lines-processed")
    recipe = p.read_recipe(out / "recipe.toml")
    assert (recipe[1].step, recipe[1].arguments["high_mhz"]) == ("bandpass", 900)
    with (out / "a &amp;.picks.csv").open() as file:
        assert float(next(csv.DictReader(file))["depth_m"]) == pytest.approx(
            np.sqrt(0.4264**2 - 0.08**2), abs=0.003
        )

    tab.run("document.getElementById('format').value = 'h5'")
    tab.click("#apply")
    tab.shows("#notices", "2 of 3 lines")
    assert gpr.read(out / "拱顶.h5").history[1].arguments["high_mhz"] == 900

    tab.click("#next")
    tab.shows("#notices .error", "cut.DZT")
    tab.click("#next")
    tab.click("#modes [value=beside]")
    tab.until("viewer.scene.runs[0].file === '拱顶.h5'")
    assert tab.texts("#picks .row") == []
