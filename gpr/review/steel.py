"""From a person's changes to a line's bars or arches, to edits of the files that are shown there."""

from collections.abc import Sequence

import numpy as np

from gpr.errors import InputError
from gpr.review.edits import SteelEdit, SteelKind
from gpr.review.placing import check_finite, shown_files, source_of
from gpr.survey.grading.coverage import unassessed_for
from gpr.survey.grading.results import LineResult
from gpr.survey.grading.spans import covers

MOST_PIECES = 5_000
#: An edit of one piece also speaks for this much of the line on either side, so that the same piece is not
#: counted twice when another model puts it a little further on.
_REACH_M: dict[SteelKind, float] = {"rebar": 0.05, "arches": 0.2}
_REACH_TRACES = 2.0
#: The page knows places to a hundredth.
_SAME_PLACE = 0.011


def added(line: LineResult, kind: SteelKind, place: float, time: float) -> list[SteelEdit]:
    places = _places(line, kind)
    if (np.abs(places - place) < _SAME_PLACE).any():
        raise InputError("there is a piece at that place already; move it, or delete it")
    return _edits(line, kind, _around(line, kind, places, place), [(place, time)])


def removed(line: LineResult, kind: SteelKind, start: float, end: float) -> list[SteelEdit]:
    """All the pieces of a stretch, or the one at a place."""
    span = (start, end) if start != end else _take(line, kind, start)[0]
    return _edits(line, kind, span, [])


def moved(line: LineResult, kind: SteelKind, old: float, place: float, time: float) -> list[SteelEdit]:
    span, others = _take(line, kind, old)
    if (np.abs(others - place) < _SAME_PLACE).any():
        raise InputError("there is another piece at that place")
    return _edits(line, kind, span, []) + _edits(
        line, kind, _around(line, kind, others, place), [(place, time)]
    )


def filled(
    line: LineResult, kind: SteelKind, start: float, end: float, times: tuple[float, float], spacing: float
) -> list[SteelEdit]:
    """An even row from the first piece to the last, as near to `spacing` as fits, in place of any there."""
    check_finite(start, end, *times, spacing)
    first, last = sorted(zip((start, end), times, strict=True))
    steps = (last[0] - first[0]) / spacing if spacing >= _SAME_PLACE else 0
    if not 0.5 < steps < MOST_PIECES - 1:
        raise InputError(f"a spacing of {spacing:g} does not give a row of 2 to {MOST_PIECES:,} pieces there")
    pieces = np.linspace(first, last, round(steps) + 1).tolist()
    half = (last[0] - first[0]) / round(steps) / 2
    return _edits(line, kind, (first[0] - half, last[0] + half), pieces)


def restored(line: LineResult, kind: SteelKind, start: float, end: float) -> list[SteelEdit]:
    return _edits(line, kind, (start, end), None)


def _places(line: LineResult, kind: SteelKind) -> np.ndarray:
    return (line.rebar if kind == "rebar" else line.arches).at


def _reach(line: LineResult, kind: SteelKind) -> float:
    return _REACH_M[kind] if line.has_metres else _REACH_TRACES


def _take(line: LineResult, kind: SteelKind, place: float) -> tuple[tuple[float, float], np.ndarray]:
    """The stretch that holds the piece at a place and no other, and the places of the others."""
    places = _places(line, kind)
    distances = np.abs(places - place)
    if not (distances <= _reach(line, kind)).any():
        raise InputError("there is no such piece at that place")
    others = np.delete(places, nearest := distances.argmin())
    return _around(line, kind, others, float(places[nearest])), others


def _around(line: LineResult, kind: SteelKind, others: np.ndarray, place: float) -> tuple[float, float]:
    reach = max(float(np.min(np.abs(others - place) / 2, initial=_reach(line, kind))), 1e-6)
    return place - reach, place + reach


def _edits(
    line: LineResult, kind: SteelKind, span: tuple[float, float], pieces: Sequence[Sequence[float]] | None
) -> list[SteelEdit]:
    places, times = np.reshape(pieces or [], (-1, 2)).T
    check_finite(*places, *times)
    if covers(unassessed_for(line.gaps, kind), places).any():
        raise InputError(f"the report counts no {kind} there, since that stretch is not assessed for them")
    edits, is_left = [], np.ones(len(places), bool)
    for file, spans in shown_files(line, *span):
        for shown in spans:
            inside = is_left & covers(shown[None], places)
            is_left &= ~inside
            traces, samples = file.placement.trace(places[inside]), file.sample(times[inside])
            if ((samples < 0) | (samples > file.shape[0] - 1)).any():
                raise InputError("steel must lie inside the record")
            own = None if pieces is None else tuple(zip(traces.tolist(), samples.tolist(), strict=True))
            edits.append(
                SteelEdit(source_of(file), tuple(sorted(file.placement.trace(shown).tolist())), kind, own)
            )
    if is_left.any():
        raise InputError("the line has no data there")
    return edits
