"""Simulate the tunnel of `gpr demo`: the radar files, the survey, the design table and the truth.

usage: python tools/make_demo.py gpr/demo

It is built from the parts of `gpr simulate`, but with one concrete, one design and one instrument throughout.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import gpr
from gpr.physics import period_ns
from gpr.processing.operators import Banded, sinc_taps
from gpr.radargram import Radargram
from gpr.simulate.canvas import AIR, AIR_ROWS, Canvas
from gpr.simulate.defects import paint_defects
from gpr.simulate.instrument import record
from gpr.simulate.solver import DELAY_PERIODS, Sweep, solve
from gpr.simulate.store import Solution
from gpr.simulate.structure import paint_layers
from gpr.simulate.truth import Truth
from gpr.survey.chainage import format_chainage

SEED = 4
MHZ, PERMITTIVITY, DX_M, OFFSET_CELLS = 400, 7.2, 0.04, 12
CELL_M = DX_M / 3
START_M, LENGTH_M, REINFORCED_M = 12_380, 40, 20
#: Each line is solved this many traces past both its ends.
SPARE = 12
DESIGN = """\
Lining design (simulated)
From,To,Thickness (cm),Rebar spacing (mm),Arch spacing (m)
DK12+380,DK12+400,40,250,0.8
DK12+400,DK12+420,40,none,1.2
"""
HEAD = """\
# The survey of `gpr demo`. The tunnel and all its data are simulated.
format_version = 1
design = "design.csv"

[report]
tunnel = "Demonstration tunnel (simulated)"
number = "DEMO-1"
instrument = "A simulated 400 MHz antenna"
notes = "The tunnel, its radar data and its cores are simulated."

[tunnel]
start = "DK12+380"
end = "DK12+420"

