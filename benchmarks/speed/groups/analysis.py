"""The view in a browser, depth slices, and the permittivity fit."""

from collections.abc import Iterator

import gpr
from benchmarks.speed import analysis_calls
from benchmarks.speed.bench import GPR, Bench, compare
from benchmarks.speed.inputs.lines import dzt, length_of, radargram
from benchmarks.speed.table import Figure, Row


def rows(bench: Bench) -> Iterator[Row]:
    for traces in bench.sizes(2500, 500_000):
        path = dzt(bench.scratch, traces)
        run = bench.ours(analysis_calls.view, GPR, path)
        for work, limit_s in analysis_calls.LIMITS_S.items():
            yield Row(work, length_of(traces), traces, "Limit", None, None, run.part(work), Figure(limit_s))
        yield compare(
            "Fit all hyperbolas", length_of(traces), traces, call=bench.ours(analysis_calls.fit, path)
        )

    for lines, traces in bench.sizes((46, 450), (100, 1000)):
        folder = bench.scratch / f"grid-{lines}"
        for row in range(lines):
            gpr.write(radargram(traces, 3 * row), folder / f"{row:03}.dzt")
        given, size = f"{lines} lines of {traces:,} traces", lines * traces
        ours, peer = (bench.ours(analysis_calls.gridding, folder, by_scipy) for by_scipy in (False, True))
        yield compare("Gridding a cube", given, size, call=ours, peer=("SciPy's griddata", peer))
        options = ("-o", "out", "--one-way", "--line-spacing-m", analysis_calls.LINE_SPACING_M)
        call, command = bench.ours(analysis_calls.cube, folder), bench.gpr("slices", folder, *options)
        yield compare("Depth slices from the raw files", given, size, call=call, command=command)
