"""`gpr detect` from raw files to the finished report, beside a peer, as Markdown tables.

usage: python benchmarks/detect.py [PYTHON_WITH_IMPDAR_AND_ULTRALYTICS] [--scale 0.1]

Lines are 400 MHz, 512 samples and 2 cm, put together from the demo's simulated traces with 30 defects a
kilometre. A full run needs 6 GB of temporary disk. The page is timed if Playwright and Chromium are there.
"""

import argparse
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from processing import whole_process

import gpr
from gpr.cli.demo import SURVEY
from gpr.processing import process
from gpr.survey.chainage import format_chainage

SAMPLES, DT_NS, DX_M = 512, 0.1, 0.02
POSITIONS = ("left sidewall", "left haunch", "crown", "right haunch", "right sidewall", "invert")
#: Of the demo's left haunch, in metres from its first trace. Its one defect lies in between.
ROUND_M = (1.2, 34.5)
PEER_TRACES = 50_000
GPR: list[str | Path] = [sys.executable, "-c", "from gpr.cli import main; main()", "detect"]


class Traces:
    """Back and forth over 33 m of the demo, so that the line has no seams."""

    def __init__(self) -> None:
        line = process(gpr.read(SURVEY.with_name("left-haunch.DZT")), [f"resample:dt_ns={DT_NS},dx_m={DX_M}"])
        data = line.data[:, round(ROUND_M[0] / DX_M) : round(ROUND_M[1] / DX_M)]
        missing = SAMPLES - len(data)  # the demo's window is shorter, so its faint end is repeated
        data = np.vstack([data, np.pad(data[-60:], ((0, missing), (0, 0)), "reflect")[60:]])
        data *= 30_000 / np.abs(data).max()
        data = np.hstack([data, data[:, ::-1]]) + np.random.default_rng(0).normal(
            0, 20, (SAMPLES, 2 * data.shape[1])
        )
        self._line = gpr.Radargram(data.round(), dt_ns=DT_NS, dx_m=DX_M, antenna_mhz=400, permittivity=7.2)

    def write(self, path: Path, traces: int, shift: int = 0) -> None:
        """Files with another `shift` differ, which matters because copies are examined only once."""
        gpr.write(self._line.replace(data=np.roll(self._line.data, shift, axis=1)), path)
        body = path.read_bytes()[1024:]
        with path.open("ab") as file:
            for _ in range(traces // self._line.shape[1]):
                file.write(body)
            file.truncate(1024 + 2 * SAMPLES * traces)


def write_tunnel(source: Traces, folder: Path, files: int, traces: int) -> Path:
    length_m = (traces - 1) * DX_M
    blocks = ['design = "design.csv"\n[defaults]\npermittivity = 7.2']
    for index, (position, part) in enumerate((p, n) for p in POSITIONS for n in range(files)):
        source.write(folder / f"{index}.DZT", traces, shift=53 * index)
        start, end = (format_chainage(n * length_m, "DK", 2) for n in (part, part + 1))
        blocks.append(
            f'[[files]]\nfile = "{index}.DZT"\nposition = "{position}"\nstart = "{start}"\nend = "{end}"'
        )
    rows = (f"{m},{m + 100},45,25,80\n" for m in range(0, round(files * length_m), 100))
    (folder / "design.csv").write_text("from,to,thickness,rebar spacing,arch spacing\n" + "".join(rows))
    (folder / "survey.toml").write_text("\n".join(blocks))
    return folder / "survey.toml"


def ours(title: str, source: Path, traces: int, out: Path) -> float:
    """The whole process, from nothing. Memory is that of the largest process, workers included."""
    shutil.rmtree(out, ignore_errors=True)
    seconds, memory = whole_process([*GPR, source, "-o", out], out / "report.xlsx", 1)
    findings = (out / "defects.csv").read_text("utf-8").count("\n") - 1
    print(
        f"| {title} | {traces:,} | {findings:,} | {seconds:.1f} s | {traces / seconds:,.0f} | {memory} |",
        flush=True,
    )
    return traces / seconds


def opening_seconds(page: Path) -> float | None:
    """Until the page has loaded and its first radargram is drawn."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        return None
    if not (chromium := shutil.which("chromium")):
        return None
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page()
        began = time.perf_counter()
        tab.goto(page.as_uri())
        tab.evaluate(
            "async () => { await viewer.preload(); viewer.draw(); await new Promise(requestAnimationFrame); }"
        )
        return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", nargs="?")
    parser.add_argument("--scale", type=float, default=1.0, help="of the long inputs' lengths")
    options, source = parser.parse_args(), Traces()
    print("| Input | Traces | Findings | Time | Traces a second | Peak memory |\n|---|---|---|---|---|---|")
    with TemporaryDirectory() as name:
        folder, file, out = Path(name), Path(name, "line.DZT"), Path(name, "out")
        for traces in (1001, 50_000, round(5_000_000 * options.scale)):
            source.write(file, traces)
            ours(f"One file, {traces * DX_M:,.0f} m", file, traces, out)
        source.write(file, peer_traces := max(round(PEER_TRACES * options.scale), 5000))
        files = max(round(10 * options.scale), 1)
        traces = min(round(500_000 * options.scale), 50_000)
        survey = write_tunnel(source, folder, files, traces)
        title = f"Six lines of {files * traces * DX_M / 1000:g} km, in {6 * files} files"
        rate = ours(title, survey, 6 * files * traces, out)
        if seconds := opening_seconds(out / "report.html"):
            size_mb = (out / "report.html").stat().st_size / 1e6
            print(f"\nThat report is {size_mb:.0f} MB, and opens in {seconds:.1f} s.")
        if options.peer_python:
            peer = [options.peer_python, Path(__file__).with_name("detect_peer.py")]
            printed = subprocess.check_output([*peer, file, folder / "boxes.csv"], text=True)
            peer_rate = peer_traces / float(printed.split()[-1])
            print(
                f"The peer does {peer_rate:,.0f} traces a second, and we {rate / peer_rate:.1f} times that."
            )


if __name__ == "__main__":
    main()
