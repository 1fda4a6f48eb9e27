"""A line of any length, a block of traces at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from gpr.radargram import Line

BLOCK_VALUES = 1 << 21


def blocks(line: Line) -> Iterator[tuple[int, np.ndarray]]:
    """Each block's first trace and its samples. The next block is made while the caller uses this one."""
    samples, traces = line.shape
    width = max(BLOCK_VALUES // samples, 1)
    with ThreadPoolExecutor(1) as ahead:
        block = line.traces(0, min(width, traces))
        for start in range(width, traces, width):
            coming = ahead.submit(line.traces, start, min(start + width, traces))
            yield start - width, block
            block = coming.result()
        yield traces - block.shape[1], block


def exact_float(dtype: np.dtype) -> np.dtype:
    """The smallest float type that holds these samples exactly, so that sums of them cannot wrap."""
    return np.result_type(dtype, np.float32)
