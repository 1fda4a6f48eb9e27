"""The analyst's jobs: ours, their peers, and the view in a browser, whose times are always wall times."""

import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

import numpy as np

import gpr
from benchmarks.speed.stopwatch import Work, report

LINE_SPACING_M = 0.2
FIRST_VIEW = "First view, from the command's start"
#: The step, the argument that is changed, and its values.
CHANGES = {
    "Change `dewow`, early in the default chain": ("dewow", "window_ns", [4, 4.5, 5.5, 6, 6.5, 7, 7.5]),
    "Change `agc`, at its end": ("agc", "window_ns", [4, 5, 6, 8, 9, 10, 11]),
    "Change `migrate`, at its end": ("migrate", "permittivity", [5, 5.5, 6, 6.5, 7.5, 8, 9]),
}
LIMITS_S = {FIRST_VIEW: 1.0, **dict.fromkeys(CHANGES, 0.15)}
_SHOWN = """async () => {
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    while (document.body.ariaBusy !== "false") await new Promise((resolve) => setTimeout(resolve, 2));
    await frame();
}"""
_TIMED = f"""async ([step, name, value]) => {{
    const card = [...document.querySelectorAll("#steps li")].find((li) => li.textContent.startsWith(step));
    const field = Object.assign(card.querySelector(`[name=${{name}}]`), {{ value }});
    const began = performance.now();
    field.onchange();
    await ({_SHOWN})();
    return (performance.now() - began) / 1000;
}}"""


def view(command: list[str], path: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1920, "height": 960})
        began_s = time.perf_counter()
        with subprocess.Popen(
            [*command, "view", path, "--port", "0"], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                tab.goto(server.stdout.readline().split()[-1], wait_until="domcontentloaded")
                tab.evaluate(_SHOWN)
                parts_s = {FIRST_VIEW: time.perf_counter() - began_s}
                for work, (step, name, values) in CHANGES.items():
                    if step != "dewow":
                        tab.click("#default")
                        tab.select_option("#add", step)
                    seconds = []
                    for value in values:
                        tab.evaluate(_SHOWN)
                        tab.wait_for_timeout(200)
                        seconds.append(tab.evaluate(_TIMED, [step, name, value]))
                    parts_s[work] = median(seconds)
            finally:
                server.kill()
    report(parts_s)


def cube(folder: str) -> Work:
    """From the files, with their processing."""
    from gpr.analysis import make_cube

    return lambda: make_cube(folder, line_spacing_m=LINE_SPACING_M, zigzag=False)


def cube_by_griddata(folder: str) -> Work:
    """Only the gridding of ready envelopes on the same cube, by `nearest`, its quickest method."""
    from scipy.interpolate import griddata

    from gpr import processing
    from gpr.analysis import make_cube
    from gpr.analysis.slices import SLICE_CHAIN

    ours = make_cube(folder, line_spacing_m=LINE_SPACING_M, zigzag=False)
    points, values = [], []
    for row, path in enumerate(sorted(Path(folder).iterdir())):
        line = processing.process(gpr.read(path), [*SLICE_CHAIN, "envelope"])
        assert line.time_ns is not None and line.distance_m is not None
        values.append(line.data[np.searchsorted(line.time_ns[:-1], ours.time_ns)].ravel())
        places = np.meshgrid(ours.time_ns, [row * LINE_SPACING_M], line.distance_m, indexing="ij")
        points.append(np.column_stack([axis.ravel() for axis in places]))
    wanted = tuple(np.meshgrid(ours.time_ns, ours.y_m, ours.x_m, indexing="ij"))
    return lambda: griddata(np.concatenate(points), np.concatenate(values), wanted, method="nearest")


def fit(path: str) -> Work:
    from gpr.analysis import fit_permittivity

    return lambda: fit_permittivity(gpr.open_line(path))
