"""Figures as Markdown tables."""

from collections.abc import Sequence
from typing import NamedTuple

_COLUMNS = (
    "Work",
    "Input",
    "Peer",
    "Python",
    "Peer's",
    "Ratio",
    "Command",
    "Peer's",
    "Ratio",
    "Growth",
    "Note",
)


class Figure(NamedTuple):
    seconds: float
    peak_mb: float | None = None


class Row(NamedTuple):
    work: str
    given: str
    #: In any unit that this work's other rows share; 0 where growth means nothing.
    size: float = 0
    peer: str = ""
    call: Figure | None = None
    peer_call: Figure | None = None
    command: Figure | None = None
    peer_command: Figure | None = None
    note: str = ""

    @classmethod
    def from_json(cls, values: list) -> "Row":
        return cls._make(Figure(*value) if isinstance(value, list) else value for value in values)


def markdown(rows: Sequence[Row]) -> str:
    """Columns that no row fills are left out."""
    body = [_cells(row, before) for row, before in zip(rows, [None, *rows], strict=False)]
    kept = [index for index in range(len(_COLUMNS)) if any(cells[index] for cells in body)]
    head, *lines = ("| " + " | ".join(cells[index] for index in kept) + " |" for cells in (_COLUMNS, *body))
    return "\n".join([head, "|---" * len(kept) + "|", *lines])


def _cells(row: Row, before: Row | None) -> list[str]:
    smaller = before if before and before.work == row.work and before.size < row.size else None
    return [
        "" if smaller else row.work,
        row.given,
        row.peer,
        *_side_by_side(row.call, row.peer_call),
        *_side_by_side(row.command, row.peer_command),
        _growth(row, smaller) if smaller else "",
        row.note,
    ]


def _side_by_side(ours: Figure | None, theirs: Figure | None) -> tuple[str, str, str]:
    if not (ours and theirs):
        return _figure(ours), _figure(theirs), ""
    ratio = theirs.seconds / ours.seconds
    return _figure(ours), _figure(theirs), f"**{_number(ratio)}**" if ratio < 1 else _number(ratio)


def _growth(row: Row, smaller: Row) -> str:
    """Of the Python call where there is one, since starting a process hides it."""
    large, small = (row.call, smaller.call) if row.call and smaller.call else (row.command, smaller.command)
    if not (large and small and row.size and smaller.size):
        return ""
    return f"{_number(large.seconds / small.seconds)} for {row.size / smaller.size:,.0f}"


def _figure(figure: Figure | None) -> str:
    if not figure:
        return ""
    seconds, peak_mb = figure
    time = f"{_number(seconds)} s" if seconds >= 1 else f"{_number(1000 * seconds)} ms"
    return f"{time}, {peak_mb:,.0f} MB" if peak_mb else time


def _number(value: float) -> str:
    return f"{value:,.{0 if value >= 10 else 1 if value >= 1 else 2}f}"
