"""A quicker product with a filter's matrix.

Away from its diagonal such a matrix holds only the filter's smooth tails, which a few patterns describe to
float32's precision. So each piece of a trace needs a full product with itself alone, and reaches the other
pieces through those patterns.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from gpr.processing.engine.operators import multiply

_TOLERANCE = 2e-7
#: Filtering by FFT takes as long as about this many multiplications for each sample.
_FFT_PRODUCTS = 300


def compressed(matrix: np.ndarray) -> Callable[[np.ndarray], np.ndarray] | None:
    """A function that multiplies float32 traces by this symmetric matrix, and may overwrite them.

    `None` where the tails need so many patterns that an FFT is quicker.
    """
    samples, peak = len(matrix), np.abs(matrix.diagonal()).max()
    # A filter's far tails would be denormal in float32, which slows a product many times over.
    matrix = matrix * (np.abs(matrix) > 1e-12 * peak)
    size = 64 if samples <= 768 else 128
    pieces = -(-samples // size)
    if pieces < 5:
        return partial(multiply, np.asfortranarray(matrix, np.float32))
    far = np.pad(matrix, (0, pieces * size - samples)).reshape(pieces, size, pieces, size)
    each = np.arange(pieces)
    near = far[each, :, each]
    far[each, :, each] = 0

    rows = far.reshape(pieces, size, -1)
    energies, patterns = np.linalg.eigh(rows @ rows.swapaxes(1, 2))
    needed = (energies > (_TOLERANCE * peak) ** 2).sum(axis=-1).max()
    rank = max(-(-int(needed) // 4) * 4, 4)
    if size + 2 * rank + pieces * rank**2 / size > _FFT_PRODUCTS:
        return None
    patterns = np.ascontiguousarray(patterns[..., -rank:])
    reached = (patterns.swapaxes(1, 2) @ rows).reshape(-1, pieces, size).swapaxes(0, 1) @ patterns
    mixing = reached.swapaxes(1, 2).reshape(pieces * rank, -1).astype(np.float32)
    gather = patterns.astype(np.float32)
    finish = np.ascontiguousarray(np.concatenate([near, patterns], axis=2).swapaxes(1, 2), np.float32)

    def product(traces: np.ndarray) -> np.ndarray:
        count, extra = traces.shape[1], pieces * size - samples
        whole = np.pad(traces.T, ((0, 0), (0, extra))) if extra else np.ascontiguousarray(traces.T)
        cut = whole.reshape(count, pieces, size)
        amounts = np.empty((count, pieces, rank), np.float32)
        np.matmul(cut.swapaxes(0, 1), gather, out=amounts.swapaxes(0, 1))
        received = (amounts.reshape(count, pieces * rank) @ mixing).reshape(count, pieces, rank)
        np.matmul(np.concatenate([cut, received], axis=2).swapaxes(0, 1), finish, out=cut.swapaxes(0, 1))
        return whole[:, :samples].T

    return product
