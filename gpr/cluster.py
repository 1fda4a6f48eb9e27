"""A Dask cluster as an executor."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from gpr.errors import InputError, missing_extra

_CONNECT_S = 10


@contextmanager
def cluster_executor(address: str, tell: Callable[[str], None]) -> Iterator[Executor]:
    """Workers read files by the same paths as this machine. Dask redoes a lost worker's tasks."""
    try:
        from distributed import Client
        from distributed.comm import resolve_address
    except ImportError as error:
        raise InputError(missing_extra("cluster", error)) from None
    try:
        resolve_address(address)  # a client with a malformed one hangs when it is collected
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with _silenced("distributed"), _silenced("distributed.client"), client:
        if not client.nthreads():
            tell(f"waiting for a worker to join {address}")
        try:
            yield client.get_executor(pure=False)
        except (Exception, CancelledError) as error:  # Dask's own share no narrower base
            cause = " ".join(f"{type(error).__name__} {error}".split())[:200]
            cause = cause if client.status == "running" else f"the scheduler at {address} no longer answers"
            raise InputError(f"the cluster failed ({cause}); run the same command again") from None


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    """Dask logs a traceback from its own thread for a fault that it also raises in ours."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)
