"""Picks as depths and thicknesses."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpr.analysis.picks import Picks
from gpr.analysis.positions import has_positions, track
from gpr.io.csv_table import text_cell, write_csv
from gpr.physics import echo_depth_m, speed_m_per_ns
from gpr.processing import antenna_offset_m, lazy
from gpr.processing.steps.depth import permittivity_was_set, timed
from gpr.radargram import Line


class Measured(NamedTuple):
    """A layer's or a target's picks on a line. What cannot be known is NaN."""

    kind: str
    name: str
    permittivity: float
    trace: np.ndarray
    time_ns: np.ndarray
    depth_m: np.ndarray
    #: Up to the reflector above, or to the surface.
    thickness_m: np.ndarray


def measure(picks: Picks, line: Line) -> list[Measured]:
    """The layers from the top down, and then the targets.

    A layer with no permittivity of its own takes one that was given or fitted for the line, never the file's.
    Where a reflector above has no pick, the thickness is unknown, and so is the depth unless the
    permittivities are the same.

    >>> for layer in measure(picks, line):
    ...     print(layer.name, numpy.nanmean(layer.thickness_m))
    """
    if not picks.layers and not picks.targets:
        return []
    offset_m = antenna_offset_m(timed(lazy(line))[0].header) or 0.0
    usual = (permittivity_was_set(line.header) and line.header.permittivity) or np.nan
    times = {name: t for name in picks.layers if np.isfinite(t := picks.times_ns(line, name)).any()}
    layers: list[Measured] = []
    for name in sorted(times, key=lambda name: sum(_is_over(other, times[name]) for other in times.values())):
        value, time_ns = picks.layers[name].permittivity or usual, times[name]
        over = [layer for layer in layers if _is_over(layer.time_ns, time_ns)]
        depth_m = _depth_m(time_ns, value, over, offset_m)
        thickness_m = depth_m - (over[-1].depth_m if over else 0)
        thickness_m[thickness_m < 0] = np.nan
        layers.append(Measured("layer", name, value, np.arange(len(time_ns)), time_ns, depth_m, thickness_m))
    measured = [Measured(*m[:3], *(column[np.isfinite(m.time_ns)] for column in m[3:])) for m in layers]
    for target, trace, at_ns in picks.targets_on(line):
        value, time_ns = target.permittivity or usual, np.array([at_ns])
        depth_m = echo_depth_m(time_ns, value, offset_m)
        measured.append(
            Measured("target", target.name, value, np.array([trace]), time_ns, depth_m, time_ns * np.nan)
        )
    return measured


def _is_over(times_ns: np.ndarray, other_ns: np.ndarray) -> bool:
    return bool((times_ns < other_ns).sum() > (times_ns > other_ns).sum())


def _depth_m(time_ns: np.ndarray, permittivity: float, over: list[Measured], offset_m: float) -> np.ndarray:
    if all(layer.permittivity == permittivity for layer in over):
        return echo_depth_m(time_ns, permittivity, offset_m)
    # Dix: the antenna offset lengthens the path as it would at the layers' root mean square speed.
    above_ns = weighted = top_m = np.zeros(len(time_ns))
    for layer in over:
        speed = speed_m_per_ns(layer.permittivity)
        through_ns = 2 * (layer.depth_m - top_m) / speed
        above_ns, weighted, top_m = above_ns + through_ns, weighted + through_ns * speed**2, layer.depth_m
    speed, vertical_ns = speed_m_per_ns(permittivity), time_ns
    with np.errstate(invalid="ignore", divide="ignore"):
        for _ in range(6):
            mean_square = (weighted + (vertical_ns - above_ns) * speed**2) / vertical_ns
            vertical_ns = np.sqrt(time_ns**2 - offset_m**2 / mean_square)
    return np.where(vertical_ns >= above_ns, top_m + (vertical_ns - above_ns) * speed / 2, np.nan)


def write_picks_csv(picks: Picks, line: Line, path: str | os.PathLike[str]) -> None:
    """One row for each pick, with its depth and thickness, and its coordinates where the line has any.

    >>> write_picks_csv(picks, line, "picks.csv")
    """
    measured, dx_m = measure(picks, line), line.header.dx_m or np.nan
    places = (
        track(line, None if line.header.control_points else "EPSG:4326")
        if has_positions(line.header)
        else None
    )
    headings = ["kind", "name", "trace", "distance_m", "time_ns", "permittivity", "depth_m", "thickness_m"]
    if places:
        headings += [*(("x", "y") if line.header.control_points else ("longitude", "latitude")), "surface_m"]

    def rows(one: Measured) -> Iterator[tuple[str, ...]]:
        permittivity = np.full(len(one.trace), one.permittivity)
        columns = [_cells(one.trace, 0), _cells(one.trace * dx_m, 3), _cells(one.time_ns, 3)]
        columns += [_cells(permittivity, 2), _cells(one.depth_m, 4), _cells(one.thickness_m, 4)]
        if places:
            at, digits = one.trace.round().astype(int), 3 if line.header.control_points else 8
            columns += [_cells(places.x[at], digits), _cells(places.y[at], digits)]
            columns.append(_cells(places.elevation_m[at], 3))
        return ((one.kind, text_cell(one.name), *row) for row in zip(*columns, strict=True))

    # Without the byte order mark, Excel takes a name in Chinese for its own code page.
    mark = "" if all(one.name.isascii() for one in measured) else "\ufeff"
    write_csv(Path(path), [mark + headings[0], *headings[1:]], chain.from_iterable(map(rows, measured)))


def _cells(values: np.ndarray, digits: int) -> Iterator[str]:
    return ("" if value != value else f"{value:.{digits}f}" for value in values.tolist())
