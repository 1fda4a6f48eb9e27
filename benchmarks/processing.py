"""Processing beside plain SciPy (whole process) and ImpDAR (in process), as a Markdown table.

usage: python benchmarks/processing.py PYTHON_WITH_IMPDAR [--scale 0.1]

The line is synthetic: 512 samples at 400 MHz. A full run needs 4 GB of memory and 4 GB of temporary disk.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from processing_peers import DT_NS, DX_M, PERMITTIVITY, SAMPLES

import gpr
from gpr.processing import process
from gpr.radargram import Header, Radargram

PEERS = Path(__file__).with_name("processing_peers.py")
HEADER = Header(
    dt_ns=DT_NS, dx_m=DX_M, antenna_mhz=400, start_ns=0, antenna_offset_m=0, permittivity=PERMITTIVITY
)
CHAIN = ("dewow", "bandpass", "background", "agc")
IN_PROCESS = (
    (
        "chain",
        "Band-pass, mean background, AGC",
        ("bandpass", "background:method=mean", "agc"),
        (2000, 50_000),
    ),
    ("stolt", "Stolt migration", ("migrate",), (200, 2000)),
    ("kirchhoff", "Kirchhoff migration", ("migrate:method=kirchhoff",), (100,)),
)
REPEATS = 2


class Survey:
    """A direct wave, wow, an undulating echo and noise, repeating every 1,000 traces."""

    header = HEADER

    def __init__(self, traces: int) -> None:
        self.shape = (SAMPLES, traces)
        times = DT_NS * np.arange(SAMPLES)[:, None]
        data = 500 * np.exp(-times / 20) + np.random.default_rng(0).normal(0, 30, (SAMPLES, 1000))
        for height, at_ns in ((20_000, 4), (2000, 14 + 2 * np.sin(np.arange(1000) * np.pi / 100))):
            phase = (np.pi * 0.4 * (times - at_ns)) ** 2
            data += height * (1 - 2 * phase) * np.exp(-phase)
        self._data = data.astype(np.int16)

    def traces(self, start: int, stop: int) -> np.ndarray:
        return self._data[:, np.arange(start, stop) % 1000]


def whole_process(command: list[str | Path], output: Path, repeats: int) -> tuple[float, str]:
    """The best wall time, and the peak memory where the system reports it."""
    seconds, memory = [], "n/a"
    for _ in range(repeats):
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
            if sys.platform != "win32":
                _, status, usage = os.wait4(child.pid, 0)
                child.returncode = os.waitstatus_to_exitcode(status)
                memory = f"{usage.ru_maxrss * (1 if sys.platform == 'darwin' else 1024) / 1e6:,.0f} MB"
        seconds.append(time.perf_counter() - began)
        if child.returncode:
            raise SystemExit(f"failed: {command}")
        output.unlink()
    return min(seconds), memory


def write_dzt(traces: int, path: Path) -> None:
    """A DZT of any length, from one period of the survey."""
    gpr.write(Survey(1000), path)
    repeat_traces(path, traces // 1000)


def repeat_traces(path: Path, times: int) -> None:
    """Make one of our own DZT files this many times as long."""
    body = path.read_bytes()[1024:]
    with path.open("ab") as file:
        for _ in range(times - 1):
            file.write(body)


def against_scipy(folder: Path, scale: float) -> None:
    source, output = folder / "line.DZT", folder / "out" / "line.npy"
    ours: list[str | Path] = [sys.executable, "-c", "from gpr.cli import main; main()", "convert", source]
    ours += ["-o", output.parent, "--to", "npy", *(f"--step={step}" for step in CHAIN)]
    for full, with_peer in ((20_000, True), (400_000, True), (1_200_000, False)):
        traces = max(round(full * scale, -3), 1000)
        write_dzt(int(traces), source)
        seconds, memory = whole_process(ours, output, REPEATS if with_peer else 1)
        peer = "not run | "
        if with_peer:
            theirs, their_memory = whole_process(
                [sys.executable, PEERS, "scipy", source, output], output, REPEATS
            )
            peer = f"SciPy {theirs:.2f} s, {their_memory} | {theirs / seconds:.1f}"
        print(
            f"| `gpr convert`: {', '.join(CHAIN)} | {traces:,.0f} | {seconds:.2f} s, {memory} | {peer} |",
            flush=True,
        )


def against_impdar(folder: Path, scale: float, python: str) -> None:
    for job, title, steps, sizes in IN_PROCESS:
        for traces in (max(round(size * scale), 40) for size in sizes):
            line = Radargram.of(Survey(traces).traces(0, traces).astype(np.float32), HEADER)
            np.save(folder / "line.npy", line.data)
            ours, theirs = [], []
            process(line, steps)  # imports are not timed for either side
            for _ in range(REPEATS):
                began = time.perf_counter()
                process(line, steps)
                ours.append(time.perf_counter() - began)
                printed = subprocess.check_output([python, PEERS, job, folder / "line.npy"], text=True)
                seconds, compiled = printed.split()[-2:]
                theirs.append(float(seconds))
            peer = "ImpDAR" + (" (its Python fallback)" if job == "kirchhoff" and compiled == "False" else "")
            print(
                f"| {title} | {traces:,} | {min(ours):.3f} s | {peer} {min(theirs):.2f} s "
                f"| {min(theirs) / min(ours):.1f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a Python that has ImpDAR")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the number of traces")
    options = parser.parse_args()
    print("| Work | Traces | gpr-toolkit | Peer | Times as fast |\n|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        # Children run from cached bytecode, as installed packages do. The first repeat fills the cache.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder, "bytecode"))
        # First, because on Linux a child's peak memory starts from its parent's.
        against_scipy(Path(folder), options.scale)
        against_impdar(Path(folder), options.scale, options.python)


if __name__ == "__main__":
    main()
