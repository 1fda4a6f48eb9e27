"""The page in real browsers."""

import logging
import subprocess
import sys
import threading

import numpy as np
import pytest
from PIL import Image
from werkzeug.serving import make_server

from gpr.errors import InputError
from gpr.review.folder import OutputFolder
from gpr.review.report_refresher import ReportRefresher
from gpr.review.server import review_app

SETTLED = """recalibrating.open || window.workspace?.view && !workspace.link.queue.length
    && !workspace.link.isStale && !workspace.link.isWorking && !workspace.tools.gesture?.finding
    && workspace.viewer.isComplete"""
CROWN, RIGHT_SIDEWALL = "#2,12380,12420", "#4,12392,12412"
#: For what is mostly the server's doing, one browser is enough.
IN_FIREFOX = pytest.mark.parametrize("open_tab", ["firefox"], indirect=True)


class Page:
    """Each action waits until it is saved and drawn. Points are metres from DK12+000, and ns."""

    def __init__(self, tab):
        self.tab = tab
        tab.until(SETTLED)

    def press(self, *keys):
        for key in keys:
            self.tab.press(key)
            self.tab.until(SETTLED)

    def click(self, target, count=1):
        self.tab.click(target if isinstance(target, str) else self._pixels(target), count)
        self.tab.until(SETTLED)

    def drag(self, *points):
        self.tab.drag(*map(self._pixels, points))
        self.tab.until(SETTLED)

    def _pixels(self, point):
        top = "stage.getBoundingClientRect().top"
        return self.tab.js(
            f"[workspace.viewer.x(12000 + args[0]), workspace.viewer.y(args[1]) + {top}]", *point
        )


