"""A job's progress and problems on the console: a bar on a terminal, and otherwise a line for each file."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from gpr.cli.output import tell
from gpr.monitor import Advance, Monitor

#: In a log, a long file is heard of this often.
_QUIET_S = 10


class Console(Monitor):
    def problem(self, file: str, warnings: Iterable[str] = (), error: str | None = None) -> None:
        tell(file, warnings, error)

    def note(self, text: str) -> None:
        click.echo(f"note: {text}", err=True)

    def status(self, text: str) -> None:
        click.echo(text)

    @contextmanager
    def progress(self, title: str, total: int) -> Iterator[Advance]:
        if not (total and sys.stdout.isatty()):
            yield _log(total)
            return
        from rich import progress

        columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
        with progress.Progress(title, *columns, "left", transient=True) as bar:
            task = bar.add_task("", total=total)
            yield lambda amount, _finished: bar.advance(task, amount)


def _log(total: int) -> Advance:
    done, began = 0, time.monotonic()
    told = began

    def advance(amount: int, finished: Sequence[str]) -> None:
        nonlocal done, told
        done, now = done + amount, time.monotonic()
        if finished or now - told > _QUIET_S:
            left_s = (now - began) * (total / done - 1)
            click.echo("; ".join([f"{100 * done // total:3}%, {left_s:.0f} s left", *finished]))
            told = now

    return advance
