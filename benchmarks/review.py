"""The review page on one long line, in headless Chromium, as a Markdown table.

usage: python benchmarks/review.py [--traces 500000] [--folder DIR]

The line is that of benchmarks/detect.py. With --folder, it and its results are kept there for the next run.
"""

import argparse
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from detect import DX_M, GPR, Traces
from playwright.sync_api import Page, sync_playwright

from gpr.review import Review
from gpr.review.journal import NAME

REPEATS = 20
DRAWN = "async () => { while (!desk.viewer.isComplete) await new Promise(requestAnimationFrame); }"
#: Until the finest tiles of the view have come and are painted.
SHOWN = """async () => {
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    while (!window.desk?.view) await frame();
    await desk.viewer.preload();
    await frame();
}"""
#: Milliseconds from a key or a jump until the view is shown, or until the edit is on disk and drawn.
TIMED = f"""async ([key, share]) => {{
    const began = performance.now(), {{ viewer, link }} = desk;
    if (key) viewer.canvas.dispatchEvent(new KeyboardEvent("keydown", {{ key, bubbles: true }}));
    else viewer.pan(share * viewer.scene.extent[1] - viewer.from);
    while (link.queue.length) await new Promise((resolve) => setTimeout(resolve, 2));
    await ({SHOWN})();
    return performance.now() - began;
}}"""


def row(title: str, times_ms: list[float]) -> None:
    print(f"| {title} | {statistics.median(times_ms):,.0f} ms | {max(times_ms):,.0f} ms |", flush=True)


def timed(page: Page, keys: list[str], pause_ms: int = 200) -> list[float]:
    """An empty key is a jump to a place that was not shown before."""
    times_ms = []
    for count, key in enumerate(keys, 1):
        page.wait_for_timeout(pause_ms)
        times_ms.append(page.evaluate(TIMED, [key, count * 0.618 % 1]))
    return times_ms


def measure(out: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1920, "height": 960})
        began = time.perf_counter()
        command = [*GPR[:-1], "review", out, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address, listening = server.stdout.readline().split()[-1], time.perf_counter()
                page.goto(address)
                page.wait_for_selector("#findings tr")
                page.evaluate(DRAWN)
                first = time.perf_counter()
                page.evaluate(SHOWN)
                row("First view, from the command's start", [1000 * (first - began)])
                row("First view, from opening the page", [1000 * (first - listening)])
                row(
                    "The raw file is verified, and its traces replace the stored ones",
                    [1000 * (time.perf_counter() - listening)],
                )
                row("Pan by a quarter of the view", timed(page, ["ArrowRight"] * REPEATS))
                row("Jump to a place not seen before", timed(page, [""] * REPEATS))
                row("Gain", timed(page, [".", ","] * (REPEATS // 2), 50))
                row("Contrast", timed(page, ["]", "["] * (REPEATS // 2), 50))
                row("Zoom out to the whole line", timed(page, ["w"]))
                row("Gain on the whole line", timed(page, [".", ","] * (REPEATS // 2), 50))
                timed(page, ["u"])
                row(
                    "Accept a finding, until it is on disk and the next is shown",
                    timed(page, ["a"] * REPEATS),
                )
            finally:
                server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, default=500_000)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        file, out = folder / f"line-{options.traces}.DZT", folder / f"out-{options.traces}"
        if not file.exists():
            folder.mkdir(parents=True, exist_ok=True)
            Traces().write(file, options.traces)
        (out / NAME).unlink(missing_ok=True)
        subprocess.run([*GPR, file, "-o", out], check=True, stdout=subprocess.DEVNULL)
        findings = len(Review(out).findings())
        print(f"{options.traces:,} traces, {options.traces * DX_M / 1000:g} km, {findings:,} findings.\n")
        print("| Work | Median | Slowest |\n|---|---|---|")
        measure(out)


if __name__ == "__main__":
    main()
