"""Work on several cores: one block to a thread."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

from gpr_utils.cpus import cpu_count

T = TypeVar("T")

#: More threads than this wait for memory, and each holds blocks of its own.
_MOST_THREADS = 4


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _blas_is_serial() -> bool:
    return all(library.num_threads == 1 for library in _blas().lib_controllers)


def serial_blas() -> AbstractContextManager[Any]:
    """Holds BLAS to one thread. Its own threads make our small products far slower on busy cores."""
    # A limit that someone else holds is theirs to lift.
    return nullcontext() if _blas_is_serial() else _blas().limit(limits=1)


def in_parallel(work: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
    """`work` on each tuple of arguments, in order, with only a few results held at a time."""
    with serial_blas():
        # The limit is ignored while another thread owns it, and two callers of a threaded BLAS crawl.
        threads = min(cpu_count(), _MOST_THREADS) if _blas_is_serial() else 1
        pending: deque[Future[T]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            for own in arguments:
                pending.append(pool.submit(work, *own))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
