"""The time loop of `fdtd` on an NVIDIA GPU: all shots of a line at once, each in one block of threads."""

import numpy as np
from numba import cuda

from gpr.simulate.fdtd import PML_CELLS, Shots

_STRIP = 2 * PML_CELLS
#: Two blocks share a multiprocessor, so one works while the other waits at a barrier.
THREADS = 512
#: A thread reads this many rows before it writes any, so that their loads overlap.
_ROWS = 4


@cuda.jit(device=True, fastmath=True)
def _absorb(
    now: np.ndarray, k: int, stride: int, memory: np.ndarray, m: int, pml: np.ndarray, i: int
) -> float:
    """What the layer adds to the curvature along one axis, at node `i` of a strip.

    A node keeps its own copy of the memory on both sides of it, and so needs nothing from another thread.
    """
    rise, next_rise = now[k] - now[k - stride], now[k + stride] - now[k]
    before = pml[0, i] * memory[0, m] + pml[1, i] * rise
    after = pml[0, i + 1] * memory[1, m] + pml[1, i + 1] * next_rise
    stored = pml[2, i] * memory[2, m] + pml[3, i] * (next_rise - rise + after - before)
    memory[0, m], memory[1, m], memory[2, m] = before, after, stored
    return after - before + stored


@cuda.jit(fastmath=True)
def _shoot(
    keep: np.ndarray,
    drive: np.ndarray,
    pml: np.ndarray,
    pulse: np.ndarray,
    starts: np.ndarray,
    live_rows: np.ndarray,
    source: int,
    receivers: np.ndarray,
    fields: np.ndarray,
    memories: np.ndarray,
    record: np.ndarray,
) -> None:
    shot, column, team = cuda.blockIdx.x, cuda.threadIdx.x, cuda.threadIdx.y
    width, teams, height = cuda.blockDim.x, cuda.blockDim.y, len(keep)
    thread, start, bottom_first = team * width + column, starts[shot], height - 1 - PML_CELLS
    now, old, memory = fields[shot, 0], fields[shot, 1], memories[shot]
    fresh = cuda.local.array(_ROWS, np.float32)
    for step in range(len(pulse)):
        if thread < len(receivers):
            record[shot, step, thread] = now[receivers[thread]]
        rows = live_rows[shot, step] if live_rows[shot, step] < bottom_first else height - 1
        for first in range(1 + _ROWS * team, rows, _ROWS * teams):
            for i in range(_ROWS):
                row = min(first + i, rows - 1)
                k = row * width + column
                around = (now[k - width] + now[k + width]) + (now[k - 1] + now[k + 1])
                motion = keep[row, start + column] * (now[k] - old[k])
                fresh[i] = now[k] + motion + drive[row, start + column] * (around - np.float32(4) * now[k])
            for i in range(_ROWS):
                old[min(first + i, rows - 1) * width + column] = fresh[i]
        cuda.syncthreads()
        for m in range(2 * _STRIP + thread, rows * _STRIP, width * teams):
            row, x = m // _STRIP, m % _STRIP - PML_CELLS
            k = row * width + x
            weight = drive[row, start + x] if x >= 0 else drive[row - 1, start + width + x]
            old[k] += weight * _absorb(now, k, 1, memory, m, pml[1], m % _STRIP)
        cuda.syncthreads()  # the corners are in both layers
        for i in range(team, _STRIP if rows == height - 1 else PML_CELLS, teams):
            is_top = i < PML_CELLS
            row = 1 + i if is_top else bottom_first + i - PML_CELLS
            k, m = row * width + column, height * _STRIP + i * width + column
            extra = _absorb(now, k, width, memory, m, pml[0 if is_top else 2], (i + PML_CELLS) % _STRIP)
            old[k] += drive[row, start + column] * extra
        if thread == 0:
            old[source] += drive[source // width, start + source % width] * pulse[step]
        cuda.syncthreads()
        now, old = old, now


def shoot_all(shots: Shots) -> np.ndarray:
    """As `fdtd.shoot_all`."""
    count, height, width = len(shots.starts), len(shots.keep), shots.width
    pml = np.pad(shots.pml, ((0, 0), (0, 0), (0, 1)))  # nothing is absorbed past a strip's end
    given = (shots.keep, shots.drive, pml, shots.pulse, shots.starts, shots.live_rows)
    record = cuda.device_array((count, len(shots.pulse), len(shots.receivers)), np.float32)
    _shoot[count, (width, max(THREADS // width, 1))](
        *map(cuda.to_device, given),
        shots.source,
        cuda.to_device(shots.receivers),
        _zeros(count, 2, height * width),
        _zeros(count, 3, (height + width) * _STRIP),
        record,
    )
    return record.copy_to_host()


@cuda.jit
def _clear(values: np.ndarray) -> None:
    for k in range(cuda.grid(1), len(values), cuda.gridsize(1)):
        values[k] = 0


def _zeros(*shape: int) -> np.ndarray:
    values = cuda.device_array(shape, np.float32)
    _clear[shape[0], THREADS](values.ravel())
    return values
