"""A line's track, marks and picks for a map."""

import json
import os
from typing import Any

import numpy as np

from gpr.analysis.maps import WGS84
from gpr.analysis.pick_table import measure
from gpr.analysis.picks import Picks
from gpr.analysis.positions import track
from gpr.radargram import Line
from gpr_utils.atomic import atomic_path

Json = dict[str, Any]


def write_geojson(line: Line, path: str | os.PathLike[str], picks: Picks | None = None) -> None:
    """Write the track as a LineString, marks and targets as Points, and each picked stretch as a LineString.

    Coordinates are longitude and latitude in WGS 84, with the surface's elevation if all of it is known.
    The property `kind` is track, mark, layer or target.

    >>> write_geojson(gpr.open_line("LINE.DT1"), "line.geojson")
    """
    header, places = line.header, track(line, WGS84)
    known = np.isfinite(places.x)
    table = np.column_stack(
        [((places.x + 180) % 360 - 180).round(8), places.y.round(8), places.elevation_m.round(3)]
    )
    table = table if np.isfinite(table[known]).all() else table[:, :2]

    def feature(kind: str, traces: np.ndarray, /, **properties: Any) -> Json:
        points = table[traces].tolist()
        shape, coordinates = ("LineString", points) if len(points) > 1 else ("Point", points[0])
        return {
            "type": "Feature",
            "geometry": {"type": shape, "coordinates": coordinates},
            "properties": {"kind": kind, "file": header.file_name} | properties,
        }

    corners = [position.trace for position in header.control_points or header.fixes]
    vertices = np.union1d(corners, np.flatnonzero(known)[[0, -1]])
    features = [feature("track", vertices[known[vertices]], traces=line.shape[1])]
    features += [feature("mark", np.array([mark]), trace=mark) for mark in header.marks if known[mark]]
    for one in measure(picks, line) if picks else ():
        traces = one.trace.round().astype(int)
        placed = np.flatnonzero(known[traces])
        for run in filter(len, np.split(placed, np.flatnonzero(np.diff(traces[placed]) > 1) + 1)):
            values = {
                name: _listed(getattr(one, name)[run]) for name in ("time_ns", "depth_m", "thickness_m")
            }
            if one.kind == "target":
                values = {name: values[name][0] for name in ("time_ns", "depth_m")}
            else:  # a GIS styles by one number, and a property keeps one type
                means = {name: _listed(getattr(one, name)[run].mean(keepdims=True))[0] for name in values}
                values = means | {f"vertex_{name}": listed for name, listed in values.items()}
            features.append(feature(one.kind, traces[run], name=one.name, **values))
    with atomic_path(path) as partial:
        partial.write_text(json.dumps({"type": "FeatureCollection", "features": features}), "utf-8")


def _listed(values: np.ndarray) -> list[Any]:
    return [None if value != value else value for value in values.round(4).tolist()]
