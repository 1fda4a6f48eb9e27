"""A line as a labelled array."""

from typing import TYPE_CHECKING

import numpy as np

from gpr.analysis.maps import map_library
from gpr.processing.chain import step_text
from gpr.radargram import Radargram

if TYPE_CHECKING:
    import xarray

_ATTRIBUTES = ("file_name", "antenna_mhz", "antenna_offset_m", "permittivity", "datum_m")


def as_data_array(line: Radargram) -> "xarray.DataArray":
    down = {"time_ns": line.time_ns, "depth_m": line.depth_m, "sample": np.arange(line.shape[0])}
    along = {"distance_m": line.distance_m, "trace": np.arange(line.shape[1])}
    axes = [next((name, axis) for name, axis in known.items() if axis is not None) for known in (down, along)]
    attributes = {name: value for name in _ATTRIBUTES if (value := getattr(line, name)) is not None}
    attributes["history"] = "\n".join(map(step_text, line.history))
    return map_library("xarray").DataArray(line.data, axes, name="amplitude", attrs=attributes)
