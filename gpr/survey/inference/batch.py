"""Every file through the models, but for the chunks that the output folder already has."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from gpr.monitor import Monitor
from gpr.survey.inference.files import CHANGED, SurveyFile, stamp_of
from gpr.survey.inference.store import Store
from gpr.survey.inference.tasks import Task
from gpr.survey.inference.workers import on_cluster, on_this_machine


def infer_files(
    files: Sequence[SurveyFile], store: Store, jobs: int, cluster: str | None, monitor: Monitor
) -> tuple[SurveyFile, ...]:
    """Put each missing chunk in the store. The files come back with the errors that this met."""
    opened = [file for file in files if not file.error]
    # Two copies of a file share a fingerprint, and are inferred once.
    tasks = [
        Task(file, index, start, stop)
        for file in {file.fingerprint: file for file in opened}.values()
        for index, (start, stop) in enumerate(file.chunks)
        if not store.has_chunk(file.fingerprint, index)
    ]
    left, errors = Counter(task.file.fingerprint for task in tasks), dict[str, str]()
    if kept := sum(not left[file.fingerprint] for file in opened):
        monitor.status(f"{kept} of {len(files)} files are unchanged, and are not examined again")
    work = on_cluster(tasks, cluster, monitor.status) if cluster and tasks else on_this_machine(tasks, jobs)
    with monitor.progress("Examining", sum(t.stop - t.start for t in tasks)) as advance, closing(work):
        for task, result in work:
            fingerprint = task.file.fingerprint
            if stamp_of(task.file.path) != task.file.stamp:  # or other bytes' results would get its name
                errors[fingerprint] = CHANGED
            elif isinstance(result, bytes):
                store.put_chunk(fingerprint, task.index, result)
            else:
                errors[fingerprint] = result
            left[fingerprint] -= 1
            finished = [] if left[fingerprint] else [f for f in opened if f.fingerprint == fingerprint]
            outcome = "failed" if fingerprint in errors else "examined"
            advance(task.stop - task.start, [f"{file.entry.label} {outcome}" for file in finished])
    for file in opened:
        monitor.problem(file.entry.label, error=errors.get(file.fingerprint))
    return tuple(replace(file, error=errors.get(file.fingerprint, file.error)) for file in files)
