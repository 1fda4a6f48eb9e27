"""The page in a real browser, on a real `gpr review`."""

import subprocess
import sys

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


class Server:
    def __init__(self, out):
        self._out, self.port, self._process = out, 0, None

    def start(self):
        command = [sys.executable, "-c", "from gpr.cli import main; main()", "review", self._out]
        self._process = subprocess.Popen(
            [*command, "--port", str(self.port)], stdout=subprocess.PIPE, text=True
        )
        self.address = self._process.stdout.readline().split()[-1]
        self.port = int(self.address.strip("/").rpartition(":")[2])

    def kill(self):
        self._process.kill()
        self._process.communicate()


@pytest.fixture
def server(browser, site):
    (server := Server(site.out)).start()
    yield server
    server.kill()


@pytest.fixture
def visit(browser, server):
    context, problems = browser.new_context(viewport={"width": 1366, "height": 700}), []

    def opened(path=""):
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith((server.address, "data:")) or problems.append(r.url))
        page.goto(server.address + path)
        return page if path.startswith("report") else press(page)

    yield opened
    context.close()
    assert problems == []


def press(page, *keys):
    """Each key waits for the one before to be saved and drawn."""
    settled = """async () => {
        do await new Promise(requestAnimationFrame);
        while (!window.desk?.view || desk.link.queue.length || desk.link.isStale || desk.link.isWorking
            || desk.tools.box || !desk.viewer.isComplete);
    }"""
    page.evaluate(settled)
    for key in keys:
        page.keyboard.press(key)
        page.evaluate(settled)
    return page


def drag(page, *points):
    """Through places from DK12+000, and times."""
    at = "([m, ns]) => [desk.viewer.x(12000 + m), desk.viewer.y(ns) + stage.getBoundingClientRect().top]"
    for index, point in enumerate(points):
        page.mouse.move(*page.evaluate(at, point))
        if not index:
            page.mouse.down()
    page.mouse.up()
    press(page)


def test_the_demo_is_reviewed_by_keyboard_and_outlasts_a_kill(visit, server, site):
    note, page = "9 cm <img src=x onerror=window.hacked=1>", visit()
    # Space refuses to pass a finding with no verdict, then checks the line a view at a time.
    press(page, " ")
    expect(page.locator("#toast")).to_contain_text("needs a verdict")
    press(page, "1", " ", " ")
    expect(page.locator("#lines button").first).to_contain_text("100% checked")
    press(page, "u", "n")
    page.keyboard.type(note)
    press(page, "Enter", "d", "r")  # the left haunch is drilled; the crown's void is next, and false
    press(page, "Shift+ArrowRight", "z", "z")  # a change to the gap, taken back, and the rejection too
    assert [verdict for *_, verdict in site.seen("crown")] == ["unreviewed"] * 2
    press(page, "y", "Escape", "n", *"bad", "Enter")  # words with nothing to be a note on do nothing
    press(page, "Home", "b")
    drag(page, (390, 12), (392, 18))
    press(page, "4")
    drag(page, (392, 15), (393, 15))
    press(page, "t")
    drag(page, (394, 9), (395, 10), (397, 10))

    server.kill()
    expect(page.locator("#saved")).to_have_text("Not connected")
    server.start()
    expect(page.locator("#saved")).to_contain_text("the draft report is up to date")
    page.reload()
    rows = press(page).locator("#findings tr")
    expect(rows).to_contain_text(["Rejected", "CS Water-filled", "Not reviewed"])
    press(page, "PageUp")
    expect(rows).to_contain_text([f"Confirmed by drilling{note}"])

    confirmed = [row for row in site.rows() if row["review"] != "unreviewed"]
    assert [(row["class"], row["review"]) for row in confirmed] == [
        ("BM", "eye"),
        ("CS", "drilling"),
        ("CS", "eye"),
    ]
    drawn = [float(confirmed[2][key]) for key in ("start_m", "end_m", "top_ns")]
    assert drawn == pytest.approx([12_390, 12_393, 13.75], abs=0.12)
    (point,) = (r for r in site.rows("thickness.csv") if (r["line"], r["at_m"]) == ("crown", "12396.000"))
    assert float(point["time_ns"]) == pytest.approx(10, abs=0.12)
    report = visit("report/report.html")
    expect(report.locator("#defects")).to_contain_text(note)
    expect(report.locator("#finding-2")).to_contain_text("Confirmed by drilling")
    assert page.evaluate("window.hacked") is report.evaluate("window.hacked") is None

    page.click("[data-action=issue]")
    expect(page.locator("#issue-now")).to_be_disabled()
    page.check("#issue-unreviewed input")
    page.click("#issue-now")
    expect(page.locator("#revisions li")).to_have_count(1)
    assert site.rows(folder=site.out / "issued/revision-1") == site.rows()
    # The button that had the focus is gone, and still no key reaches the page under the dialog.
    step = site.review.folder.now().snapshot.step
    press(page, "u", "r", "Escape")
    expect(page.locator("#issuing")).to_be_hidden()
    assert site.review.folder.now().snapshot.step == step


def test_two_tabs_see_each_others_edits_and_lose_none(visit, site):
    first, second = visit(), visit("?language=zh")
    press(second, "n")
    second.keyboard.type("second")
    press(first, "n")
    first.keyboard.type("first")
    press(first, "Enter", "a")
    expect(second.locator("#findings tr")).to_contain_text(["判读确认first"])
    press(second, "Enter")
    expect(second.locator("#toast")).to_contain_text("未保存")
    expect(second.locator("#note")).to_have_value("first\nsecond")
    press(second, "Enter")
    (finding,) = site.review.findings(0)
    assert (finding.verdict, finding.note) == ("eye", "first\nsecond")


def test_gain_and_the_trace_work_without_the_raw_files(visit, site):
    deepest = """() => Math.max(
        ...desk.viewer.mosaic.shownTrace(desk.viewer.scene.runs[0], 200).slice(-20).map(Math.abs))"""
    (site.raw / "left-sidewall.DZT").unlink()
    page = visit()
    expect(page.locator("#notices")).to_contain_text("is missing")
    before = page.evaluate(deepest)
    press(page, *"." * 10)  # 20 dB at the bottom
    assert 6 < page.evaluate(deepest) / before <= 10
    press(page, "/")
    page.keyboard.type("dk12+400,5")
    press(page, "Enter")
    assert page.evaluate("(desk.viewer.from + desk.viewer.to) / 2") == pytest.approx(12_400.5)
