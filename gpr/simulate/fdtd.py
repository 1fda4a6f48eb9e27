"""The time loop of the 2-D solver.

This is Yee's scheme for the field along the tunnel's ring direction, with the magnetic field
eliminated. The numbers are the same, and each cell costs one store in place of three. The absorbing
layer is a convolutional PML, applied to the second differences.

Fields are flat arrays, row after row, so that the main loop is one long vector operation. That joins
each row's right end to the next row's left end, and the two side layers become a single strip through
which a wave decays as much as it would going to a wall and back.
"""

from dataclasses import dataclass

import numpy as np

from gpr_utils.jit import cached_njit

PML_CELLS = 8
_STRIP = 2 * PML_CELLS
_kernel = cached_njit(nogil=True, fastmath=True, error_model="numpy")


@dataclass(frozen=True)
class Shots:
    """One pulse in each of several windows of a grid, whose first and last rows are walls."""

    #: How much of its motion each node keeps, and how hard its neighbours drive it.
    keep: np.ndarray
    drive: np.ndarray
    #: The top, side and bottom strips.
    pml: np.ndarray
    pulse: np.ndarray
    #: Each window's first column, and their width.
    starts: np.ndarray
    width: int
    #: Shots x steps. Only so many rows are advanced.
    live_rows: np.ndarray
    #: Flat indices in a window.
    source: int
    receivers: np.ndarray


def shoot_all(shots: Shots) -> np.ndarray:
    """The field, as shots x steps x receivers."""
    record = np.empty((*shots.live_rows.shape, len(shots.receivers)), np.float32)
    for shot, (start, rows) in enumerate(zip(shots.starts, shots.live_rows, strict=True)):
        keep, drive = (weights[:, start : start + shots.width] for weights in (shots.keep, shots.drive))
        record[shot] = _shoot(keep, drive, shots.pml, shots.pulse, rows, shots.source, shots.receivers)
    return record


def pml_coefficients(courant: float, steps_per_period: float, index: float) -> np.ndarray:
    """Recursion weights across a two-sided strip tuned to a refractive index.

    Rows: decay and gain between the nodes (just before each), then decay and gain at the nodes.
    """
    rows = []
    for shift in (0.0, 0.5):
        inward = 1 - np.abs(np.arange(_STRIP) + shift - PML_CELLS) / PML_CELLS
        loss = 3.3 * courant / index * inward**2.5
        # The frequency shift absorbs the near field of an antenna that sits close to the layer.
        near_field = 0.5 / steps_per_period * (1 - inward)
        decay = np.exp(-(loss + near_field))
        rows += [decay, loss / (loss + near_field) * (decay - 1)]
    return np.array(rows, np.float32)


@_kernel
def _advance(
    now: np.ndarray, out: np.ndarray, keep: np.ndarray, drive: np.ndarray, width: int, stop: int
) -> None:
    """Overwrite the previous field with the next one. Slices spare Numba its checks for negative indices."""
    up, down = now[: stop - width], now[2 * width : stop + width]
    left, here, right = now[width - 1 : stop - 1], now[width:stop], now[width + 1 : stop + 1]
    out, keep, drive = out[width:stop], keep[width:stop], drive[width:stop]
    for k in range(stop - width):
        curvature = (up[k] + down[k]) + (left[k] + right[k]) - np.float32(4) * here[k]
        out[k] = here[k] + keep[k] * (here[k] - out[k]) + drive[k] * curvature


@_kernel
def _absorb_sides(
    now: np.ndarray,
    out: np.ndarray,
    drive: np.ndarray,
    memory: np.ndarray,
    pml: np.ndarray,
    width: int,
    rows: int,
) -> None:
    one, strip = np.uint64(1), np.uint64(_STRIP)
    between, at = memory[0], memory[1]
    for row in range(2, rows):
        k, m = np.uint64(row * width - PML_CELLS), np.uint64(row * _STRIP)
        for i in range(strip):
            between[m + i] = pml[0, i] * between[m + i] + pml[1, i] * (now[k + i] - now[k + i - one])
    for row in range(2, rows):
        k, m = np.uint64(row * width - PML_CELLS), np.uint64(row * _STRIP)
        for i in range(strip):
            change = between[m + i + one] - between[m + i]
            curvature = now[k + i + one] + now[k + i - one] - np.float32(2) * now[k + i] + change
            stored = pml[2, i] * at[m + i] + pml[3, i] * curvature
            at[m + i] = stored
            out[k + i] += drive[k + i] * (change + stored)


@_kernel
def _absorb_rows(
    now: np.ndarray,
    out: np.ndarray,
    drive: np.ndarray,
    memory: np.ndarray,
    pml: np.ndarray,
    width: int,
    first: int,
) -> None:
    """One side of a strip, laid on the `PML_CELLS` rows from `first`."""
    for row in range(PML_CELLS + 1):
        k = (first + row) * width
        up, here, between = now[k - width : k], now[k : k + width], memory[0, row]
        decay, gain = pml[0, row], pml[1, row]
        for i in range(width):
            between[i] = decay * between[i] + gain * (here[i] - up[i])
    for row in range(PML_CELLS):
        k = (first + row) * width
        up, here, down = now[k - width : k], now[k : k + width], now[k + width : k + 2 * width]
        above, below, at = memory[0, row], memory[0, row + 1], memory[1, row]
        target, weight = out[k : k + width], drive[k : k + width]
        decay, gain = pml[2, row], pml[3, row]
        for i in range(width):
            change = below[i] - above[i]
            stored = decay * at[i] + gain * (up[i] + down[i] - np.float32(2) * here[i] + change)
            at[i] = stored
            target[i] += weight[i] * (change + stored)


@_kernel
def _shoot(
    keep: np.ndarray,
    drive: np.ndarray,
    pml: np.ndarray,
    pulse: np.ndarray,
    live_rows: np.ndarray,
    source: int,
    receivers: np.ndarray,
) -> np.ndarray:
    height, width = keep.shape
    keep, drive = keep.copy().ravel(), drive.copy().ravel()  # Numba aligns its own arrays for vector loads
    # A floor far below rounding keeps the quiet cells away from denormals, which are slow.
    now = np.full(height * width, 1e-18, np.float32)
    now[::3] = 0
    old = now.copy()
    sides = np.zeros((2, (height + 1) * _STRIP), np.float32)
    top = np.zeros((2, PML_CELLS + 1, width), np.float32)
    bottom = np.zeros_like(top)
    top_pml = np.zeros((4, PML_CELLS + 1), np.float32)
    top_pml[:, :PML_CELLS] = pml[0, :, PML_CELLS:]
    bottom_first = height - 1 - PML_CELLS
    record = np.zeros((len(pulse), len(receivers)), np.float32)
    for step in range(len(pulse)):
        for r in range(len(receivers)):
            record[step, r] = now[receivers[r]]
        rows = live_rows[step] if live_rows[step] < bottom_first else height - 1
        _advance(now, old, keep, drive, width, rows * width)
        _absorb_sides(now, old, drive, sides, pml[1], width, rows)
        _absorb_rows(now, old, drive, top, top_pml, width, 1)
        if rows == height - 1:
            _absorb_rows(now, old, drive, bottom, pml[2], width, bottom_first)
        old[source] += drive[source] * pulse[step]
        now, old = old, now
    return record
