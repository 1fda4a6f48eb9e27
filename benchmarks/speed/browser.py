"""The report's page and the review's, driven in headless Chromium. Their times are always wall times."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.memory import Watch
from benchmarks.speed.stopwatch import report

FIRST_VIEW, ACCEPT = "First view, from the command's start", "Accept a finding, until it is on disk"
#: The keys of each action. An empty one is a jump to a place that was not shown before.
_KEYS = {
    "Pan by a quarter of the view": ["ArrowRight"] * 9,
    "Jump to a place not seen before": [""] * 9,
    "Gain": [".", ","] * 5,
    "Zoom out to the whole line": ["w"],
}
#: A tenth of a second feels instant, and a second does not break a train of thought.
LIMITS_S = {FIRST_VIEW: 1.0, **dict.fromkeys(_KEYS, 0.1), ACCEPT: 0.1}
_PAUSE_MS = 200
_DRAWN = "async () => { while (!workspace.viewer.isComplete) await new Promise(requestAnimationFrame); }"
#: Until the finest tiles of the view have come and are painted.
_SHOWN = """async () => {
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    while (!window.workspace?.view) await frame();
    await workspace.viewer.preload();
    await frame();
}"""
#: Seconds from a key or a jump until the view is shown, or until the edit is on disk and drawn.
_TIMED = f"""async ([key, share]) => {{
    const began = performance.now(), {{ viewer, link }} = workspace;
    if (key) viewer.canvas.dispatchEvent(new KeyboardEvent("keydown", {{ key, bubbles: true }}));
    else viewer.pan(share * viewer.scene.extent[1] - viewer.from);
    while (link.queue.length) await new Promise((resolve) => setTimeout(resolve, 2));
    await ({_SHOWN})();
    return (performance.now() - began) / 1000;
}}"""


@contextmanager
def _tab() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 1920, "height": 960})


def open_report(page: str) -> None:
    """Until its first radargram is drawn."""
    with _tab() as tab:
        began_s = time.perf_counter()
        tab.goto(Path(page).as_uri())
        tab.evaluate(
            "async () => { await viewer.preload(); viewer.draw(); await new Promise(requestAnimationFrame); }"
        )
        report(time.perf_counter() - began_s)


def _median_s(tab: Page, keys: list[str]) -> float:
    seconds = []
    for count, key in enumerate(keys, 1):
        tab.wait_for_timeout(_PAUSE_MS)
        seconds.append(tab.evaluate(_TIMED, [key, count * 0.618 % 1]))
    return median(seconds)


def review(gpr: list[str], out: str) -> None:
    """The memory is the server's alone."""
    with _tab() as tab:
        began_s = time.perf_counter()
        server = subprocess.Popen([*gpr, "review", out, "--port", "0"], stdout=subprocess.PIPE, text=True)
        with server, Watch(server.pid) as watch:
            try:
                assert server.stdout
                tab.goto(server.stdout.readline().split()[-1])
                tab.wait_for_selector("#findings tr")
                tab.evaluate(_DRAWN)
                parts_s = {FIRST_VIEW: time.perf_counter() - began_s}
                tab.evaluate(_SHOWN)
                parts_s |= {action: _median_s(tab, keys) for action, keys in _KEYS.items()}
                _median_s(tab, ["u"])  # to the first finding with no verdict
                parts_s[ACCEPT] = _median_s(tab, ["a"] * 9)
            finally:
                server.kill()
    report(parts_s, peak_mb=watch.peak_mb)