[defaults]
antenna_offset_m = 0.16
"""


@dataclass(frozen=True)
class Built:
    """A line as the contractor built it and the crew met it."""

    position: str
    thickness_m: float = 0.46
    rebar_m: float = 0.25
    length_m: float = LENGTH_M
    lift_off_m: tuple[float, float] | None = None
    cores_m: tuple[float, ...] = ()


LINES = (
    Built("left sidewall", lift_off_m=(26, 28.5), cores_m=(34,)),
    Built("left haunch", rebar_m=0.32),
    Built("crown", thickness_m=0.41, cores_m=(31,)),
    Built("right haunch"),
    Built("right sidewall", length_m=32, cores_m=(24,)),
)


def chainage(at_m: float) -> str:
    return format_chainage(START_M + at_m, "DK", 0)


def simulate(built: Built, rng: np.random.Generator) -> tuple[Radargram, dict[str, list]]:
    canvas = Canvas(CELL_M, -1.6, built.length_m + 1.6, 1.5)
    back_m = paint_layers(canvas, rng, PERMITTIVITY, built.thickness_m)
    for x_m in np.arange(0.1, REINFORCED_M, built.rebar_m):
        canvas.steel(x_m + rng.normal(0, 0.008), 0.075, 0.02, 0.02)
    for x_m in (*np.arange(0.4, REINFORCED_M, 0.8), *np.arange(REINFORCED_M + 0.6, built.length_m, 1.2)):
        top_m = np.interp(x_m, canvas.x_m, back_m) + 0.04
        canvas.steel(x_m, top_m, 0.1, 0.01)
        canvas.steel(x_m, top_m + 0.08, 0.008, 0.16)
    bodies = paint_defects(canvas, rng, back_m, built.length_m - 2, 0.9, sound_run_m=12)
    canvas.paint(canvas.cover(-np.inf, -CELL_M / 2), AIR)
    if built.lift_off_m:  # the antenna keeps to its row, so the face falls away instead
        canvas.paint(canvas.cover(-np.inf, 0.15), AIR, canvas.columns(*built.lift_off_m))

    period, count = period_ns(MHZ), round(built.length_m / DX_M) + 2 * SPARE + 1
    first = round((-SPARE * DX_M - canvas.x_m[0]) / CELL_M) - OFFSET_CELLS // 2
    field = solve(canvas.grid, Sweep(MHZ, 14 * period, AIR_ROWS - 1, first, count, 3, OFFSET_CELLS, 70))
    stride = int(period / 12 / canvas.grid.step_ns)
    bare = Truth(MHZ, OFFSET_CELLS * CELL_M, DX_M, built.length_m, PERMITTIVITY, 0.4, [], [], [])
    solution = Solution(field[::stride].copy(), stride * canvas.grid.step_ns, -DELAY_PERIODS * period, bare)
    line = record(solution, np.random.default_rng(SEED)).line
    truth = {
        "defects": [
            {
                "class": body.label,
                "start_m": round(START_M + max(canvas.x_m[body.columns][0], 0), 2),
                "end_m": round(START_M + min(canvas.x_m[body.columns][-1], built.length_m), 2),
                "top_m": round(body.top_m.min() + CELL_M / 2, 3),
            }
            for body in bodies
        ],
        "thickness_by_metre_m": (np.interp(np.arange(built.length_m + 1), canvas.x_m, back_m) + CELL_M / 2).round(3).tolist(),
    }
    return line.replace(permittivity=6.0), truth  # a dial that nobody calibrated


def files(built: Built, line: Radargram) -> list[tuple[str, Radargram, float, float]]:
    """Each file's name and traces, and where its run began and ended."""
    name = built.position.replace(" ", "-")

    def between(start_m: float, end_m: float) -> tuple[Radargram, float, float]:
        traces = np.linspace(start_m / DX_M, end_m / DX_M, round(abs(end_m - start_m) / DX_M) + 1)
        return line.replace(data=line.data[:, SPARE + traces.round().astype(int)]), start_m, end_m

    if built.position == "crown":
        return [(f"{name}-1.DZT", *between(0, 23)), (f"{name}-2.DZT", *between(22, LENGTH_M))]
    if built.position == "left haunch":
        return [(f"{name}.DZT", *between(LENGTH_M, 0))]
    if built.position == "right haunch":  # from a lift at an uneven pace, with the mark at 25 m missed
        at_m = np.cumsum(0.034 * (1 + 0.15 * np.sin(np.arange(1300) / 130))) - 0.4
        at_m = at_m[at_m < LENGTH_M + 0.4]
        data = Banded(*sinc_taps(line.shape[1], SPARE + at_m / DX_M)).across(line.data)
        marks = tuple(int(np.abs(at_m - m).argmin()) for m in range(0, LENGTH_M + 1, 5) if m != 25)
        return [(f"{name}.DZT", line.replace(data=data, dx_m=None, marks=marks), 0, LENGTH_M)]
    return [(f"{name}.DZT", *between(0, built.length_m))]


def main(folder: Path) -> None:
    blocks, cores, truths = [HEAD], [], {}
    for index, built in enumerate(LINES):
        line, truths[built.position] = simulate(built, np.random.default_rng((SEED, index)))
        for name, part, start_m, end_m in files(built, line):
            gpr.write(part, folder / name)
            blocks.append(
                f'[[files]]\nfile = "{name}"\nposition = "{built.position}"\n'
                f'start = "{chainage(start_m)}"\nend = "{chainage(end_m)}"\n'
                + "mark_spacing_m = 5\n" * bool(part.marks)
            )
        for at_m in built.cores_m:
            thickness_cm = 100 * truths[built.position]["thickness_by_metre_m"][int(at_m)]
            cores.append(
                f'[[cores]]\nposition = "{built.position}"\nat = "{chainage(at_m)}"\n'
                f"thickness_cm = {thickness_cm:.1f}\n"
            )
    texts = {"survey.toml": "\n".join(blocks + cores), "design.csv": DESIGN, "truth.json": json.dumps(truths)}
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
