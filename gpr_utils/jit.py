"""Numba kernels that also load where nothing can be written."""

from collections.abc import Callable
from typing import Any


def cached_njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit(cache=True)`. With a read-only install and no writable home, each process compiles."""
    from numba import njit

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # how Numba says that it found no folder for its cache
            return njit(**options)(function)

    return decorate
