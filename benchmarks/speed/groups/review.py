"""The review of an examined line: its page in a browser, and an edit from Python."""

from collections.abc import Iterator

from benchmarks.speed import browser, calls
from benchmarks.speed.bench import GPR, Bench
from benchmarks.speed.groups.lines import examined
from benchmarks.speed.inputs.lines import length_of
from benchmarks.speed.table import Figure, Row


def rows(bench: Bench) -> Iterator[Row]:
    folders = {traces: examined(bench, traces) for traces in bench.sizes(50_000, 500_000)}
    runs = {traces: bench.ours(browser.review, GPR, out) for traces, out in folders.items()}
    for work, limit_s in browser.LIMITS_S.items():
        for traces, run in runs.items():
            is_edit = work == browser.ACCEPT
            call = bench.ours(calls.judge_finding, folders[traces]).part() if is_edit else None
            yield Row(work, length_of(traces), traces, "Limit", call, None, run.part(work), Figure(limit_s))
