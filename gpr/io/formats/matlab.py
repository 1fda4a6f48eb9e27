"""MATLAB `.mat`: a matrix of samples x traces, or a stack of them, each of which counts as a channel."""

import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.hdf5_access import SIGNATURE, numbers, opened
from gpr.io.limits import MAX_WHOLE_BYTES, check_bytes
from gpr.io.notices import decoding, warn
from gpr.io.records import read_at
from gpr.radargram import Header

_LEAST_SIDE = 8
_HDF5_AT = 512
_NUMERIC_CLASS = ("double", "single", "int", "uint")


def sniff(path: Path, head: bytes) -> bool:
    return head.startswith(b"MATLAB ") and head[126:128] in (b"IM", b"MI")


def is_line(path: Path) -> bool:
    try:
        return bool(_matrices(_variables(path)))
    except InputError:
        return True


def channels(path: Path) -> int:
    return max((m.shape[2] for m in _matrices(_variables(path)).values() if m.ndim == 3), default=1)


def read(path: Path, channel: int, transpose: bool = False, component: str | None = None) -> FileLine:
    variables = _variables(path)
    name = _chosen(variables, component)
    pages = np.atleast_3d(variables[name])
    if channel >= pages.shape[2]:
        raise InputError(f"there is no channel {channel}: {name} has {pages.shape[2]}, counted from 0")
    data = pages[..., channel].T if transpose else pages[..., channel]
    if missing := np.count_nonzero(~np.isfinite(data)):
        warn(path, f"{missing:,} of its values are empty or not finite")
    parent = name.rpartition(".")[0]
    siblings = {key.rpartition(".")[2]: v for key, v in variables.items() if key.rpartition(".")[0] == parent}
    return FileLine.in_memory(path, _axes(siblings, data.shape), data, {"variable": name})


def _chosen(variables: dict[str, np.ndarray], component: str | None) -> str:
    matrices = _matrices(variables)
    if not matrices:
        raise InputError(f"it holds no matrix of real numbers of at least {_LEAST_SIDE} x {_LEAST_SIDE}")
    if component in matrices:
        return component
    if component is None and len(matrices) == 1:
        return next(iter(matrices))
    listed = ", ".join(f"{name} ({' x '.join(map(str, m.shape))})" for name, m in list(matrices.items())[:12])
    problem = f"it has no matrix {component}" if component else "it holds several matrices"
    raise InputError(f"{problem}; give --component, one of {listed}")


def _matrices(variables: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        n: v for n, v in variables.items() if v.ndim in (2, 3) and min(v.shape[:2]) >= _LEAST_SIDE and v.size
    }


def _axes(variables: dict[str, np.ndarray], shape: tuple[int, ...]) -> Header:
    """Only where the unit is certain: from the name, from the size of the number, or by MATGPR's rule."""

    def step(scalar: str, axis: str = "", length: int = 0) -> float | None:
        if scalar in variables and variables[scalar].size == 1:
            return float(variables[scalar].item())
        steps = np.diff(variables.get(axis, np.zeros(0)).astype(float).ravel())
        is_even = 0 < len(steps) == length - 1 and np.ptp(steps) <= 0.01 * abs(steps.mean())
        return float(f"{abs(steps.mean()):.9g}") if is_even else None

    dt, is_matgpr = step("dt", "t", shape[0]) or 0, "tt2w" in variables
    return Header(
        dt_ns=step("dt_ns", "time_ns", shape[0]) or (dt if is_matgpr else dt * 1e9 if dt < 1e-7 else None),
        dx_m=step("dx_m", "distance_m", shape[1]) or (step("dx") if is_matgpr else None),
    )


def _variables(path: Path) -> dict[str, np.ndarray]:
    """Its real arrays by name. A structure's are named like `survey.data`."""
    status = path.stat()
    check_bytes(path.name, status.st_size, MAX_WHOLE_BYTES)
    return _load(path.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(1)  # finding a line, counting its channels and reading each all need the whole file
def _load(path: Path, changed_ns: int, size: int) -> dict[str, np.ndarray]:
    if read_at(path, _HDF5_AT, len(SIGNATURE)) == SIGNATURE:
        with opened(path) as file:
            return _from_hdf5(file)
    from scipy.io import loadmat, whosmat

    with decoding("MATLAB file"), warnings.catch_warnings(action="ignore"):
        values = sum(int(np.prod(shape, dtype=float)) for _, shape, _ in whosmat(path, appendmat=False))
        check_bytes("unpacked, it", 4 * values, MAX_WHOLE_BYTES)
        loaded = loadmat(path, appendmat=False, simplify_cells=True)
    return dict(_flattened({name: value for name, value in loaded.items() if not name.startswith("__")}, ""))


def _flattened(value: Any, name: str) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, dict):
        for key, field in value.items():
            yield from _flattened(field, f"{name}.{key}".lstrip("."))
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        for number, cell in enumerate(value if isinstance(value, list) else value.ravel("F"), 1):
            yield from _flattened(cell, f"{name}.{number}")
    elif np.asarray(value).dtype.kind in "iuf":
        yield name, np.asarray(value)


def _from_hdf5(file: Any) -> dict[str, np.ndarray]:
    """Version 7.3, which stores each array with its axes reversed."""
    names: list[str] = []
    file.visit(names.append)
    kept = [
        name
        for name in names
        if np.asarray(file[name].attrs.get("MATLAB_class", b"")).astype(str).item().startswith(_NUMERIC_CLASS)
        and getattr(file[name], "dtype", np.dtype(object)).kind in "iuf"
        and file[name].ndim <= 3
    ]
    check_bytes("unpacked, it", sum(file[name].nbytes for name in kept), MAX_WHOLE_BYTES)
    return {name.replace("/", "."): numbers(file, name, most_axes=3)[:].T for name in kept}
