"""How far a batch has come: a bar on a terminal, and otherwise a line for each file."""

import sys
import time
from typing import Self

import click

from gpr.survey.inference.batch import Batch
from gpr.survey.inference.files import Run
from gpr.survey.inference.tasks import Task

#: In a log, a long file is heard of this often.
_QUIET_S = 10


class Progress:
    def __init__(self, batch: Batch) -> None:
        self._total, self._done = sum(task.stop - task.start for task in batch.tasks), 0
        self._began = self._told = time.monotonic()
        self._bar = None
        if kept := len(batch.kept):
            click.echo(f"{kept} of {len(batch.runs)} files are unchanged, and are not examined again")
        if self._total and sys.stdout.isatty():
            from rich import progress

            columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
            self._bar = progress.Progress("Examining", *columns, "left", transient=True)
            self._task = self._bar.add_task("", total=self._total)

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self, task: Task, finished: list[Run]) -> None:
        self._done += task.stop - task.start
        now = time.monotonic()
        if self._bar:
            self._bar.update(self._task, completed=self._done)
        elif finished or now - self._told > _QUIET_S:
            left_s = (now - self._began) * (self._total / self._done - 1)
            names = "".join(
                f"; {run.entry.label} {'failed' if run.error else 'examined'}" for run in finished
            )
            click.echo(f"{100 * self._done // self._total:3}%, {left_s:.0f} s left{names}")
            self._told = now
