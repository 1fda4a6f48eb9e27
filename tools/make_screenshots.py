"""Take the manual's pictures of the report and the review, from `gpr demo`. It needs playwright and Chromium.

usage: python tools/make_screenshots.py docs
"""

import io
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from gpr.cli import main as gpr
from gpr.review import Review

WIDTH = 1060
_BOX = """selector => {
    const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
    return { x, y: y + scrollY, width, height };
}"""
_SETTLED = "() => window.workspace?.view && workspace.viewer.isComplete"


def shot(page: Page, first: str, last: str | None = None) -> Image.Image:
    """From the top of one element to the bottom of another."""
    page.locator(first).first.scroll_into_view_if_needed()
    page.wait_for_timeout(300)
    top, bottom = (page.evaluate(_BOX, selector) for selector in (first, last or first))
    top["height"] = bottom["y"] + bottom["height"] - top["y"] + 6
    return Image.open(io.BytesIO(page.screenshot(clip=top, full_page=True))).convert("RGB")


def save(path: Path, *images: Image.Image) -> None:
    """One under another, with few colours, which keeps the repository small."""
    whole = Image.new("RGB", (images[0].width + 24, sum(image.height + 12 for image in images) + 12), "white")
    top = 12
    for image in images:
        whole.paste(image, (12, top))
        top += image.height + 12
    path.parent.mkdir(exist_ok=True)
    whole.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


def review_shot(browser: Browser, out: Path) -> Image.Image:
    """Halfway along the crown, with the lines before it done."""
    review = Review(out)
    for line in review.lines[:2]:
        for finding in review.findings(line):
            review.accept(finding)
        review.check(line)
    review.accept(review.findings("crown")[0])
    review.check("crown", "DK12+380", "DK12+398")
    review.write_report()
    command = [sys.executable, "-u", "-m", "gpr", "review", str(out), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            page = browser.new_page(viewport={"width": 1280, "height": 680})
            page.goto(server.stdout.readline().split()[-1])
            page.wait_for_function(_SETTLED)
            page.keyboard.press("u")
            page.wait_for_function(f"() => workspace.finding && ({_SETTLED})()")
            page.wait_for_timeout(2000)
            return Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        finally:
            server.terminate()


def main(docs: Path) -> None:
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 900})
        for language, ending in (("en", ""), ("zh", "-zh")):
            out = Path(folder, language)
            gpr(["demo", "-o", str(out), "--language", language], standalone_mode=False)
            page.goto((out / "report.html").as_uri())
            page.add_style_tag(content="nav { display: none }")
            save(docs / f"images/summary{ending}.png", shot(page, ".figures", "#summary .rows"))
            save(docs / f"images/plan{ending}.png", plan := shot(page, "#plan .key", "#plan svg"))
            if language == "en":
                page.select_option("#line", label="crown")
                save(docs / "demo.png", plan, shot(page, "#viewer"))
            page.goto((out / "changes/report.html").as_uri())
            save(docs / f"images/retest{ending}.png", shot(page, ".pair"))
            save(docs / f"review{ending}.png", review_shot(browser, out))
        browser.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
