"""MATLAB `.mat`: a matrix of samples x traces, or a stack of them, each of which counts as a channel."""

from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.mat_arrays import is_mat, mat_arrays
from gpr.io.notices import warn
from gpr.radargram import Header

_LEAST_SIDE = 8


def sniff(path: Path, head: bytes) -> bool:
    return is_mat(head)


def is_line(path: Path) -> bool:
    try:
        return bool(_matrices(mat_arrays(path)))
    except InputError:
        return True


def channels(path: Path) -> int:
    return max((m.shape[2] for m in _matrices(mat_arrays(path)).values() if m.ndim == 3), default=1)


def read(path: Path, channel: int, transpose: bool = False, component: str | None = None) -> FileLine:
    variables = mat_arrays(path)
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
