"""The report of an examined line: writing it again, and opening it."""

from collections.abc import Iterator

from benchmarks.speed import browser, calls
from benchmarks.speed.bench import Bench, compare
from benchmarks.speed.groups.lines import examined
from benchmarks.speed.inputs.lines import dzt, length_of
from benchmarks.speed.peers import files
from benchmarks.speed.table import Row
from gpr.web.pages import PAGE

_TRACES = (50_000, 500_000)
_TRACES_PER_FIGURE = 5000


def rows(bench: Bench) -> Iterator[Row]:
    for traces in bench.sizes(*_TRACES):
        out, peer = examined(bench, traces), None
        if traces == _TRACES[0]:
            peer = (
                "Matplotlib",
                bench.peer(files.write_figures, dzt(bench.scratch, traces), _TRACES_PER_FIGURE),
            )
        call, command = bench.ours(calls.write_report, out), bench.gpr("report", out)
        yield compare("Writing it", length_of(traces), traces, call=call, command=command, peer=peer)
    for traces in bench.sizes(*_TRACES):
        page = examined(bench, traces) / PAGE
        opening, note = bench.ours(browser.open_report, page).part(), f"{page.stat().st_size / 1e6:.1f} MB"
        yield Row("Opening its page", length_of(traces), traces, command=opening, note=f"A file of {note}")
