"""Where along the tunnel each trace of a file was recorded."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from gpr.errors import InputError
from gpr.phrases import Notice
from gpr.radargram import Header
from gpr.survey.inference.marks import read_marks
from gpr.survey.survey import Entry

#: A wheel's length may be off the stated one by the first share unremarked, and by the second at most.
_WHEEL_SLIP = (0.02, 0.10)
#: Marks are pressed by eye, so a wheel is held to them only this closely.
_SLACK_M = 0.3


@dataclass(frozen=True)
class Placement:
    """Straight between knots. Places are the route's metres, metres from the start, or trace numbers."""

    #: `marks`, `wheel`, `given`, `stretched`, `ends`, or `none` where places are trace numbers.
    source: str
    #: They reach from the first trace to the last, so that all can be drawn.
    traces: tuple[float, ...]
    places: tuple[float, ...]
    #: The traces between which a place is known. Outside them it is a guess, and is never reported.
    known: tuple[float, float]
    notices: tuple[Notice, ...] = ()

    def place(self, trace: ArrayLike) -> np.ndarray:
        return np.asarray(np.interp(np.asarray(trace, float), self.traces, self.places))

    def trace(self, place: ArrayLike) -> np.ndarray:
        order = slice(None, None, -1 if self.places[0] > self.places[-1] else 1)
        return np.asarray(np.interp(np.asarray(place, float), self.places[order], self.traces[order]))

    @property
    def span(self) -> tuple[float, float]:
        low, high = sorted(self.place(self.known).tolist())
        return low, high

    @property
    def step(self) -> float:
        """The mean distance from a trace to the next."""
        return abs(self.places[-1] - self.places[0]) / (self.traces[-1] - self.traces[0])


def place(entry: Entry, header: Header, n_traces: int, plotted: tuple[int, int]) -> Placement:
    """`plotted` are the first and the last trace that hold radar data: an image may have margins."""
    start_m, way = entry.start_m or 0.0, -1 if entry.is_reversed else 1
    length_m = None if entry.end_m is None else abs(entry.end_m - start_m)
    notices: tuple[Notice, ...] = ()

    def through(source: str, traces: ArrayLike, distances_m: ArrayLike) -> Placement:
        return _extended(
            source, np.array(traces, float), start_m + way * np.array(distances_m), n_traces, header.dx_m
        )

    if entry.marks_m:
        if len(entry.marks_m) != len(header.marks):
            listed = ", ".join(map(str, header.marks[:30])) or "none"
            raise InputError(
                f"marks lists {len(entry.marks_m)} chainages, and the file has {len(header.marks)} marks "
                f"(at traces {listed})"
            )
        pairs = [
            (t, abs(m - start_m)) for t, m in zip(header.marks, entry.marks_m, strict=True) if m is not None
        ]
        return through("marks", *zip(*pairs, strict=True))
    if entry.mark_spacing_m and len(header.marks) > 1:
        first_round_m = round(-way * start_m % entry.mark_spacing_m, 3)
        try:
            read = read_marks(
                header.marks, n_traces, entry.mark_spacing_m, length_m, first_round_m, header.dx_m
            )
            return replace(through("marks", read.traces, read.distances_m), notices=read.notices)
        except InputError:
            if not header.dx_m:
                raise
            notices = (Notice("marks_unused"),)
    elif entry.mark_spacing_m and not header.dx_m:
        notices = (Notice("marks_absent"),)

    first, last = plotted[0], max(plotted[1], plotted[0] + 1)
    if header.dx_m:
        wheel_m = header.dx_m * (last - first)
        source = "given" if entry.reading.dx_m else "wheel"
        if length_m is not None:
            off_m = abs(wheel_m - length_m)
            if off_m > _WHEEL_SLIP[1] * length_m + _SLACK_M:
                raise InputError(
                    f"its traces cover {wheel_m:.1f} m, but its start and end are {length_m:g} m apart; "
                    "correct them or dx_m, or leave out end if the file is cut short"
                )
            if off_m > _WHEEL_SLIP[0] * length_m + header.dx_m:
                notices += (Notice("wheel_off", {"wheel": f"{wheel_m:.2f}", "length": f"{length_m:.2f}"}),)
            source, wheel_m = "stretched", length_m
        return replace(through(source, [first, last], [0, wheel_m]), notices=notices)
    if length_m is not None:
        return replace(through("ends", [first, last], [0, length_m]), notices=notices)
    if entry.has_chainage:
        raise InputError("it has a start, but nothing gives its length; give end, mark_spacing_m or dx_m")
    ends = (0.0, float(max(n_traces - 1, 1)))
    return Placement("none", ends, ends, ends, notices)


def _extended(
    source: str, traces: np.ndarray, places: np.ndarray, n_traces: int, dx_m: float | None
) -> Placement:
    """Go on past the outer knots: by the wheel, which knows, or at the last pace, which is a guess."""
    slopes = np.diff(places) / np.diff(traces)
    before, after = np.sign(slopes[[0, -1]]) * dx_m if dx_m else slopes[[0, -1]]
    last = max(n_traces - 1, traces[-1])
    known = (0, last) if dx_m and source == "marks" else (traces[0], traces[-1])
    if traces[0] > 0:
        traces, places = np.append(0, traces), np.append(places[0] - before * traces[0], places)
    if traces[-1] < last:
        traces, places = np.append(traces, last), np.append(places, places[-1] + after * (last - traces[-1]))
    return Placement(
        source, tuple(traces.tolist()), tuple(places.tolist()), (float(known[0]), float(known[1]))
    )
