"""The page in a real browser, with no network."""

import shutil

import pytest
from click.testing import CliRunner

from gpr.cli import main
from gpr.report import page as report_page
from gpr.report import tile_packs
from gpr.review import Review

#: The spread of the grey levels in the middle of the viewer. A blank plot has none.
TEXTURE = """() => {
    const { canvas } = viewer;
    const { data } = canvas.getContext("2d").getImageData(100, 70, canvas.width - 200, 150);
    const greys = data.filter((_, i) => i % 4 === 0);
    const mean = greys.reduce((a, b) => a + b) / greys.length;
    return Math.sqrt(greys.reduce((a, b) => a + (b - mean) ** 2, 0) / greys.length);
}"""


@pytest.fixture
def visit(browser):
    context, problems = browser.new_context(offline=True, viewport={"width": 1300, "height": 900}), []

    def opened(out):
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        page.goto((out / "report.html").as_uri())
        return page

    yield opened
    context.close()
    assert problems == []


def view(page):
    return page.evaluate("[viewer.from, viewer.to]")


def texture(page):
    page.evaluate("async () => { viewer.showsOverlay = false; await viewer.preload(); viewer.draw(); }")
    return page.evaluate(TEXTURE)


def test_names_stay_text_and_the_radargram_pans_and_zooms(visit, demo_out, hostile):
    page = visit(demo_out)
    assert page.inner_text("h1") == hostile
    page.select_option("#line", label=hostile)
    assert page.evaluate("window.hacked") is None
    assert texture(page) > 10

    start, end = view(page)
    page.click("#zoom-in")
    assert view(page) == pytest.approx([start + (end - start) / 4, end - (end - start) / 4])
    start, end = view(page)
    page.locator("#viewer").scroll_into_view_if_needed()
    box, width = page.locator("#viewer").bounding_box(), page.evaluate("viewer.plot.width")
    page.mouse.move(box["x"] + 600, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 200)
    page.mouse.up()
    assert view(page)[0] - start == pytest.approx(200 / width * (end - start), abs=0.02)
    assert page.evaluate("cursor.value").startswith("DK12+39")
    page.keyboard.press("End")
    assert view(page)[1] == pytest.approx(12_420)
    page.wait_for_function("cursor.value.startsWith('DK12+41')")  # though the pointer has not moved

    page.click("#finding-1 img")
    assert page.evaluate("[viewer.selected, viewer.scene.name]") == [
        1,
        page.text_content("#finding-1 .words >> nth=0"),
    ]
    assert page.evaluate("viewer.written(123999.96)") == "DK124+000.0"


def test_it_prints_every_line_within_the_papers_width(visit, demo_out):
    page = visit(demo_out)
    assert page.pdf().startswith(b"%PDF")
    assert len(set(page.locator("#printed figcaption").all_text_contents())) == 5
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 695, "height": 1000})  # A4 less its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 695


def test_a_long_tunnels_finest_tiles_lie_beside_the_page_which_does_without_them(
    visit, demo_out, tmp_path, monkeypatch
):
    out = shutil.copytree(demo_out, tmp_path / "out")
    monkeypatch.setattr(tile_packs, "MOST_EMBEDDED_COLUMNS", 2000)
    assert CliRunner().invoke(main, ["report", str(out)]).exit_code == 0
    assert (out / "report.html").stat().st_size < (demo_out / "report.html").stat().st_size
    assert texture(visit(out)) == texture(visit(demo_out))
    shutil.rmtree(out / tile_packs.FOLDER)
    assert 10 < texture(visit(out)) != texture(visit(demo_out))


