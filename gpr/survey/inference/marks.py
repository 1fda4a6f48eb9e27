"""Which distance each of an operator's marks stands for, when some were missed or doubled."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gpr.errors import InputError
from gpr.phrases import Notice

#: Gaps between marks, over the usual one nearby: a second press of one mark, and a mark that was missed.
_DOUBLED, _MISSED = 0.3, 1.6
#: Two gaps are one with a stray press in it, if each is under the first and their sum under the second.
_STRAY = (0.8, 1.25)
#: An unmarked end of the record may stand for a mark if its pace is this near the usual one.
_EVEN = (0.65, 1.45)
_NEIGHBOURS = 4
_REMEDY = "correct end or mark_spacing_m, or list each mark's chainage under marks"


@dataclass(frozen=True)
class Marked:
    traces: np.ndarray
    #: From the first of them.
    distances_m: np.ndarray
    notices: tuple[Notice, ...]


def read_marks(
    marks: tuple[int, ...],
    n_traces: int,
    spacing_m: float,
    length_m: float | None,
    first_round_m: float,
    wheel_dx_m: float | None,
) -> Marked:
    """Raises `InputError` where the marks allow more than one reading, or none.

    `first_round_m` is the distance from the start to the first chainage that is a multiple of the spacing.
    """
    by_wheel = spacing_m / wheel_dx_m if wheel_dx_m else None
    traces, notices = _without_doubles(np.array(marks), by_wheel)
    if len(traces) < 2:
        raise InputError(f"it has {len(traces)} usable mark(s), and two or more are needed")
    if length_m is None:
        return _open_ended(traces, spacing_m, by_wheel, notices)
    readings = []
    for places_m in _layouts(length_m, spacing_m, first_round_m):
        for lead, tail in product((False, True), repeat=2):
            known = np.concatenate([[0] * lead, traces, [n_traces - 1] * tail]).astype(int)
            if np.diff(known).min() > 0 and (fit := _fit(known, places_m, spacing_m, by_wheel, lead, tail)):
                readings.append((fit[0], known, places_m[fit[1]], fit[1], lead, tail))
    readings.sort(key=lambda reading: reading[0])
    if not readings:
        raise InputError(
            f"its {len(traces)} marks, {spacing_m:g} m apart, do not fit the {length_m:g} m from start to "
            f"end; {_REMEDY}"
        )
    if len(readings) > 1 and readings[1][0] - readings[0][0] < 0.25:
        raise InputError(
            f"its {len(traces)} marks fit the {length_m:g} m from start to end in two ways; {_REMEDY}"
        )
    _, known, distances_m, indices, lead, tail = readings[0]
    notices += [Notice("mark_first")] * lead + [Notice("mark_last")] * tail
    return Marked(known, distances_m, (*notices, *_told(known, distances_m, np.diff(indices))))


def _usual(values: np.ndarray) -> np.ndarray:
    """For each, the median of those round it, because the pace changes along a line."""
    usual = np.empty(len(values))
    for i in range(len(values)):
        near = np.sort(values[max(i - _NEIGHBOURS, 0) : i + _NEIGHBOURS + 1])
        usual[i] = near[(len(near) - 1) // 2]  # the lower one, since missed marks make gaps longer
    return usual


def _without_doubles(marks: np.ndarray, by_wheel: float | None) -> tuple[np.ndarray, list[Notice]]:
    gaps = np.diff(marks)
    if not len(gaps):
        return marks, []
    # Without the slivers, so that it holds even if every mark was pressed twice or held down.
    typical = by_wheel or np.median(gaps[gaps > 0.1 * np.quantile(gaps[gaps >= min(gaps.max(), 2)], 0.75)])
    kept = marks[np.append(True, gaps >= _DOUBLED * typical)]
    gaps = np.diff(kept)
    usual = by_wheel or np.maximum(_usual(gaps), typical if len(gaps) <= 2 * _NEIGHBOURS else 0)
    ratios, strays = gaps / usual, list[int]()
    for i in range(1, len(gaps)):
        pair = ratios[i - 1 : i + 1]
        if pair.max() < _STRAY[0] and pair.sum() < _STRAY[1] and i - 1 not in strays:
            strays.append(i)
    kept = np.delete(kept, strays)
    # A button held down marks a run of traces, which is one press.
    extra = np.setdiff1d(np.setdiff1d(marks, kept), marks + 1)
    return kept, [Notice("mark_doubled", {"trace": str(mark)}) for mark in extra]


def _layouts(length_m: float, spacing_m: float, first_round_m: float) -> list[np.ndarray]:
    """Where marks may have been made: every spacing from the start, or at the round chainages."""
    if length_m / spacing_m > 1e6:
        raise InputError(f"marks every {spacing_m:g} m are too many for {length_m:g} m")
    layouts = {
        tuple(np.unique(np.round([0, *np.arange(first_m, length_m, spacing_m), length_m], 3)))
        for first_m in (0.0, first_round_m)
    }
    return [np.array(layout) for layout in sorted(layouts)]


def _fit(
    traces: np.ndarray, places_m: np.ndarray, spacing_m: float, by_wheel: float | None, lead: bool, tail: bool
) -> tuple[float, np.ndarray] | None:
    """What it costs to believe that these traces run from the first place to the last, and their places."""
    gaps = np.diff(traces)
    usual = np.full(len(gaps), by_wheel) if by_wheel else _usual(gaps)
    steps = np.ones(len(gaps), int)
    missing = len(places_m) - len(traces)
    if missing:
        steps = np.where(gaps / usual >= _MISSED, np.round(gaps / usual), 1).astype(int)
    if steps.sum() != len(places_m) - 1:
        return None
    indices = np.append(0, np.cumsum(steps))
    paces = gaps / np.diff(places_m[indices]) * spacing_m
    paces /= usual if by_wheel else _usual(paces)
    low, high = _EVEN
    if any(is_added and not low < pace < high for is_added, pace in ((lead, paces[0]), (tail, paces[-1]))):
        return None
    if by_wheel and np.abs(np.log(paces)).max() > np.log(high):
        return None
    return float(np.abs(np.log(paces)).sum()) + 0.3 * (lead + tail), indices


def _open_ended(
    traces: np.ndarray, spacing_m: float, by_wheel: float | None, notices: list[Notice]
) -> Marked:
    gaps = np.diff(traces)
    ratios = gaps / (by_wheel or _usual(gaps))
    steps = np.maximum(np.round(ratios), 1).astype(int)
    # With no wheel and no end, a long gap may be a missed mark or a halt, and nothing tells which.
    odd = np.abs(ratios - steps) > 0.15 if by_wheel else (ratios >= _MISSED) | (ratios < 0.5)
    if odd.any():
        i = int(odd.argmax())
        raise InputError(
            f"the marks at traces {traces[i]} and {traces[i + 1]} are {ratios[i]:.1f} times as far apart as "
            "usual, so one may be missed or doubled; give its end, or list each mark's chainage under marks"
        )
    steps = steps if by_wheel else np.ones_like(steps)
    distances_m = spacing_m * np.append(0, np.cumsum(steps))
    return Marked(traces, distances_m, (*notices, *_told(traces, distances_m, steps)))


def _told(traces: np.ndarray, distances_m: np.ndarray, steps: np.ndarray) -> list[Notice]:
    paces = np.diff(traces) / np.diff(distances_m)
    ratios = paces / _usual(paces)
    notices = []
    for i, (step, ratio) in enumerate(zip(steps, ratios, strict=True)):
        values = {"first": str(traces[i]), "last": str(traces[i + 1])}
        if step > 1:
            notices.append(Notice("mark_missed", values | {"count": str(step - 1)}))
        elif not 1 / _MISSED < ratio < _MISSED:
            notices.append(Notice("mark_pace", values | {"ratio": f"{ratio:.1f}"}))
    return notices
