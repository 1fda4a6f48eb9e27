"""The lines that are open, and their results under the chains that were last tried."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from gpr.analysis.conversion import Conversion, shown_chain
from gpr.analysis.cube import CUBE_FILE, Cube, read_cube
from gpr.errors import InputError, try_on_file
from gpr.inputs import Input, expand
from gpr.io import FileLine
from gpr.options import ReadOptions
from gpr.plot.pixels import Limits, grey_limits, line_limits
from gpr.processing import lazy, process, read_recipe
from gpr.processing.engine.blocks import SAMPLE_TRACES, LazyLine, Neighbourly, TraceWise, live
from gpr.radargram import Applied

T = TypeVar("T")

RECIPE_FILE = "recipe.toml"
#: Each holds a megabyte or so of sampled traces.
_MOST_STAGES = 96


@dataclass(frozen=True, eq=False)
class Stage:
    """A line after some steps, or as far as they went."""

    raw: FileLine
    line: LazyLine
    #: For each step that ran, with the values that it chose.
    applied: tuple[Applied, ...] = ()
    warnings: tuple[str, ...] = ()
    #: Of the step after those.
    error: str | None = None

    @cached_property
    def limits(self) -> Limits:
        under = self.line
        while isinstance(under, TraceWise):
            under = under.parent
        # The usual sample would run a migration at each of its many places.
        if isinstance(under, Neighbourly) and (middle := self.line.shape[1] // 2) > 2 * SAMPLE_TRACES:
            traces = live(self.line.traces(middle, middle + SAMPLE_TRACES))
            if traces.size:
                return grey_limits(traces)
        return line_limits(self.line)


@dataclass(eq=False)
class Workbench:
    path: Path
    items: list[Input]
    #: For recipes, figures, tables and processed lines.
    out: Path
    #: To start with; `None` for each line's default.
    steps: tuple[Applied, ...] | None = None
    positions: Path | None = None
    crs: str | None = None
    cube: Cube | None = None
    _stages: OrderedDict[tuple[int, tuple[str, ...]], Stage] = field(default_factory=OrderedDict)
    #: Warnings are caught process-wide, so one job at a time may give them.
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @classmethod
    def open(
        cls,
        path: Path,
        out: Path | None = None,
        steps: tuple[Applied, ...] | None = None,
        reading: ReadOptions | None = None,
        positions: Path | None = None,
        crs: str | None = None,
    ) -> "Workbench":
        """On a radar file, a folder of them, or what `gpr slices` wrote."""
        whole = path.resolve()
        # Beside a folder and not in it, where a later run would take the outputs for lines.
        out = out or whole.parent / f"{whole.name if whole.is_dir() else whole.stem}-processed"
        cube_path = path / CUBE_FILE if path.is_dir() else path
        cube = read_cube(cube_path) if cube_path.suffix == ".nc" and cube_path.is_file() else None
        if cube:
            found = expand(dict.fromkeys(line.path for line in cube.lines), reading)
            named = {(item.path, item.channel): item for item in found}
            items = [
                named.get((line.path, line.channel), Input(line.path, line.path.name)) for line in cube.lines
            ]
        else:
            items = expand([path], reading, out)
            if all(item.problem for item in items):
                raise InputError(f"{path}: {items[0].problem}")
        if steps is None and (out / RECIPE_FILE).is_file():
            steps = read_recipe(out / RECIPE_FILE)
        return cls(path, items, out, steps, positions, crs, cube)

    def item(self, index: int) -> Input:
        if not 0 <= index < len(self.items):
            raise InputError(f"there is no line {index}")
        return self.items[index]

    def attempt(self, index: int, job: Callable[[], T]) -> tuple[T, tuple[str, ...]]:
        """The value and the warnings of a job on a line."""
        with self._lock:
            value, error, warnings = try_on_file(job, self.item(index).path)
        if error is not None:
            raise InputError(error)
        return value, warnings  # type: ignore[return-value]

    def conversion(self, to: str, steps: Sequence[Applied] | None = None, **style: object) -> Conversion:
        return Conversion(self.out, to, steps, style=style, positions=self.positions, crs=self.crs)

    def first_steps(self, index: int) -> tuple[Applied, ...]:
        return shown_chain(self.stage(index, ()).raw) if self.steps is None else self.steps

    def stage(self, index: int, steps: tuple[str, ...]) -> Stage:
        """Chains that begin alike share that part's work."""
        with self._lock:
            stage = self._stages.pop((index, steps), None) or self._made(index, steps)
            self._stages[index, steps] = stage
            while len(self._stages) > _MOST_STAGES:
                self._stages.popitem(last=False)
        return stage

    def _made(self, index: int, steps: tuple[str, ...]) -> Stage:
        if not steps:
            raw, warnings = self.attempt(index, lambda: self.conversion("").opened(self.item(index)))
            return Stage(raw, lazy(raw), warnings=warnings)
        before = self.stage(index, steps[:-1])
        if before.error:
            return before
        try:
            line, warnings = self.attempt(index, lambda: lazy(process(before.line, steps[-1])))
        except InputError as error:
            return Stage(before.raw, before.line, before.applied, before.warnings, str(error))
        applied = (*before.applied, line.header.history[-1])
        return Stage(before.raw, line, applied, (*before.warnings, *warnings))
