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
CHANGES: dict[str, tuple[str, str, list[float]]] = {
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


def gridding(folder: str, by_scipy: bool) -> Work:
    """Of envelopes that are ready at the cube's times. `nearest` is the quickest method of `griddata`."""
    from scipy.interpolate import griddata

    from gpr import processing
    from gpr.analysis import make_cube
    from gpr.analysis.gridding import Bins
    from gpr.analysis.slices import SLICE_CHAIN

    cube = make_cube(folder, line_spacing_m=LINE_SPACING_M, zigzag=False)
    lines = []
    for row, path in enumerate(sorted(Path(folder).iterdir())):
        line = processing.process(gpr.read(path), [*SLICE_CHAIN, "envelope"])
        assert line.time_ns is not None and line.distance_m is not None
        rows = np.searchsorted(line.time_ns[:-1], cube.time_ns)
        lines.append((line.distance_m + 1j * row * LINE_SPACING_M, line.data[rows].T))

    def ours() -> None:
        shape = len(cube.y_m), len(cube.x_m)
        bins = Bins(cube.cell_m, 0j, np.zeros((*shape, len(cube.time_ns)), np.float32), np.zeros(shape, int))
        for places, traces in lines:
            bins.add(places, traces)
        bins.filled(0.75 * LINE_SPACING_M)

    def theirs() -> None:
        places, values = (np.concatenate(part) for part in zip(*lines, strict=True))
        points = np.broadcast_arrays(places.imag[:, None], places.real[:, None], cube.time_ns)
        wanted = tuple(np.meshgrid(cube.y_m, cube.x_m, cube.time_ns, indexing="ij"))
        griddata(tuple(axis.ravel() for axis in points), values.ravel(), wanted, method="nearest")

    return theirs if by_scipy else ours


def fit(path: str) -> Work:
    from gpr.analysis import fit_permittivity

    return lambda: fit_permittivity(gpr.open_line(path))
