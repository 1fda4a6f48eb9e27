"""The libraries of the `maps` extra, and coordinate systems."""

from importlib import import_module
from typing import Any

import numpy as np

from gpr.errors import InputError, missing_extra

WGS84 = "EPSG:4326"


def map_library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise InputError(missing_extra("maps", error)) from None


def coordinate_system(name: str) -> Any:
    """A `pyproj.CRS` from an EPSG code, or anything else that pyproj reads."""
    pyproj = map_library("pyproj")
    try:
        system = pyproj.CRS.from_user_input(name.strip().replace("\N{FULLWIDTH COLON}", ":"))
    except pyproj.exceptions.CRSError:
        raise InputError(f"{name[:60]!r} is no known coordinate system; write it like EPSG:4547") from None
    if not (system.is_projected or system.is_geographic):
        raise InputError(f"{system.name} gives no east and north")
    return system


def is_in_metres(name: str) -> bool:
    system = coordinate_system(name)
    # Web Mercator's metres are true only at the equator.
    is_true = system.is_projected and "Pseudo-Mercator" not in system.name
    return is_true and system.axis_info[0].unit_conversion_factor == 1


def transformed(places: np.ndarray, source: str, target: str) -> np.ndarray:
    """Places x (east, north), or (longitude, latitude), in another system. NaN stays NaN."""
    if source == target:
        return places
    systems = coordinate_system(source), coordinate_system(target)
    transformer = map_library("pyproj").Transformer.from_crs(*systems, always_xy=True)
    result = np.column_stack(transformer.transform(*places.T))
    if np.isinf(result[np.isfinite(places).all(axis=1)]).any():
        raise InputError(f"the positions cannot be taken from {source} to {target}; check both systems")
    return np.where(np.isfinite(result), result, np.nan)


def utm_zone(longitude_deg: float, latitude_deg: float) -> str:
    return f"EPSG:{(32601 if latitude_deg >= 0 else 32701) + int((longitude_deg + 180) % 360 // 6)}"
