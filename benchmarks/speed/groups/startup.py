"""Commands whose time is mostly that of starting, beside the limits that the project sets itself."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.inputs.lines import dzt, length_of
from benchmarks.speed.table import Figure, Row

_RUNS = 5


def rows(bench: Bench) -> Iterator[Row]:
    def row(work: str, given: str, limit_s: float | None, *arguments: str | Path, size: int = 0) -> Row:
        # The median leaves out the first run ever, which fills the caches.
        median = sorted(bench.gpr(*arguments).whole for _ in range(_RUNS))[_RUNS // 2]
        limit = Figure(limit_s) if limit_s else None
        return Row(work, given, size, "Our limit" if limit else "", command=median, peer_command=limit)

    yield row("`gpr --help`", "", 0.3, "--help")
    for traces in bench.sizes(1000, 50_000, 500_000):
        yield row("`gpr info`", length_of(traces), 0.6, "info", dzt(bench.scratch, traces), size=traces)
    for count in bench.sizes(100, 1000):
        first = dzt(bench.scratch / f"files-{count}", 100)
        for number in range(1, count):
            shutil.copy(first, first.with_stem(str(number)))
        run = bench.gpr("info", first.parent)
        yield Row("`gpr info` of a folder", f"{count:,} files", count, command=run.whole)
    short = dzt(bench.scratch / "short", 1000)
    yield row("`gpr survey`", "One file", None, "survey", short.parent, "-o", "survey.toml")
    yield row("`gpr detect`", length_of(1000), 3, "detect", short, "-o", "out")
    yield Row("`gpr demo`", "", command=bench.gpr("demo").whole)
