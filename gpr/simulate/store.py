"""A solved line on disk: the field before any instrument touches it, with its truth."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from gpr.errors import InputError
from gpr.simulate.truth import Truth
from gpr_utils.atomic import atomic_path

FORMAT_VERSION = 2
#: The reference gap is solved under every so many traces.
REFERENCE_STEP = 16
_TWINS = ("sound_v_m", "reference_v_m")
_TRUTH = TypeAdapter(Truth)


@dataclass(frozen=True)
class Solution:
    field_v_m: np.ndarray  # samples x traces
    dt_ns: float
    #: Time of the first sample after the pulse's peak left the antenna. It is negative.
    start_ns: float
    truth: Truth
    #: The same line without its defects: its sound twin. Format version 1 has neither this nor the next.
    sound_v_m: np.ndarray | None = None
    #: What a gap of `REFERENCE_GAP_M` behind the whole lining would add to the sound twin.
    reference_v_m: np.ndarray | None = None

    def mapped(self, change: Callable[[np.ndarray], np.ndarray]) -> "Solution":
        """With the same change made to the line and to its sound twin."""
        sound_v_m = None if self.sound_v_m is None else change(self.sound_v_m)
        return replace(self, field_v_m=change(self.field_v_m), sound_v_m=sound_v_m)


def save(solution: Solution, path: Path) -> None:
    twins = {name: field for name in _TWINS if (field := getattr(solution, name)) is not None}
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(
            file,
            format_version=FORMAT_VERSION,
            field_v_m=solution.field_v_m,
            dt_ns=solution.dt_ns,
            start_ns=solution.start_ns,
            truth=np.frombuffer(_TRUTH.dump_json(solution.truth), np.uint8),
            **twins,
        )


def load(path: Path) -> Solution:
    with np.load(path, allow_pickle=False) as stored:
        if stored.get("format_version") not in range(1, FORMAT_VERSION + 1):
            raise InputError(f"{path} is not a line of `gpr simulate` up to format version {FORMAT_VERSION}")
        truth = _TRUTH.validate_json(stored["truth"].tobytes())
        axis = float(stored["dt_ns"]), float(stored["start_ns"])
        return Solution(stored["field_v_m"], *axis, truth, *map(stored.get, _TWINS))


def solved_lines(folder: Path) -> list[Path]:
    paths = sorted(Path(folder).glob("line-??????.npz"))
    if not paths:
        raise InputError(f"{folder} holds no simulated lines; make them with `gpr simulate -o {folder}`")
    return paths
