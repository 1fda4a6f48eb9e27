"""Every file through the models, but for the pieces that the output folder already has."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from gpr.survey.inference.files import Run
from gpr.survey.inference.store import Store
from gpr.survey.inference.tasks import Task
from gpr.survey.inference.workers import Done


class Batch:
    def __init__(self, runs: Sequence[Run], store: Store) -> None:
        self.runs, self._store = list(runs), store
        # Two copies of a file share a fingerprint, and are examined once.
        jobs = {run.opened.fingerprint: run.opened.job for run in runs if run.opened}
        self.tasks = [
            Task(job, fingerprint, index, start, stop)
            for fingerprint, job in jobs.items()
            for index, (start, stop) in enumerate(job.pieces)
            if not store.has_chunk(fingerprint, index)
        ]
        self._left = Counter(task.fingerprint for task in self.tasks)

    @property
    def kept(self) -> list[Run]:
        """Those with nothing left to do."""
        return [run for run in self.runs if run.opened and not self._left[run.opened.fingerprint]]

    def take(self, done: Done) -> list[Run]:
        """Keep a finished piece, and give the runs that it completes."""
        task, result = done
        if isinstance(result, bytes):
            self._store.put_chunk(task.fingerprint, task.index, result)
        self._left[task.fingerprint] -= 1
        own = [
            i for i, run in enumerate(self.runs) if run.opened and run.opened.fingerprint == task.fingerprint
        ]
        for i in own if isinstance(result, str) else ():
            self.runs[i] = replace(self.runs[i], error=str(result))
        return [] if self._left[task.fingerprint] else [self.runs[i] for i in own]
