"""gprMax output, a single run or a merged B-scan. Each receiver counts as a channel."""

from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.hdf5_access import dataset_line, has_member, numbers, opened
from gpr.io.limits import check_shape
from gpr.io.notices import warn
from gpr.radargram import Header


def sniff(path: Path, head: bytes) -> bool:
    return has_member(path, head, "rxs")


def channels(path: Path) -> int:
    with opened(path) as file:
        return len(file["rxs"])


def read(path: Path, channel: int, component: str | None = None) -> FileLine:
    with opened(path) as file:
        receiver = "rxs/" + sorted(file["rxs"], key=lambda name: (len(name), name))[channel]
        fields = [name for name in file[receiver] if name != "Position"]
        chosen = component.capitalize() if component else _default_field(path, file, receiver, fields)
        if chosen not in fields:
            raise InputError(f"it has no field {chosen}; give --component, one of {', '.join(fields)}")
        dataset = numbers(file, f"{receiver}/{chosen}")
        cell_m = file.attrs.get("dx_dy_dz", file.attrs.get("dx, dy, dz", 0))
        step_m = float(np.linalg.norm(np.multiply(file.attrs.get("rxsteps", 0), cell_m)))
        header = Header(dt_ns=float(file.attrs["dt"]) * 1e9, dx_m=step_m if dataset.ndim == 2 else None)
        return dataset_line(path, dataset, header, {"field": dataset.name})


def _default_field(path: Path, file: Any, receiver: str, fields: list[str]) -> str:
    """Ez, as in every 2-D model along x and y. Where that is empty, the strongest electric field."""

    def peak(name: str) -> float:
        dataset = numbers(file, f"{receiver}/{name}")
        check_shape(len(dataset), 1)
        return float(np.abs(dataset[:, :16] if dataset.ndim == 2 else dataset[:]).max())

    if "Ez" in fields and peak("Ez"):
        return "Ez"
    chosen = max((name for name in ("Ez", "Ey", "Ex") if name in fields), key=peak, default="Ez")
    if chosen != "Ez":
        warn(path, f"it has no signal in Ez, so {chosen} was read; --component chooses another")
    return chosen
