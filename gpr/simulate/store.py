"""A solved line on disk: the field before any instrument touches it, with its truth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from detection.atomic import atomic_path
from gpr.errors import InputError
from gpr.simulate.truth import Truth

FORMAT_VERSION = 1
_TRUTH = TypeAdapter(Truth)


@dataclass(frozen=True)
class Solution:
    field_v_m: np.ndarray  # samples x traces
    dt_ns: float
    #: Time of the first sample after the pulse's peak left the antenna. It is negative.
    start_ns: float
    truth: Truth


def save(solution: Solution, path: Path) -> None:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(
            file,
            format_version=FORMAT_VERSION,
            field_v_m=solution.field_v_m,
            dt_ns=solution.dt_ns,
            start_ns=solution.start_ns,
            truth=np.frombuffer(_TRUTH.dump_json(solution.truth), np.uint8),
        )


def load(path: Path) -> Solution:
    with np.load(path, allow_pickle=False) as stored:
        if stored.get("format_version") != FORMAT_VERSION:
            raise InputError(f"{path} is not a line of `gpr simulate` in format version {FORMAT_VERSION}")
        truth = _TRUTH.validate_json(stored["truth"].tobytes())
        return Solution(stored["field_v_m"], float(stored["dt_ns"]), float(stored["start_ns"]), truth)


def solved_lines(folder: Path) -> list[Path]:
    paths = sorted(Path(folder).glob("line-??????.npz"))
    if not paths:
        raise InputError(f"{folder} holds no simulated lines; make them with `gpr simulate -o {folder}`")
    return paths
