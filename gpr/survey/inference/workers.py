"""Where chunks are inferred: in threads, in processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import AbstractContextManager, contextmanager
from itertools import islice

from gpr.cluster import cluster_executor
from gpr.processing.engine.threads import serial_blas
from gpr.survey.inference.tasks import Task, forget, infer
from gpr_utils.cpus import cpu_count

Done = tuple[Task, bytes | str]

#: Threads wait for each other in Python, but start at once. From this much work, processes are quicker.
PROCESS_TRACES = 150_000
#: Opening a file and fitting its gains, as the number of traces that take as long.
_FILE_TRACES = 1500
#: Windows cannot wait for more.
_MOST_PROCESSES = 61
_CLUSTER_TASKS = 256
_CRASHED = "the process that examined it ended abruptly, perhaps for lack of memory"


def on_this_machine(tasks: Sequence[Task], jobs: int) -> Generator[Done, None, None]:
    jobs = min(jobs, len(tasks), _MOST_PROCESSES)
    work = sum(task.stop - task.start + _FILE_TRACES * (task.index == 0) for task in tasks)
    if jobs > 1 and work >= PROCESS_TRACES:
        yield from _in_processes(tasks, jobs)
    elif tasks:
        # Three chunks on two cores end sooner side by side than in two rounds, one with an idle core.
        threads = -(-len(tasks) // (len(tasks) // jobs)) if jobs == cpu_count() else jobs
        try:
            with serial_blas(), _closing(ThreadPoolExecutor(threads)) as pool:
                yield from ((task, future.result()) for task, future in _completed(pool, tasks, 2 * threads))
        finally:
            forget()


def on_cluster(
    tasks: Sequence[Task], address: str, tell: Callable[[str], None]
) -> Generator[Done, None, None]:
    """Workers read the raw files by the same paths and send back the results. Dask redoes a lost worker's."""
    with cluster_executor(address, tell) as pool:
        from distributed import KilledWorker

        for task, future in _completed(pool, tasks, _CLUSTER_TASKS):
            yield task, _CRASHED if isinstance(future.exception(), KilledWorker) else future.result()


def _in_processes(tasks: Sequence[Task], jobs: int) -> Iterator[Done]:
    """A crash takes the whole pool down, so what was running is tried again alone to find the cause."""
    waiting = dict.fromkeys(tasks)
    while waiting:
        suspects = []
        with _processes(jobs) as pool:
            for task, future in _completed(pool, list(waiting), 2 * jobs):
                del waiting[task]
                if isinstance(future.exception(), BrokenExecutor):
                    suspects.append(task)
                else:
                    yield task, future.result()
        for task in suspects:
            with _processes(1) as pool:
                future = pool.submit(infer, task)
                yield task, _CRASHED if isinstance(future.exception(), BrokenExecutor) else future.result()


def _completed(
    pool: Executor, tasks: Iterable[Task], most: int
) -> Iterator[tuple[Task, Future[bytes | str]]]:
    """Tasks as they end, until the pool breaks. Only `most` are under way, so results do not pile up."""
    queue, running = iter(tasks), dict[Future[bytes | str], Task]()
    while True:
        try:
            for task in islice(queue, most - len(running)):
                running[pool.submit(infer, task)] = task
        except BrokenExecutor:
            queue = iter(())
        if not running:
            return
        # With no time limit, Ctrl-C would not end the wait on Windows.
        for future in wait(running, 0.5, FIRST_COMPLETED).done:
            yield running.pop(future), future


@contextmanager
def _closing(pool: Executor) -> Iterator[Executor]:
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _processes(count: int) -> AbstractContextManager[Executor]:
    # Spawned on every system: a fork would copy the locks of ONNX Runtime's threads.
    return _closing(ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker))


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
