"""A cube of echo strength, and its NetCDF file."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gpr.analysis.layout import Frame
from gpr.errors import InputError
from gpr.io.stamp import check_version
from gpr.radargram import Applied
from gpr_utils.atomic import atomic_path

if TYPE_CHECKING:
    import xarray

CUBE_FILE, FORMAT, VERSION = "cube.nc", "gpr-toolkit cube", 1
_MOST_SLICES = 24


class CubeLine(NamedTuple):
    """A line of the cube: some traces of its file, and their places in the plan, x + i y."""

    path: Path
    channel: int
    traces: np.ndarray
    places: np.ndarray


@dataclass(frozen=True, eq=False)
class Cube:
    """The envelope of the traces on a regular grid, NaN far from any line."""

    #: Time x y x x.
    amplitude: np.ndarray
    time_ns: np.ndarray
    y_m: np.ndarray
    x_m: np.ndarray
    #: Of each time, where a permittivity was given.
    depth_m: np.ndarray | None
    period_ns: float
    #: Where the lines had coordinates.
    frame: Frame | None
    lines: tuple[CubeLine, ...]
    steps: tuple[Applied, ...]

    @property
    def cell_m(self) -> float:
        return float(np.diff(self.x_m[:2]).sum() or np.diff(self.y_m[:2]).sum() or 1)

    def slice(self, from_ns: float, to_ns: float) -> np.ndarray:
        """The mean over a range of times, as y x x."""
        rows = np.flatnonzero((self.time_ns >= from_ns - 1e-6) & (self.time_ns <= to_ns + 1e-6))
        if not len(rows):
            raise InputError(f"no time of the cube lies from {from_ns:g} to {to_ns:g} ns")
        return self.amplitude[rows[0] : rows[-1] + 1].mean(axis=0)

    def ranges_ns(self) -> list[tuple[float, float]]:
        """Slices that cover the record, each a period thick or as much more as keeps them few."""
        last, step_ns = len(self.time_ns) - 1, self.time_ns[1] - self.time_ns[0]
        rows = max(round(self.period_ns / step_ns), -(-last // _MOST_SLICES))
        times = self.time_ns.tolist()
        return [(times[row], times[min(row + rows, last)]) for row in range(0, last, rows)]

    def label(self, from_ns: float, to_ns: float) -> str:
        text = f"{from_ns:.3g} to {to_ns:.3g} ns" if to_ns < 1000 else f"{from_ns:.0f} to {to_ns:.0f} ns"
        if self.depth_m is None:
            return text
        top_m, bottom_m = np.interp([from_ns, to_ns], self.time_ns, self.depth_m)
        return f"{text}, {top_m:.2f} to {bottom_m:.2f} m"

    def to_xarray(self) -> "xarray.DataArray":
        from gpr.analysis.maps import map_library

        axes = {"time_ns": self.time_ns, "y_m": self.y_m, "x_m": self.x_m}
        return map_library("xarray").DataArray(self.amplitude, axes, list(axes), "amplitude")


def write_cube(cube: Cube, path: str | os.PathLike[str]) -> None:
    """NetCDF-4: `amplitude` over `time_ns`, `y_m` and `x_m`, and the tracks in the group `lines`."""
    import h5netcdf

    folder = Path(path).absolute().parent
    with atomic_path(path) as partial, partial.open("w+b") as raw, h5netcdf.File(raw, "w") as file:

        def add(name: str, axes: tuple[str, ...], values: np.ndarray, **attributes: str) -> None:
            variable = file.create_variable(name, axes, data=values)
            # Fixed-length text, which is all that older NetCDF readers take for units and axes.
            variable.attrs.update({key: np.bytes_(text) for key, text in attributes.items()})

        file.dimensions = dict(zip(("time_ns", "y_m", "x_m"), cube.amplitude.shape, strict=True))
        # In "ns", readers would take the axis for durations and round it to whole nanoseconds.
        add("time_ns", ("time_ns",), cube.time_ns, long_name="two-way time in ns", units="1e-9 s")
        for name, values in (("y", cube.y_m), ("x", cube.x_m)):
            kind = f"projection_{name}_coordinate"
            add(f"{name}_m", (f"{name}_m",), values, units="m", axis=name.upper(), standard_name=kind)
        if cube.depth_m is not None:
            add("depth_m", ("time_ns",), cube.depth_m, units="m")
        amplitude = file.create_variable(
            "amplitude", tuple(file.dimensions), "f4", fillvalue=np.float32("nan")
        )
        for row, plane in enumerate(cube.amplitude):
            amplitude[row] = np.ascontiguousarray(plane)
        file.attrs.update(format=FORMAT, format_version=VERSION, period_ns=cube.period_ns)
        file.attrs["steps"] = json.dumps([vars(applied) for applied in cube.steps])
        if cube.frame:
            origin, x_way, y_way = cube.frame[1:]
            file.attrs["crs"] = cube.frame.crs or "local"
            # east = a x + b y + c, and north = d x + e y + f.
            file.attrs["plan_to_map"] = [
                x_way.real,
                y_way.real,
                origin.real,
                x_way.imag,
                y_way.imag,
                origin.imag,
            ]
        group = file.create_group("lines")
        group.attrs["files"] = json.dumps(
            [[_relative(line.path, folder), line.channel] for line in cube.lines]
        )
        places = np.concatenate([line.places for line in cube.lines])
        columns = {
            "line": np.repeat(np.arange(len(cube.lines)), [len(line.traces) for line in cube.lines]),
            "trace": np.concatenate([line.traces for line in cube.lines]),
            "x": places.real,
            "y": places.imag,
        }
        group.dimensions = {"point": len(places)}
        for name, values in columns.items():
            group.create_variable(name, ("point",), data=values)


def _relative(path: Path, folder: Path) -> str:
    """So that a project can be moved as a whole. No relative path leads to another drive."""
    path, folder = path.resolve(), folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def read_cube(path: str | os.PathLike[str]) -> Cube:
    """Load what `gpr slices` wrote.

    >>> read_cube("slices/cube.nc").slice(7, 14)
    """
    import h5py

    path = Path(path)
    try:
        with h5py.File(path) as file:
            attrs: Any = file.attrs
            check_version(np.ravel(attrs["format_version"])[0], VERSION)
            frame, group = None, file["lines"]
            if "crs" in attrs:
                x_way, y_way, origin = ([1, 1j] @ attrs["plan_to_map"].reshape(2, 3)).tolist()
                frame = Frame(None if attrs["crs"] == "local" else attrs["crs"], origin, x_way, y_way)
            owners, traces, places = group["line"][:], group["trace"][:], group["x"][:] + 1j * group["y"][:]
            lines = tuple(
                CubeLine(
                    (path.resolve().parent / name).resolve(),
                    channel,
                    traces[owners == n],
                    places[owners == n],
                )
                for n, (name, channel) in enumerate(json.loads(group.attrs["files"]))
            )
            return Cube(
                **{name: file[name][:] for name in ("amplitude", "time_ns", "y_m", "x_m")},
                depth_m=file["depth_m"][:] if "depth_m" in file else None,
                period_ns=float(np.ravel(attrs["period_ns"])[0]),
                frame=frame,
                lines=lines,
                steps=tuple(Applied(**entry) for entry in json.loads(attrs["steps"])),
            )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, KeyError, ValueError, TypeError):
        raise InputError(f"{path}: it is not a cube that `gpr slices` wrote, or it is damaged") from None