@pytest.fixture
def serve():
    """Serves a folder, on the port of the one before. A thread is far cheaper than a command."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, None, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()

    def served(out):
        server.app = review_app(folder := OutputFolder(out), ReportRefresher(folder), server.port)
        return f"http://127.0.0.1:{server.port}/"

    yield served
    server.shutdown()


@pytest.fixture
def visit(site, serve, open_tab):
    address = serve(site.out)
    return lambda path="", **options: Page(open_tab(address + path, **options))


@pytest.fixture
def command(site):
    """Starts `gpr review`, and gives it with its address."""
    started = []

    def start(port=0):
        words = [sys.executable, "-m", "gpr", "review", site.out, "--port", str(port)]
        started.append(process := subprocess.Popen(words, stdout=subprocess.PIPE, text=True))
        return process, process.stdout.readline().split()[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@IN_FIREFOX
def test_the_demo_is_reviewed_by_keyboard_and_outlasts_a_kill(open_tab, command, site):
    process, address = command()
    note, page = "9 cm <img src=x onerror=window.hacked=1>", Page(tab := open_tab(address))
    # Space refuses to pass a finding with no verdict, then checks the line a view at a time.
    page.press(" ")
    tab.shows("#toast", "needs a verdict")
    page.press("1", " ", " ")
    tab.shows("#lines button", "100% checked")
    page.press("u", "n")
    tab.type(note)
    page.press("ENTER", "d", "r")  # the left haunch is drilled; the crown's void is next, and false
    page.press("SHIFT+RIGHT", "z", "z")  # a change to the gap, taken back, and the rejection too
    assert [verdict for *_, verdict in site.seen("crown")] == ["unreviewed"] * 2
    page.press("y", "ESCAPE", "n", *"bad", "ENTER")  # words with nothing to be a note on do nothing
    page.press("HOME", "b", "4")
    page.drag((390, 12), (392, 18))
    page.drag((392, 15), (393, 15))

    process.kill()
    tab.shows("#saved", "Not connected")
    command(address.strip("/").rpartition(":")[2])
    tab.shows("#saved", "the draft report is up to date")
    tab.open()
    tab.until(SETTLED)
    assert tab.texts("#findings td:nth-child(6)") == ["✕ Rejected", "✓ By eye", "To review"]
    page.press("PAGE_UP")
    assert tab.texts("#findings td")[-2:] == ["✓✓ Drilled", note]
    confirmed = [row for row in site.rows() if row["review"] != "unreviewed"]
    assert [(row["class"], row["review"]) for row in confirmed] == [
        ("BM", "eye"),
        ("CS", "drilling"),
        ("CS", "eye"),
    ]
    drawn = [float(confirmed[2][key]) for key in ("start_m", "end_m", "top_ns")]
    assert drawn == pytest.approx([12_390, 12_393, 13.75], abs=0.15)
    report = open_tab(f"{address}report/report.html")
    report.shows("#defects", note)
    assert tab.js("window.hacked") is report.js("window.hacked") is None


def test_a_drawn_box_waits_for_its_class_and_changes_no_other_finding(visit, site):
    site.review.draw("right sidewall", "BM", "DK12+400.9", "DK12+405", 6, 10)
    site.review.accept(site.review.findings(4)[0], drilled=True)
    page = visit(RIGHT_SIDEWALL)
    page.click("[data-action=draw]")
    page.drag((404.8, 6), (406.3, 10))
    assert len(site.seen(4)) == 1 and page.tab.texts("#saved") == ["Not saved yet"]
    page.click("#choices :nth-child(3)")
    loose, void = site.review.lines[4].defects
    assert (loose.label, loose.length_m, loose.verdict) == ("BM", pytest.approx(4.1), "drilling")
    assert (void.label, void.length_m, void.verdict) == ("KD", pytest.approx(1.5, abs=0.05), "eye")

    page.click("#lines > :nth-child(3)")
    page.press("w", "b")
    page.drag((383, 4), (387, 12))  # over the void, and discarded
    page.press("ESCAPE", "b", "2")
    page.drag((401.5, 4), (403.5, 9))  # over the gap, across the join of its files
    page.press("r")
    assert [(label, verdict) for label, _, _, verdict in site.seen("crown")] == [
        ("KD", "unreviewed"),
        ("TK", "unreviewed"),
        ("TK", "rejected"),
    ]
    page.click("#findings tr:nth-child(2)")
    middle_ns = sum(site.review.findings("crown")[1].times) / 2
    page.drag((399, middle_ns), (383, middle_ns))
    assert site.seen("crown")[1] == ("KD", 384, 386, "unreviewed") and site.seen("crown")[0][1] < 383.2


@IN_FIREFOX
def test_findings_stay_apart_after_a_new_run(visit, site):
    review = site.review
    for finding in review.findings("crown")[1], review.findings("right haunch")[0]:
        review.accept(finding)
    review.draw_in_file("left-haunch.DZT", "KD", 100, 40, 130, 70)
    site.rewrite('start = "DK12+402"\nend = "DK12+420"', 'start = "DK12+420"\nend = "DK12+402"')
    (site.raw / "left-haunch.DZT").write_bytes(b"lost")
    site.change_a_byte("right-haunch.DZT", status=1)
    page = visit(CROWN)
    page.click("#findings tr:nth-child(3)")
    page.click("[data-action=reject]")
    assert page.tab.texts("#findings td:nth-child(6)") == ["To review", "✓ By eye", "✕ Rejected"]

    page.click("[data-action=issue]")
    page.tab.shows("#issue-cautions", "left-haunch.DZT could not be examined")
    page.press("ESCAPE")
    page.click("#lines > :nth-child(4)")
    page.click("#findings tr")
    page.click("[data-action=reject]")
    page.click("#notices p:has(button + button) button")  # apply the edits of the changed file
    page.click("#notices button")  # and discard those of the lost one
    assert [verdict for *_, verdict in site.seen("right haunch")] == ["rejected", "unreviewed"]
    assert page.tab.texts("#notices p") == []


def test_a_double_click_acts_once_and_buttons_lead_on(visit, site):
    page = visit(CROWN)
    page.click("[data-action=unreviewed]")
    page.click("[data-action=reject]", 2)
    assert site.review.results.verdicts["rejected"] == 1
    judged = page.tab.js("workspace.finding.key")
    page.click("#classes :nth-child(1)")
    page.press("a")  # moves on, although the class has confirmed it already
    assert page.tab.js("workspace.finding.key") != judged

    page.click("#lines > :nth-child(5)")
    page.press("0", "+")
    page.click("[data-action=unchecked]")
    assert not page.tab.js("toast.classList.contains('shown')")
    seen_to = page.tab.js("workspace.viewer.to")
    page.click("[data-action=sweep]", 2)
    assert site.review.lines[4].checked.tolist() == [[12_380, pytest.approx(seen_to)]]


def test_the_back_and_the_steel_are_corrected_and_a_recalibration_is_shown_first(visit, site):
    def permittivity():
        return site.review.results.files[2].permittivity.value

    site.find({})
    page, before = visit("#2,12400,12414"), permittivity()
    assert [core["cm"] for core in page.tab.js("workspace.view.cores")] == [38.2, 40.4]
    page.press("t")
    page.click((401, 9))
    page.click((405, 9))
    page.click("[data-action=select]")  # keeps the points
    back = site.review.lines[2].thickness.back
    assert back.time[(back.at > 12_401.1) & (back.at < 12_404.9)] == pytest.approx([9] * 15, abs=0.15)
    page.press("t")
    for answer in "#recalibrating [data-action=close]", "#recalibrate":
        page.drag((409, 7.3), (413, 7.3))
        assert page.tab.texts("#recalibrated td")[0::6].count("crown") == 1 and permittivity() == before
        page.click(answer)
    assert permittivity() != before

    def bars():
        at = site.review.lines[2].rebar.at - 12_000
        return at[(at > 405.9) & (at < 409.1)]

    page.press("s", "s")
    page.drag((405.5, 3), (409.5, 3))
    page.press("s")
    page.click("#spacing")
    page.tab.type("0,5")
    page.drag((406, 3), (408, 3))
    assert bars() == pytest.approx([406, 406.5, 407, 407.5, 408], abs=0.02)
    page.click("#modes :nth-child(2)")
    page.click((406.5, 3))
    page.click("#modes :nth-child(1)")
    page.drag((407, 3), (407.2, 3))
    page.click((409, 3))
    assert bars() == pytest.approx([406, 407.2, 407.5, 408, 409], abs=0.02)


def test_an_edit_waits_while_the_folder_is_gone_or_another_project_is_served(
    visit, site, serve, examined_demo
):
    page = visit()
    away = site.out.rename(site.out.with_name("unplugged"))
    page.tab.js("workspace.editor.edit({ action: 'reject', key: workspace.finding.key }, true)")
    page.tab.shows("#notices", "1 edit(s) wait")
    assert page.tab.texts("#saved") == ["Not saved yet"] and not site.out.exists()
    serve(examined_demo / "out")
    page.tab.shows("#notices", "another project")
    assert not (examined_demo / "out/review.sqlite").exists()
    serve(away.rename(site.out))
    page.tab.until(SETTLED)
    assert site.seen(0)[0][3] == "rejected" and page.tab.texts("#notices p") == []


def compose(tab, letters, text):
    """As a pinyin input method does: Enter and Esc are its own keys until the text is committed."""
    if tab.driver.name == "chrome":
        composition = {"text": letters, "selectionStart": len(letters), "selectionEnd": len(letters)}
        tab.driver.execute_cdp_cmd("Input.imeSetComposition", composition)
    else:
        tab.js("note.dispatchEvent(new CompositionEvent('compositionstart', { bubbles: true }))")
    tab.run("""for (const key of ["a", "r", "Escape", "Enter"]) for (const isComposing of [true, false])
        note.dispatchEvent(new KeyboardEvent("keydown", {key, isComposing, keyCode: 229, bubbles: true}));""")
    if tab.driver.name == "chrome":
        tab.driver.execute_cdp_cmd("Input.insertText", {"text": text})
    else:
        tab.js(
            "note.dispatchEvent(new CompositionEvent('compositionend', { data: args[0], bubbles: true }))",
            text,
        )
        tab.type(text)


def test_no_note_is_lost(visit, site):
    other = site.review
    other.draw("crown", "CS", "DK12+390", "DK12+391", 6, 10)
    page = visit(f"?language=zh{CROWN}")
    void, drawn, gap = other.findings("crown")
    page.click("#findings tr")
    page.press("n")
    compose(page.tab, "kongdong", "空洞")
    page.press("ESCAPE")
    assert [(f.verdict, f.note) for f in other.findings("crown")[:1]] == [("unreviewed", "空洞")]

    page.press("j", "n")
    other.reset(drawn)
    page.tab.until("findings.children.length === 2")
    page.tab.type("read")  # letters still, although their finding has gone
    page.press("ENTER")
    page.click("#findings tr:nth-child(2)")
    page.press("n")
    other.note(gap, "first")
    page.tab.type("second")
    page.click("#lines > :nth-child(1)")
    assert [text.partition("\N{FULLWIDTH COLON}")[2][:4] for text in page.tab.texts("#notices p")] == [
        "read",
        "seco",
    ]
    page.click("#notices p:nth-child(2) button")
    page.press("ENTER")
    assert [(f.key, f.verdict, f.note) for f in other.findings("crown")] == [
        (void.key, "unreviewed", "空洞"),
        (gap.key, "unreviewed", "first\nsecond"),
    ]
    assert len(page.tab.texts("#notices p")) == 1
    page.click("#notices button + button")


@IN_FIREFOX
def test_two_dialogs_issue_one_revision(visit, site):
    pages = visit(), visit()
    for page in pages:
        page.click("[data-action=issue]")
        page.tab.until("issuing.open")
        assert page.tab.js("document.getElementById('issue-now').disabled")
        page.click("#issue-unreviewed input")
    pages[0].click("#issue-now")
    pages[0].tab.shows("#revisions", "Revision 1")
    pages[1].click("#issue-now")
    pages[1].tab.shows("#issue-problem", "in the meantime")
    assert [path.name for path in (site.out / "issued").iterdir()] == ["revision-1"]
    # The button that had the focus is gone, and still no key reaches the page under the dialog.
    pages[0].press("r", "ESCAPE")
    assert not pages[0].tab.js("issuing.open") and site.review.folder.now().snapshot.step == 0


def test_displays_a_small_screen_and_missing_raw_files(visit, site):
    trace = "workspace.viewer.mosaic.shownTrace(workspace.viewer.scene.runs[0], 200)"
    hidden = [path.rename(path.with_suffix(".away")) for path in site.raw.glob("crown-*")]
    page = visit("#2,12380,12400", size=(911, 400))  # 1366 x 768 at 150%, less the browser's bars
    tab = page.tab
    assert all(str(site.raw / f"crown-{n}.DZT") in tab.texts("#notices")[0] for n in (1, 2))
    before = max(map(abs, tab.js(trace)[-20:]))
    page.press(*"." * 10)  # 20 dB at the bottom
    assert 6 < max(map(abs, tab.js(trace)[-20:])) / before <= 10
    page.press("\\", "PAGE_UP")
    assert tab.texts("#notices p") == [] and tab.js("workspace.viewer.plot.height") > 200
    page.press("PAGE_DOWN")
    for path in hidden:
        path.rename(path.with_suffix(".DZT"))
    tab.until("!notices.children.length")

    shown = []
    for _ in range(3):
        page.press("m")
        shown.append(tuple(tab.js(trace)))
    assert len(set(shown)) == 3 and max(shown[0]) == max(shown[0][:8])  # raw, with its direct wave
    is_grey = """viewer.getContext('2d').getImageData(90, 90, 40, 1).data
        .every((value, i, all) => i % 4 || value === all[i + 2])"""
    page.press("h")
    assert tab.js(is_grey)
    tab.run("palette.value = 'copper'; palette.oninput();")
    tab.until(f"!{is_grey}")
    tab.run("localStorage.clear();")

    for typed, place in ("400", 12_400), ("dk12+398,5", 12_398.5):
        page.press("/")
        tab.type(typed)
        page.press("ENTER")
        assert tab.js("(workspace.viewer.from + workspace.viewer.to) / 2") == pytest.approx(place)


@IN_FIREFOX
def test_a_square_image_is_shown_square_and_has_no_thickness(site, serve, open_tab, tmp_path):
    grey = np.random.default_rng(0).normal(128, 3, (200, 200))
    Image.fromarray(grey.astype(np.uint8)).save(path := tmp_path / "square.png")
    site.out = tmp_path / "out"
    assert site.run("detect", path, "-o", site.out).exit_code == 0
    Page(tab := open_tab(serve(site.out))).press("t")
    assert tab.js("workspace.viewer.plot.width / workspace.viewer.plot.height") == pytest.approx(1, abs=0.02)
    assert tab.js("workspace.tools.tool") == "select"
    with pytest.raises(InputError, match="no thickness"):
        site.review.correct_back(0, [(10, 50), (90, 50)])