def test_a_line_of_very_many_tiles_is_drawn_whole(visit, demo_out):
    drawn = """async () => {
        const { source } = viewer.mosaic, { load, tiles } = source, [low, high] = viewer.scene.extent;
        const image = await load(tiles(viewer.scene.runs[0], 0, 1, 1)[0]);
        source.load = async () => image;
        source.tiles = () => Array.from({ length: 1000 }, (_, i) => ({ key: i, start: i, stop: i + 1 }));
        viewer.show(low, high);
        await viewer.preload();
        viewer.draw();
        return [viewer.isComplete, viewer.mosaic.drawn.length];
    }"""
    assert visit(demo_out).evaluate(drawn) == [True, 1000]


def test_a_printout_says_that_it_leaves_lines_out(visit, demo_out, tmp_path, monkeypatch):
    out = shutil.copytree(demo_out, tmp_path / "out")
    monkeypatch.setattr(report_page, "MOST_PRINTED_LINES", 2)
    assert CliRunner().invoke(main, ["report", str(out)]).exit_code == 0
    (page := visit(out)).pdf()
    assert len(set(page.locator("#printed figcaption").all_text_contents())) == 2
    page.emulate_media(media="print")
    assert "first 2 of 5 lines" in page.inner_text("#radargrams")


def test_the_worst_defect_leads_and_the_table_sorts_and_filters(visit, demo_out, tmp_path):
    review = Review(shutil.copytree(demo_out, tmp_path / "out"))
    review.draw("right sidewall", "CS", "DK12+381", "DK12+391", 1, 3)
    review.write_report()
    page = visit(tmp_path / "out")
    numbers = "#defects tr[id] > td:first-child"
    count, worst = page.locator(numbers).count(), page.inner_text("#summary td >> nth=0")
    assert "DK12+381.0" in page.inner_text(f"#finding-{worst}") and "IV is the worst" in page.inner_text(
        "#summary"
    )
    for _ in range(2):
        page.click("#defects th >> text=Length")
    assert page.inner_text(f"{numbers} >> nth=0") == worst
    page.select_option("#filters select >> nth=0", "crown")
    assert 0 < page.locator(numbers).count() < count and f"of {count} defects" in page.inner_text("#filtered")
    page.click("#summary td a >> nth=0")  # to a defect that the filter hides
    page.wait_for_selector(f"#finding-{worst}")
    assert page.locator(numbers).count() == count


@pytest.mark.parametrize("open_tab", ["firefox"], indirect=True)
def test_back_and_forward_stay_in_the_report_and_a_box_always_leads_back(open_tab, demo_out, tmp_path):
    review = Review(shutil.copytree(demo_out, tmp_path / "out"))
    review.draw("crown", "BM", "DK12+408", "DK12+410", 20, 25)
    review.write_report()
    number = next(defect.number for defect in review.findings("crown") if defect.origin == "drawn")
    tab, row = open_tab((tmp_path / "out/report.html").as_uri()), f"#finding-{number}"
    in_sight = "Math.abs(document.querySelector(args[0]).getBoundingClientRect().top - 300) < 340"
    shown = f"viewer.selected === {number} && viewer.scene.name === 'crown' && line.value === 'crown'"
    tab.click(f"{row} img")
    tab.until(shown)
    tab.run("history.back()")
    tab.until(f"!location.hash && {in_sight}", row)
    tab.run("history.forward()")
    tab.until(in_sight, "#viewer")
    tab.open()
    tab.until(shown)
    for _ in range(2):
        tab.run("radargrams.scrollIntoView()")
        left, top = tab.js(
            "[viewer.canvas.getBoundingClientRect().x, viewer.canvas.getBoundingClientRect().y]"
        )
        tab.click((left + tab.js("viewer.x(12409)"), top + tab.js("viewer.y(22)")))
        tab.until(in_sight, row)


def test_long_cover_notes_do_not_print_over_the_next_page(visit, demo_out):
    page = visit(demo_out)
    page.emulate_media(media="print")
    page.evaluate("document.querySelector('.notes dd').textContent = 'a note\\n'.repeat(60)")
    signers, summary = (page.locator(name).bounding_box() for name in (".signers", "#summary"))
    assert signers["y"] + signers["height"] <= summary["y"]
