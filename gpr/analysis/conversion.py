"""One file through its steps and into another format, for `gpr convert` and the view's batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gpr.analysis.geojson import write_geojson
from gpr.analysis.pick_table import write_picks_csv
from gpr.analysis.picks import Picks
from gpr.analysis.point_table import with_points
from gpr.errors import InputError
from gpr.inputs import Input
from gpr.io import FileLine, write
from gpr.plot import bscan_figure, save_figure, write_png
from gpr.processing import DEFAULT_CHAIN, PermittivityFit, lazy, process
from gpr.processing.engine.blocks import LazyLine
from gpr.radargram import Applied, Line

_SUFFIXES = {"picks": ".picks.csv"}


def shown_chain(line: Line) -> tuple[Applied, ...]:
    """What a line goes through to be looked at, unless steps are given."""
    header = line.header
    return DEFAULT_CHAIN if header.dt_ns and not (header.is_processed or header.is_image) else ()


def fits_of(line: Line) -> Iterator[PermittivityFit]:
    """What the steps fitted to hyperbolas, the last first."""
    stage: LazyLine | None = lazy(line)
    while stage is not None:
        if stage.fit:
            yield stage.fit
        stage = stage.before


@dataclass(frozen=True)
class Conversion:
    out: Path
    #: A format of `gpr.write`, geojson, or picks.
    to: str
    #: `None` where the user gave none.
    steps: Sequence[Applied] | None = None
    bare: bool = False
    #: Title, palette and contrast.
    style: dict[str, Any] = field(default_factory=dict)
    positions: Path | None = None
    crs: str | None = None

    def opened(self, item: Input) -> FileLine:
        return with_points(item.open(), self.positions, self.crs) if self.positions else item.open()

    def __call__(self, item: Input) -> str:
        """The output's path, with any permittivity that was measured."""
        path, raw = item.output(self.out, _SUFFIXES.get(self.to, f".{self.to}")), self.opened(item)
        picks = Picks.of(raw, item.channel) if self.to in ("geojson", "picks") else None
        has_picks = bool(picks and (picks.layers or picks.targets))
        steps = (
            self.steps
            if self.steps is not None
            else shown_chain(raw)
            if self.to == "png" or has_picks
            else ()
        )
        line = process(raw, steps)
        if self.to == "png" and self.bare:
            write_png(line, path, **self.style)
        elif self.to == "png":
            fit = lazy(line).fit  # after a later step, its curves might not lie on their echoes
            save_figure(bscan_figure(line, hyperbolas=fit.hyperbolas if fit else (), **self.style), path)
        elif self.to == "geojson":
            write_geojson(line, path, picks)
        elif picks:
            if not has_picks:
                raise InputError("it has no picks; make them with `gpr view`")
            write_picks_csv(picks, line, path)
        else:
            write(line, path)
        if any(step.step == "permittivity" and not step.arguments["value"] for step in steps):
            return f"{path} ({next(fits_of(line), f'permittivity {line.header.permittivity:.2f}')})"
        return str(path)
