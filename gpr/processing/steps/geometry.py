"""Steps that choose, reorder or respace samples and traces."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gpr.errors import InputError
from gpr.processing.engine.bad_traces import mended
from gpr.processing.engine.blocks import LazyLine, Rearranged
from gpr.processing.engine.fusion import linear
from gpr.processing.engine.operators import Banded, resample_taps, sinc_taps
from gpr.processing.engine.step import Count, Index, Number, Positive, Step, interval_ns, spacing_m, times_ns
from gpr.processing.estimators.track import at_traces, known_positions, walked_m
from gpr.processing.steps.time_zero import starting_later
from gpr.radargram import ControlPoint, Fix, Header

Position = TypeVar("Position", Fix, ControlPoint)

MOST_SAMPLES = 65_536
#: Resampling makes a line at most this many times longer or shorter.
_MOST_STRETCH = 100


def _marks(places: Iterable[float], count: int) -> tuple[int, ...]:
    return tuple(sorted({round(place) for place in places if 0 <= round(place) < count}))


def _moved(
    line: LazyLine, place_of: Callable[[np.ndarray], np.ndarray], count: int, bends: ArrayLike = ()
) -> Header:
    """The header for `count` traces, among which `place_of` gives each old trace's place.

    That function is straight between the old traces in `bends`.
    """
    header, origin, ends = line.header, line.header.origin, (0, line.shape[1] - 1)
    old = np.union1d(origin.traces or ends, bends)
    read = np.interp(old, origin.traces, origin.read_traces) if origin.traces else old
    places, order = np.unique(place_of(old.astype(float)), return_index=True)
    return replace(
        header,
        origin=origin._replace(traces=tuple(places.tolist()), read_traces=tuple(read[order].tolist())),
        marks=_marks(place_of(np.array(header.marks, float)).tolist(), count),
        fixes=_moved_positions(header.fixes, place_of, count),
        control_points=_moved_positions(header.control_points, place_of, count),
    )


def _moved_positions(
    positions: tuple[Position, ...], place_of: Callable[[np.ndarray], np.ndarray], count: int
) -> tuple[Position, ...]:
    """Those that fall off the line give one at its end, so that a crop between two keeps its track."""
    if len(positions) < 2:
        return ()
    table = np.array(positions, float)
    table[:, 0] = place_of(table[:, 0])
    table = table[np.argsort(table[:, 0], kind="stable")]
    if table[-1, 0] < -0.5 or table[0, 0] > count - 0.5:
        return ()
    traces = np.unique(np.clip(table[:, 0].round(), 0, count - 1))
    columns = (at_traces(table[:, 0], column, traces).tolist() for column in table.T[1:])
    return tuple(
        type(positions[0])(int(trace), first, second, None if np.isnan(height) else height)
        for trace, first, second, height in zip(traces, *columns, strict=True)
        if not np.isnan(first)
    )


def _between(axis: np.ndarray, low: float | None, high: float | None, unit: str) -> tuple[int, int]:
    """The indices of an even axis from `low` to `high`, ends included."""
    slack = 1e-6 * (axis[-1] - axis[0]) / len(axis)
    start = 0 if low is None else int(np.searchsorted(axis, low - slack))
    stop = len(axis) if high is None else int(np.searchsorted(axis, high + slack, side="right"))
    if start >= stop:
        raise InputError(f"nothing is left; the line runs from {axis[0]:g} to {axis[-1]:g} {unit}")
    return start, stop


@Step
def crop(
    line: LazyLine,
    *,
    from_ns: Number | None = None,
    to_ns: Number | None = None,
    from_m: Number | None = None,
    to_m: Number | None = None,
    from_trace: Index | None = None,
    to_trace: Index | None = None,
) -> LazyLine:
    """Keep a range of times, and of distances or trace numbers (from 0). Both ends are included.

    Times count from time zero once it is set. Distance starts again from the first trace kept.
    """
    first, last = _between(np.arange(line.shape[1]), from_trace, to_trace, "in trace numbers")
    if from_m is not None or to_m is not None:
        if from_trace is not None or to_trace is not None:
            raise InputError("give the range in metres or in traces, not both")
        first, last = _between(spacing_m(line) * np.arange(line.shape[1]), from_m, to_m, "m")
    whole, header = line, line.header
    if last - first < line.shape[1]:
        line = Rearranged(
            _moved(line, lambda trace: trace - first, last - first),
            (line.shape[0], last - first),
            lambda start, stop: whole.block(first + start, first + stop),
            line.block_traces,
            lambda traces: whole.thinned(first + traces),
        )
    top, bottom, start_ns = 0, line.shape[0], header.start_ns
    if from_ns is not None or to_ns is not None:
        top, bottom = _between(times_ns(line), from_ns, to_ns, "ns")
        start_ns = None if start_ns is None else float(times_ns(line)[top])
    header = starting_later(line.header, top * (header.dt_ns or 0), start_ns)
    return linear(line, lambda traces: traces[top:bottom], header)


@Step
def reverse(line: LazyLine) -> LazyLine:
    """Turn the line end for end, for a run made against the chainage."""
    count = line.shape[1]
    return Rearranged(
        _turned(_moved(line, lambda trace: count - 1 - trace, count)),
        line.shape,
        lambda start, stop: np.asfortranarray(line.block(count - stop, count - start)[:, ::-1]),
        line.block_traces,
        lambda traces: line.thinned(count - 1 - traces),
    )


def _turned(header: Header) -> Header:
    """Right becomes left, and ahead behind."""
    cross_m, along_m = header.cross_offset_m, header.along_offset_m
    return replace(header, cross_offset_m=cross_m and -cross_m, along_offset_m=along_m and -along_m)


@Step
def stack(line: LazyLine, *, traces: Count = 2) -> LazyLine:
    """Replace each run of `traces` traces by its mean. Dead and clipped ones are left out."""
    if traces > _MOST_STRETCH * 10:
        raise InputError(f"traces is {traces}, but the limit is {_MOST_STRETCH * 10}")
    sound, count = mended(line), -(-line.shape[1] // traces)

    def block(start: int, stop: int) -> np.ndarray:
        given = sound.block(start * traces, min(stop * traces, line.shape[1])).T
        runs = np.pad(given, ((0, -len(given) % traces), (0, 0))).reshape(stop - start, traces, -1)
        alive = runs.any(axis=2).sum(axis=1, dtype=np.float32)
        return (runs.sum(axis=1) / np.maximum(alive, 1)[:, None]).T

    header = _moved(line, lambda trace: (trace - (traces - 1) / 2) / traces, count)
    header = replace(header, dx_m=header.dx_m and header.dx_m * traces)
    return Rearranged(
        header,
        (line.shape[0], count),
        block,
        sound.block_traces // traces,
        lambda runs: line.thinned(runs * traces),
    )


@Step
def resample(line: LazyLine, *, dt_ns: Positive | None = None, dx_m: Positive | None = None) -> LazyLine:
    """Change the time between samples, the distance between traces, or both, without aliasing."""
    if not dt_ns and not dx_m:
        raise InputError("give dt_ns, dx_m or both")
    if dt_ns:
        old_ns = interval_ns(line)
        samples = int((line.shape[0] - 1) * old_ns / dt_ns + 1e-6) + 1
        if not 2 <= samples <= MOST_SAMPLES:
            raise InputError(f"dt_ns={dt_ns:g} gives {samples} samples, and 2 to {MOST_SAMPLES} are allowed")
        taps = resample_taps(line.shape[0], old_ns, dt_ns * np.arange(samples))
        line = linear(line, Banded(*taps), replace(line.header, dt_ns=dt_ns))
    if dx_m:
        last = line.shape[1] - 1
        line = respaced(line, np.array([0, last]), np.array([0, last * spacing_m(line)]), dx_m)
    return line


@Step
def distance(
    line: LazyLine, *, mark_spacing_m: Positive | None = None, dx_m: Positive | None = None
) -> LazyLine:
    """Space the traces evenly, by marks made every `mark_spacing_m`, or else by the line's positions.

    The result runs from the first mark or position to the last, since nothing tells the distance outside
    them. Marks that look missed or doubled stop the step. `dx_m` defaults to about the traces' mean spacing.
    """
    if mark_spacing_m is None:
        if not (line.header.fixes or line.header.control_points):
            raise InputError(
                "the line has no positions; write distance:mark_spacing_m=VALUE to use its marks"
            )
        known, known_m = walked_m(known_positions(line.header))
        dx_m = dx_m or float(f"{known_m[-1] / (known[-1] - known[0]):.2g}")
        return respaced(line, known, known_m, dx_m, pauses=True).choosing(dx_m=dx_m)
    marks = np.array(sorted(set(line.header.marks)))
    if len(marks) < 2:
        raise InputError(f"the line has {len(marks)} mark(s), and two or more are needed")
    gaps = np.diff(marks)
    for index, gap in enumerate(gaps):
        # Against its neighbours, because the pace changes along a line.
        usual = np.median(gaps[max(index - 3, 0) : index + 4]) if len(gaps) > 2 else gaps[index - 1]
        if not 0.5 < gap / usual < 1.7:
            raise InputError(
                f"the marks at traces {marks[index]} and {marks[index + 1]} are {gap} traces apart, against "
                f"about {usual:.0f} nearby, so one looks {'missed' if gap > usual else 'doubled'}; "
                "crop the line to a stretch with sound marks"
            )
    dx_m = dx_m or mark_spacing_m / round(gaps.mean())
    return respaced(line, marks, mark_spacing_m * np.arange(len(marks)), dx_m).choosing(dx_m=dx_m)


def respaced(
    line: LazyLine, known: np.ndarray, known_m: np.ndarray, dx_m: float, pauses: bool = False
) -> LazyLine:
    """A trace every `dx_m`, given the distances of some traces and an even pace between them.

    With `pauses`, the antenna may have stood still for any number of traces.
    """
    strides = dx_m * np.diff(known) / np.maximum(np.diff(known_m), 1e-12)
    if pauses:
        mean = dx_m * (known[-1] - known[0]) / known_m[-1]
        strides = np.clip(strides, mean / 2, mean * 2)
    if not 1 / _MOST_STRETCH <= strides.min() <= strides.max() <= _MOST_STRETCH:
        raise InputError(f"dx_m={dx_m:g} is not within a factor of {_MOST_STRETCH} of the traces' spacing")
    sound, count = mended(line), int(known_m[-1] / dx_m + 1e-6) + 1

    def block(start: int, stop: int) -> np.ndarray:
        at_m = dx_m * np.arange(start, stop)
        stretch = np.clip(np.searchsorted(known_m, at_m, side="right") - 1, 0, len(strides) - 1)
        indices, weights = sinc_taps(line.shape[1], np.interp(at_m, known_m, known), strides[stretch])
        low = int(indices.min())
        return Banded(indices - low, weights).across(sound.block(low, int(indices.max()) + 1))

    def place_of(traces: np.ndarray) -> np.ndarray:
        within = np.clip(traces, known[0], known[-1])
        beyond = (traces - within) / np.where(traces < within, strides[0], strides[-1])
        return np.interp(within, known, known_m) / dx_m + beyond

    marks = _marks(np.minimum(np.interp(line.header.marks, known, known_m) / dx_m, count - 1), count)
    header = replace(_moved(line, place_of, count, known), dx_m=dx_m, marks=marks)
    return Rearranged(
        header,
        (line.shape[0], count),
        block,
        int(sound.block_traces / max(strides.max(), 1)),
        lambda traces: line.thinned(np.interp(dx_m * traces, known_m, known).round().astype(int)),
    )
