"""Scripts for a line with fixes and a picked layer. They neither screen the fixes nor check anything."""

import json
from pathlib import Path

import h5py
import numpy as np

from benchmarks.speed.inputs.axes import ANTENNA_OFFSET_M, DT_NS, DX_M, SAMPLES
from benchmarks.speed.peers.arrays import SPEED_M_PER_NS, depth
from benchmarks.speed.stopwatch import Work


def _places(path: str) -> np.ndarray:
    """Each trace's longitude, latitude and elevation."""
    with h5py.File(path) as file:
        fixes, traces = file["fixes"][:], np.arange(file["data"].shape[1])
    return np.column_stack([np.interp(traces, fixes[:, 0], fixes[:, column]) for column in (2, 1, 3)])


def _times_and_depths(path: str) -> tuple[np.ndarray, np.ndarray]:
    (layer,) = json.loads(Path(f"{path}.picks.json").read_bytes())["layers"]
    times_ns = np.array(layer["runs"][0]["times_ns"])
    return times_ns, np.sqrt((times_ns * SPEED_M_PER_NS) ** 2 - ANTENNA_OFFSET_M**2) / 2


def write_picks(path: str) -> Work:
    def work() -> None:
        places = _places(path)
        traces = np.arange(len(places))
        table = np.column_stack([traces, traces * DX_M, *_times_and_depths(path), places])
        np.savetxt("picks.csv", table, ["%d", "%.3f", "%.3f", "%.4f", "%.8f", "%.8f", "%.3f"], ",")

    return work


def write_geojson(path: str) -> Work:
    def work() -> None:
        times_ns, depths_m = (values.round(4).tolist() for values in _times_and_depths(path))
        geometry = {"type": "LineString", "coordinates": _places(path).round(8).tolist()}
        layer = {"type": "Feature", "geometry": geometry, "properties": {"ns": times_ns, "m": depths_m}}
        Path("line.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [layer]}))

    return work


def topography(path: str) -> Work:
    """By whole rows."""
    with h5py.File(path) as file:
        traces = np.ascontiguousarray(file["data"][:].T)

    def work() -> np.ndarray:
        surface_m = _places(path)[:, 2]
        drops = ((surface_m.max() - surface_m) / (SPEED_M_PER_NS * DT_NS / 2)).astype(int)
        hung = np.zeros((len(traces), SAMPLES + drops.max()), np.float32)
        np.put_along_axis(hung, drops[:, None] + np.arange(SAMPLES), depth(traces), 1)
        return hung.T

    return work
