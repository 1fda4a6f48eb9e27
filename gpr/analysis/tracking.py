"""Following a reflector from trace to trace."""

import numpy as np

from gpr.errors import InputError
from gpr.physics import period_ns, wavelength_m
from gpr.processing.engine.blocks import LazyLine
from gpr.processing.engine.step import interval_ns
from gpr.processing.estimators.direct_wave import vertex
from gpr.processing.steps.spectrum import with_antenna
from gpr_utils.jit import cached_njit

#: A trace holds the echo if it is this like the last ones, and this strong against them and the first.
_LEAST_LIKENESS, _LEAST_OF_RECENT, _LEAST_OF_FIRST = 0.7, 0.35, 0.15
#: The lobe keeps this part of its height against its neighbours, or it has become the side lobe of another.
_LEAST_PROMINENCE = 0.6
#: How much of the remembered pulse and dip each trace replaces.
_LEARNING = 0.15
#: The echo is lost once it has been missing for about this far, in wavelengths, or this many traces.
_LOST_WAVELENGTHS, _LOST_TRACES = 0.5, (3, 25)


def follow(line: LazyLine, trace: int, row: float) -> tuple[int, np.ndarray]:
    """The first trace, and the row in each from there, of the strongest lobe within a third of a period."""
    line, mhz = with_antenna(line)
    period = period_ns(mhz) / interval_ns(line)
    seed, reach = line.traces(trace, trace + 1)[:, 0], max(round(period / 3), 1)
    height = np.pad(np.abs(seed), 1, constant_values=np.inf)
    lobes = np.flatnonzero((height[1:-1] >= height[:-2]) & (height[1:-1] > height[2:]))
    lobes = lobes[np.abs(lobes - row) <= reach + 0.5]
    if not len(lobes):
        raise InputError("there is no echo at that place")
    peak, half = int(lobes[np.abs(seed[lobes]).argmax()]), max(round(0.75 * period), 2)
    sign, dx_m = float(np.sign(seed[peak])), line.header.dx_m
    patience = np.clip(_LOST_WAVELENGTHS * wavelength_m(mhz) / dx_m, *_LOST_TRACES) if dx_m else 8.0
    first = peak + float(vertex(sign * seed[:, None], np.array([peak]))[0])

    def one_way(spans: list[tuple[int, int]], way: int) -> np.ndarray:
        pulse = (sign * np.pad(seed, half)[peak : peak + 2 * half + 1]).astype(float)
        state, parts = (
            np.array([first, 0, 0, 0, np.linalg.norm(pulse), pulse[half] / np.abs(pulse).max()]),
            [np.empty((0, 2))],
        )
        for start, stop in spans:
            traces = np.ascontiguousarray(sign * line.traces(start, stop).T[::way], np.float32)
            parts.append(_advance(traces, pulse, state, max(period / 4, 1.5), float(patience)))
            if len(parts[-1]) < stop - start:
                break
        rows, doubt = np.concatenate(parts).T
        # What came after the last sure trace was only the search for a lost echo.
        sure = np.flatnonzero(doubt == 0)
        return rows[: sure[-1] + 1 if len(sure) else 0]

    before, after = one_way(line.spans(0, trace)[::-1], -1), one_way(line.spans(trace + 1, line.shape[1]), 1)
    rows = np.concatenate([before[::-1], [first], after])
    found = np.flatnonzero(np.isfinite(rows))
    return trace - len(before), np.interp(np.arange(len(rows)), found, rows[found])


@cached_njit(nogil=True)
def _advance(
    traces: np.ndarray, pulse: np.ndarray, state: np.ndarray, reach: float, patience: float
) -> np.ndarray:
    """For each trace until the echo is lost, its row (NaN if it is missing) and the doubt so far.

    `state` is the last row, the dip, the doubt, the traces since that row, and the first pulse's size
    and prominence. It and `pulse` are brought up to date.
    """
    result, half, samples = np.full((len(traces), 2), np.nan), len(pulse) // 2, traces.shape[1]
    window = np.zeros(len(pulse))
    for index in range(len(traces)):
        trace, best = traces[index], -1
        state[3] += 1
        expected = state[0] + state[1] * state[3]
        for row in range(max(int(np.ceil(expected - reach)), 1), min(int(expected + reach) + 1, samples - 1)):
            is_lobe = trace[row] > 0 and trace[row] >= trace[row - 1] and trace[row] > trace[row + 1]
            if is_lobe and (best < 0 or trace[row] > trace[best]):
                best = row
        is_found = False
        if best >= 0:
            match = energy = remembered = 0.0
            for at in range(len(pulse)):
                window[at] = trace[best - half + at] if 0 <= best - half + at < samples else 0.0
                match += window[at] * pulse[at]
                energy += window[at] ** 2
                remembered += pulse[at] ** 2
            size = match / np.sqrt(remembered)
            least = max(_LEAST_OF_RECENT * np.sqrt(remembered), _LEAST_OF_FIRST * state[4])
            is_found = size > least and size > _LEAST_LIKENESS * np.sqrt(energy)
            is_found = is_found and trace[best] > _LEAST_PROMINENCE * state[5] * np.abs(window).max()
        if is_found:
            above, top, below = trace[best - 1], trace[best], trace[best + 1]
            place = best + (below - above) / (2 * (2 * top - above - below))
            state[1] += _LEARNING * ((place - state[0]) / state[3] - state[1])
            state[0], state[2], state[3] = place, max(state[2] - 0.5, 0.0), 0.0
            # Doubtful traces teach nothing, or noise would become the pulse.
            if state[2] == 0:
                pulse += _LEARNING * (window - pulse)
            result[index, 0] = place
        else:
            state[2] += 1
            if state[2] > patience:
                return result[:index]
        result[index, 1] = state[2]
    return result
