"""A surveyor's table of points, tied to a line's traces."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from gpr.analysis.maps import WGS84, coordinate_system, is_in_metres, transformed, utm_zone
from gpr.errors import InputError, reason
from gpr.io import FileLine
from gpr.io.sheets import Rows, read_sheets
from gpr.radargram import ControlPoint, Radargram

L = TypeVar("L", bound=FileLine | Radargram)
Columns = dict[str, np.ndarray]

_HEADINGS = {
    "file": "file filename line profile 文件 文件名 测线",
    "trace": "trace tracenumber traceno scan 道 道号",
    "distance": "distance dist position 距离 位置",
    "east": "e east easting 东 东坐标",
    "north": "n north northing 北 北坐标",
    "x": "x x坐标",
    "y": "y y坐标",
    "longitude": "lon long lng longitude 经度",
    "latitude": "lat latitude 纬度",
    "elevation": "z h elev elevation height alt altitude 高程 海拔 标高",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_METRES = {"": 1.0, "m": 1.0, "米": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "ft": 0.3048}
_HEADING = re.compile(r"(.*?)(?:\s*[(\[]([^)\]]*)[)\]]|[_/ ](m|cm|mm|km|ft|deg))?")
_SUFFIXES = (".csv", ".txt", ".xlsx", ".top")
#: Points that follow a line from end to end make a path as long as it, within this part.
_LENGTH_SLACK = 0.05


def with_points(line: L, table: str | os.PathLike[str], crs: str | None = None) -> L:
    """The line with control points from a CSV or xlsx table, which then count instead of its fixes.

    The headings are east and north, x and y, or longitude and latitude; optionally elevation; and trace or
    distance. With neither of those, the rows are one to a trace, one to a mark, or the corners of the line
    from end to end. A table for several lines has a column headed file.

    table: the file, or a folder with a table named after each line.
    crs: the points' coordinate system. Without one they are in a local grid, or degrees in WGS 84.

    >>> with_points(gpr.read("LINE.DT1"), "points.csv", crs="EPSG:2056")
    """
    path, name = Path(table), line.header.file_name or ""
    if line.header.origin.traces:
        raise InputError("a table of points refers to the traces as they were read; give it before any step")
    if path.is_dir():
        stem = Path(name).stem.casefold()
        named = [p for p in path.iterdir() if p.stem.casefold() == stem and p.suffix.lower() in _SUFFIXES]
        if len(named) != 1:
            raise InputError(f"{path} must hold one table named after the line, and holds {len(named)}")
        path = named[0]
    try:
        columns = _columns(path, name)
        places, crs = _places(columns, crs)
        traces = _traces(columns, places, line)
    except (InputError, OSError) as error:
        raise InputError(f"the table {path.name}: {reason(error, path)}") from None

    # Points may lie between traces, or past the line's ends.
    whole = np.unique(np.clip(traces.round(), 0, line.shape[1] - 1))
    x, y = (np.interp(whole, traces, column).tolist() for column in places.T)
    heights = columns.get("elevation", np.full(len(traces), np.nan))
    known, heights_m = np.isfinite(heights), np.full(len(whole), np.nan)
    if known.any():
        inside = (whole >= traces[known].min() - 0.5) & (whole <= traces[known].max() + 0.5)
        heights_m[inside] = np.interp(whole[inside], traces[known], heights[known])
    if len(whole) < 2:
        raise InputError(f"the table {path.name}: its points all fall on one trace")
    points = tuple(
        ControlPoint(int(trace), east, north, None if np.isnan(height) else height)
        for trace, east, north, height in zip(whole, x, y, heights_m.tolist(), strict=True)
    )
    header = replace(line.header, control_points=points, crs=crs)
    given: FileLine | Radargram = line
    return cast(
        L, replace(given, header=header) if isinstance(given, FileLine) else Radargram.of(given.data, header)
    )


def _role(heading: str) -> tuple[str | None, str]:
    parts = _HEADING.fullmatch(heading.lower().lstrip("# "))
    assert parts
    return _ROLES.get(re.sub(r"[\s_.]", "", parts[1])), (parts[2] or parts[3] or "").strip()


def _table(path: Path) -> tuple[int, Rows]:
    """The number of the row of headings, and the rows from it on, split to give most known headings."""
    sheets, is_workbook = read_sheets(path)
    splits = list(sheets.values())
    if not is_workbook:
        splits.append([",".join(row).split() for row in sheets["|"]])
    known, number, rows = max(
        (
            (len({_role(cell)[0] for cell in row} - {None}), -number, rows)
            for rows in splits
            for number, row in enumerate(rows[:20])
        ),
        key=lambda choice: choice[:2],
        default=(0, 0, []),
    )
    if known < 2:
        raise InputError("it has no row of headings, such as trace, east, north, elevation")
    return 1 - number, rows[-number:]


def _columns(path: Path, file_name: str) -> Columns:
    first, (headings, *body) = _table(path)
    roles = [_role(heading) for heading in headings]
    named = [role for role, _ in roles if role]
    if twice := next((role for role in named if named.count(role) > 1), None):
        raise InputError(f"two columns give the {twice}")
    rows = {n: row for n, row in enumerate(body, first + 1) if any(row) and not row[0].startswith("#")}
    if long := next((n for n, row in rows.items() if any(row[len(headings) :])), None):
        raise InputError(f"row {long} has more cells than there are headings; check its decimal commas")
    rows = {n: row + [""] * len(headings) for n, row in rows.items()}
    if "file" in named:
        index, names = [role for role, _ in roles].index("file"), (file_name, Path(file_name).stem)
        rows = {n: row for n, row in rows.items() if row[index].casefold() in map(str.casefold, names)}
    if len(rows) < 2:
        raise InputError(
            f"it has {len(rows)} point(s) for {file_name or 'the line'}, and two or more are needed"
        )

    columns = {}
    for index, (role, unit) in enumerate(roles):
        if role in (None, "file"):
            continue
        scale = 1.0 if role in ("trace", "longitude", "latitude") else _METRES.get(unit)
        if scale is None:
            raise InputError(f"the unit of {headings[index]!r} is not one of m, cm, mm, km and ft")
        values = [_number(row[index], n, headings[index], role == "elevation") for n, row in rows.items()]
        columns[role] = scale * np.array(values)
    return columns


def _number(cell: str, row: int, heading: str, may_be_empty: bool) -> float:
    if may_be_empty and not cell:
        return np.nan
    text = cell.replace("\N{MINUS SIGN}", "-").removesuffix("°")
    try:
        value = float(text if "." in text or text.count(",") > 1 else text.replace(",", "."))
    except ValueError:
        value = np.nan
    if not abs(value) < 1e10:
        raise InputError(f"row {row}: {cell[:30]!r} under {heading!r} is not a plain number")
    return value


def _places(columns: Columns, crs: str | None) -> tuple[np.ndarray, str | None]:
    """Points x (east, north) in metres, and their system."""
    pairs = (("longitude", "latitude"), ("east", "north"), ("x", "y"))
    is_projected = crs is not None and coordinate_system(crs).is_projected
    pair = next((p for p in pairs[is_projected:] if set(p) <= set(columns)), None)
    if pair is None:
        if crs or not {"distance", "elevation"} <= set(columns):
            raise InputError(
                "it needs east and north, x and y, or, with no projected system, longitude and latitude"
            )
        return np.column_stack([columns["distance"], np.zeros(len(columns["distance"]))]), None
    places, crs = (
        np.column_stack([columns[role] for role in pair]),
        crs or (WGS84 if pair == pairs[0] else None),
    )
    if crs is None:
        return places, None
    system = coordinate_system(crs)
    # In China, and wherever else a system lists north first, surveyors call it x.
    orders = [places, places[:, ::-1]] if pair == ("x", "y") else [places]
    orders = [order for order in orders if _is_within(order, crs)]
    if not orders:
        raise InputError(f"its points lie outside the area of {system.name}; check --crs and the headings")
    if len(orders) > 1 and system.axis_info[0].direction == "north":
        raise InputError("x may mean east or north in this system; head the columns east and north")
    if is_in_metres(crs):
        return orders[0], crs
    zone = utm_zone(*transformed(orders[0][:1], crs, WGS84)[0])
    return transformed(orders[0], crs, zone), zone


def _is_within(places: np.ndarray, crs: str) -> bool:
    try:
        longitude, latitude = transformed(places, crs, WGS84).T
    except InputError:
        return False
    area = coordinate_system(crs).area_of_use
    west, south, east, north = area.bounds if area else (-180, -90, 180, 90)
    # A project keeps one zone some way into the next.
    is_between = (longitude - west + 3) % 360 <= ((east - west) % 360 or 360) + 6
    return bool((is_between & (latitude > max(south - 3, -90)) & (latitude < min(north + 3, 90))).all())


def _traces(columns: Columns, places: np.ndarray, line: FileLine | Radargram) -> np.ndarray:
    """The trace of each row, which may lie between two."""
    count, dx_m, marks = line.shape[1], line.header.dx_m, line.header.marks
    if "trace" in columns:
        traces = columns["trace"] - (columns["trace"].max() == count and columns["trace"].min() >= 1)
        if traces.min() < 0 or traces.max() >= count:
            raise InputError(f"its trace numbers run to {columns['trace'].max():g}, and the line has {count}")
    elif "distance" in columns:
        if not dx_m:
            raise InputError("it gives distances, and the trace spacing is unknown; give --dx-m or traces")
        traces = columns["distance"] / dx_m
    elif len(places) in (count, len(marks)):
        traces = np.array(range(count) if len(places) == count else marks, float)
    else:
        along_m = np.append(0, np.cumsum(np.hypot(*np.diff(places, axis=0).T)))
        if not (dx_m and abs(along_m[-1] / (dx_m * count) - 1) < _LENGTH_SLACK):
            raise InputError(
                f"its {len(places)} points over {along_m[-1]:.1f} m match neither the line's {count} traces, "
                f"its {len(marks)} marks nor its length; add a column headed trace or distance"
            )
        traces = along_m / along_m[-1] * (count - 1)
    if (np.diff(traces) <= 0).any():
        raise InputError("its points must follow the line in order, each place once")
    return traces
