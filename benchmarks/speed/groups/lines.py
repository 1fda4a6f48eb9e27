"""Detection on lines: `assess`, and `gpr.detect` and its command from raw files to the finished report."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import calls
from benchmarks.speed.bench import Bench, compare
from benchmarks.speed.inputs.lines import dzt, length_of, tunnel
from benchmarks.speed.peers import yolo
from benchmarks.speed.table import Row

#: The peer holds the whole line as Python integers, so more would take tens of gigabytes.
_MOST_PEER_TRACES = 50_000
_FILES_PER_LINE, _TRACES_PER_FILE = 10, 50_000


def _results(bench: Bench, traces: int) -> Path:
    return bench.scratch / f"results-{traces}"


def examined(bench: Bench, traces: int) -> Path:
    """The output folder of a line of this length, for the groups that start from one."""
    if not (out := _results(bench, traces)).exists():
        bench.gpr("detect", dzt(bench.scratch, traces), "-o", out)
    return out


def _findings(out: Path) -> str:
    count = len((out / "defects.csv").read_bytes().splitlines()) - 1
    return f"{count:,} finding{'s' * (count != 1)}"


def rows(bench: Bench) -> Iterator[Row]:
    for traces in bench.sizes(5000, 50_000, 500_000):
        path, out = dzt(bench.scratch, traces), _results(bench, traces)
        shutil.rmtree(out, ignore_errors=True)
        has_peer = traces <= _MOST_PEER_TRACES
        yield compare(
            "One file",
            length_of(traces),
            traces,
            call=bench.ours(calls.assess, path),
            command=bench.gpr("detect", path, "-o", out),
            peer=("ImpDAR, YOLO26n", bench.peer(yolo.detect_line, path)) if has_peer else None,
            note=_findings(out),
        )
    path = dzt(bench.scratch, traces := bench.sizes(5000, _MOST_PEER_TRACES)[-1])
    peer = "ImpDAR, YOLO26n", bench.peer(yolo.detect_line, path)
    yield compare("`gpr.detect`", length_of(traces), call=bench.ours(calls.detect, path), peer=peer)
    if not bench.quick:
        folder = bench.scratch / "tunnel"
        run = bench.gpr("detect", tunnel(folder, _FILES_PER_LINE, _TRACES_PER_FILE), "-o", folder / "out")
        work, length = (
            f"Six lines in {6 * _FILES_PER_LINE} files",
            length_of(_FILES_PER_LINE * _TRACES_PER_FILE),
        )
        yield compare(work, f"{length} each", command=run, note=_findings(folder / "out"))
        shutil.rmtree(folder)
