"""Laying a survey's lines out in one plan, with x along them and y across."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpr.analysis.maps import is_in_metres
from gpr.analysis.naming import naming
from gpr.analysis.positions import has_positions, track
from gpr.errors import InputError, InputWarning, OptionError
from gpr.inputs import Input
from gpr.processing.estimators.track import NoTrackError
from gpr.radargram import Line

_MOST_KNOTS = 20_000


class Frame(NamedTuple):
    """Where the plan lies on the map. Places are complex numbers, east + i north."""

    crs: str | None
    origin: complex
    x_way: complex
    y_way: complex

    def on_map(self, x_m: np.ndarray, y_m: np.ndarray) -> np.ndarray:
        return self.origin + x_m * self.x_way + y_m * self.y_way

    def in_plan(self, places: np.ndarray) -> np.ndarray:
        away = places - self.origin
        return (away / self.x_way).real + 1j * (away / self.y_way).real


@dataclass(frozen=True, eq=False)
class Placed:
    """A processed line, and some of its traces with their places, x + i y. It is straight between them."""

    item: Input
    line: Line
    traces: np.ndarray
    places: np.ndarray


def run_of(item: Input, line: Line) -> tuple[Path, int]:
    """An array's channels share one run over the ground. A project file's lines do not."""
    return item.path, item.channel if line.header.cross_offset_m is None else 0


def on_a_grid(
    along: Sequence[tuple[Input, Line]], across: Sequence[tuple[Input, Line]], spacing_m: float, zigzag: bool
) -> list[Placed]:
    """One run every `spacing_m`, from a common baseline. Those `across` run along y, with x rising."""
    placed = []
    for lines, is_across in ((along, False), (across, True)):
        rows = {run: row for row, run in enumerate(dict.fromkeys(run_of(*one) for one in lines))}
        for item, line in lines:
            if not line.header.dx_m:
                raise InputError(
                    f"{item.label}: the trace spacing is unknown; give --dx-m, or the step distance"
                )
        lengths_m = [(line.shape[1] - 1) * (line.header.dx_m or 0) for _, line in lines]
        for (item, line), length_m in zip(lines, lengths_m, strict=True):
            row, header = rows[run_of(item, line)], line.header
            ends = np.array([0, length_m]) + (header.along_offset_m or 0) + 1j * (header.cross_offset_m or 0)
            if zigzag and row % 2:  # from the far baseline
                ends = np.median(lengths_m) - ends
            ends += 1j * row * spacing_m
            traces = np.array([0, line.shape[1] - 1])
            placed.append(Placed(item, line, traces, 1j * ends.conj() if is_across else ends))
    return placed


def by_positions(lines: Sequence[tuple[Input, Line]]) -> tuple[list[Placed], Frame]:
    """Each line by its track, turned so that x runs as the first does and y rises from file to file."""
    if not any(has_positions(line.header) for _, line in lines):
        raise OptionError("the lines have no positions; give --line-spacing-m, or --positions")
    placed: list[Placed] = []
    crs = None
    for item, line in lines:
        with naming(item):
            try:
                found = track(line, crs)
            except NoTrackError as error:
                warnings.warn(f"left out, as {error}", InputWarning, stacklevel=2)
                continue
        if placed and found.crs != crs:
            raise InputError(f"{item.label}: its positions are not in the same system as the others'")
        crs, known = found.crs, np.flatnonzero(np.isfinite(found.x))
        assert crs is None or is_in_metres(crs)
        traces = np.union1d(known[:: -(-len(known) // _MOST_KNOTS)], known[-1:])
        placed.append(Placed(item, line, traces, found.x[traces] + 1j * found.y[traces]))
    if not placed:
        raise InputError("no line has a track; give --line-spacing-m, or --positions")

    # Doubled angles, so that the way out and the way back agree.
    chords = [np.diff(one.places[np.linspace(0, len(one.places) - 1, 41).astype(int)]) for one in placed]
    first = np.exp(0.5j * np.angle((chords[0] ** 2).sum()))
    alike = np.concatenate([c for c in chords if ((c / first) ** 2).sum().real >= 0])
    x_way = complex(np.exp(0.5j * np.angle((alike**2).sum())))
    x_way *= 1 if (chords[0][:10].sum() / x_way).real >= 0 else -1
    across = np.concatenate([(one.places / x_way).imag[[0, len(one.places) // 2, -1]] for one in placed])
    rises = np.dot(across - across.mean(), np.arange(len(across))) >= 0
    frame = Frame(crs, complex(placed[0].places[0]), x_way, x_way * (1j if rises else -1j))
    plans = [frame.in_plan(one.places) for one in placed]
    corner = np.array(min(p.real.min() for p in plans)), np.array(min(p.imag.min() for p in plans))
    frame = frame._replace(origin=complex(frame.on_map(*corner)))
    return [replace(one, places=frame.in_plan(one.places)) for one in placed], frame


def usual_spacing_m(placed: Sequence[Placed], most_m: float) -> float:
    """The usual distance from a line to the next that runs the same way, which may be its own way back."""
    from scipy.spatial import KDTree

    samples = []
    for number, one in enumerate(placed):
        walked = np.append(0, np.cumsum(np.abs(np.diff(one.places))))
        along = np.linspace(0, walked[-1], int(np.clip(walked[-1] / most_m * 60, 3, _MOST_KNOTS)))
        places = np.interp(along, walked, one.places)
        samples.append(np.column_stack([places, np.gradient(places), along + 1e9 * number]))
    places, ways, along = np.concatenate(samples).T
    asked = np.linspace(0, len(places) - 1, 300).astype(int)
    points = np.column_stack([places.real, places.imag])
    gaps = []
    for index, near in zip(asked, KDTree(points).query_ball_point(points[asked], most_m), strict=True):
        apart = np.abs(places[near] - places[index])
        is_other = np.abs(along[near] - along[index]) > 3 * apart + most_m / 2
        is_parallel = np.abs(np.cos(np.angle(ways[near]) - np.angle(ways[index]))) > 0.8
        gaps.append(apart[is_other & is_parallel].min(initial=most_m))
    # The nearer of two neighbours is closer than the spacing wherever lines wander.
    return float(np.quantile(gaps, 0.75))
