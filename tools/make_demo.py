"""Simulate the tunnel of `gpr demo`: its files, survey, design table and truth, and its re-test.

usage: python tools/make_demo.py gpr/demo    (the re-test goes into gpr/demo-retest)

It uses the canvas and the solver of `gpr simulate`, with one ground and one design throughout, and another
instrument for the re-test. Its defects are clear ones: it shows the report, and is no measure of the models.
"""

import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.signal import hilbert

import gpr
from gpr.physics import period_ns
from gpr.processing.engine.operators import Banded, sinc_taps
from gpr.radargram import Radargram
from gpr.simulate.canvas import AIR, AIR_ROWS, Canvas, Material, smooth_noise
from gpr.simulate.solver import Grid, Sweep, solve
from gpr.survey.chainage import format_chainage

SEED = 4
MHZ, PERMITTIVITY, DX_M, OFFSET_CELLS = 400, 7.2, 0.04, 12
CELL_M = DX_M / 3
START_M, LENGTH_M, REINFORCED_M = 12_380, 40, 12
#: Each line is solved this many traces past both its ends.
SPARE = 12
DESIGN = """\
Lining design (simulated)
From,To,Thickness (cm),Rebar spacing (mm),Arch spacing (m)
DK12+380,DK12+392,40,250,0.8
DK12+392,DK12+420,40,none,1.2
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
pour_length_m = 12
origin = "DK12+380"
radius_m = 5.5

[defaults]
antenna_offset_m = 0.16
"""
RETEST_HEAD = """\
# The re-test of `gpr demo`, after grouting. The tunnel and all its data are simulated.
format_version = 1
design = "../demo/design.csv"

[report]
tunnel = "Demonstration tunnel (simulated)"
number = "DEMO-2"
instrument = "Other simulated antennas, of 400 and 900 MHz"
notes = "The tunnel, its radar data and its cores are simulated."

[tunnel]
start = "DK12+392"
end = "DK12+416"
pour_length_m = 12
origin = "DK12+380"
radius_m = 5.5

[defaults]
permittivity = 7.2
"""
RETEST_M = (12, 36)


@dataclass(frozen=True)
class Flaw:
    label: str
    start_m: float
    end_m: float
    #: `None` puts it at the lining's back.
    top_m: float | None
    height_m: float


@dataclass(frozen=True)
class Built:
    """A line as the contractor built it and the crew met it."""

    position: str
    flaws: tuple[Flaw, ...]
    thickness_m: float = 0.46
    unevenness_m: float = 0.018
    rebar_m: float = 0.25
    length_m: float = LENGTH_M
    lift_off_m: tuple[float, float] | None = None
    cores_m: tuple[float, ...] = ()


LINES = (
    Built("left sidewall", (Flaw("YBM", 17, 20, 0.22, 0.3),), lift_off_m=(28, 30.5), cores_m=(35,)),
    Built("left haunch", (Flaw("CS", 27.5, 29.5, 0.34, 0.15),), rebar_m=0.32),
    Built(
        "crown",
        (Flaw("KD", 14, 15.4, 0.24, 0.25), Flaw("TK", 19.2, 25.6, None, 0.06)),
        thickness_m=0.42,
        unevenness_m=0.035,
        cores_m=(31, 37),
    ),
    Built("right haunch", (Flaw("TK", 5, 7.4, None, 0.08), Flaw("KD", 32, 32.9, 0.3, 0.3))),
    Built("right sidewall", (Flaw("BM", 21, 25, 0.15, 0.3),), length_m=32, cores_m=(17,)),
)
#: After grouting: the crown's void is filled, and half of its separation, whose rest has spread to the right.
GROUTED = {
    "crown": (
        Flaw("grout", 14, 15.4, 0.24, 0.25),
        Flaw("grout", 19.2, 23, None, 0.06),
        Flaw("TK", 22.8, 25.6, None, 0.06),
    ),
    "right haunch": (Flaw("TK", 23, 25, None, 0.07), Flaw("KD", 32, 32.9, 0.3, 0.3)),
}
#: Each run of the re-test: its position, its antenna, and by how much its crew misread the chainage.
RUNS = (("crown", 400, 0.6), ("crown", 900, 0.6), ("right haunch", 400, -0.4))


def chainage(at_m: float) -> str:
    return format_chainage(START_M + at_m, "DK", 0)


def paint_flaw(canvas: Canvas, rng: np.random.Generator, flaw: Flaw, back_m: np.ndarray) -> dict[str, object]:
    columns = canvas.columns(flaw.start_m, flaw.end_m)
    height_m = flaw.height_m * (1 - np.linspace(-1, 1, len(back_m[columns])) ** 8) ** 0.5
    top_m = back_m[columns] - height_m if flaw.top_m is None else flaw.top_m + (flaw.height_m - height_m) / 2
    cover = canvas.cover(top_m, top_m + height_m)
    if share := {"BM": 0.12, "YBM": 0.32}.get(flaw.label):
        pockets = canvas.mottle(rng, 0.04, 0.05)[:, columns]
        cover *= pockets < np.quantile(pockets, share)
    canvas.paint(
        cover, {"CS": Material(81, 0.05), "grout": Material(7.8, 0.02)}.get(flaw.label, AIR), columns
    )
    ends_m = {"start_m": START_M + flaw.start_m, "end_m": START_M + flaw.end_m}
    return {"class": flaw.label, **ends_m, "top_m": round(top_m.min() + CELL_M / 2, 3)}


def recorded(field: np.ndarray, dt_ns: float, rng: np.random.Generator) -> Radargram:
    """With some ringing, uneven coupling, noise, and a permittivity dial that nobody calibrated."""
    periods = np.arange(len(field))[:, None] * dt_ns / period_ns(MHZ)
    data = field / np.abs(np.median(field, axis=1)).max()
    data += 0.03 * np.sin(5 * periods) * np.exp(-periods / 4) * (periods > 1.9)
    data *= 1 + 0.04 * smooth_noise(rng, (data.shape[1],), (8,))
    data += rng.normal(0, 0.003, data.shape)
    return Radargram(data, dt_ns=dt_ns, dx_m=DX_M, antenna_mhz=MHZ, permittivity=6.0)


def painted(built: Built, rng: np.random.Generator) -> tuple[Canvas, dict[str, list]]:
    canvas = Canvas(CELL_M, -1.6, built.length_m + 1.6, 1.5)
    back_m = built.thickness_m + built.unevenness_m * canvas.wander(rng, 7)
    rock_m = back_m + 0.24 + 0.02 * canvas.wander(rng, 2)
    for bottom_m, permittivity in ((np.inf, 7.5), (rock_m, 10.5), (back_m, PERMITTIVITY)):
        grain = np.exp(0.015 * canvas.mottle(rng, 0.04, 0.06))
        canvas.paint(canvas.cover(-np.inf, bottom_m), Material(permittivity * grain, 0.01))
    for x_m in np.arange(0.1, REINFORCED_M, built.rebar_m):
        canvas.steel(x_m + rng.normal(0, 0.008), 0.075, 0.02, 0.02)
    for x_m in (*np.arange(0.4, REINFORCED_M, 0.8), *np.arange(REINFORCED_M + 0.6, built.length_m, 1.2)):
        top_m = np.interp(x_m, canvas.x_m, back_m) + 0.04
        canvas.steel(x_m, top_m, 0.1, 0.01)
        canvas.steel(x_m, top_m + 0.08, 0.008, 0.16)
    defects = [paint_flaw(canvas, rng, flaw, back_m) for flaw in built.flaws]
    canvas.paint(canvas.cover(-np.inf, -CELL_M / 2), AIR)
    if built.lift_off_m:  # the antenna keeps to its row, so the face falls away instead
        canvas.paint(canvas.cover(-np.inf, 0.15), AIR, canvas.columns(*built.lift_off_m))
    thickness_m = np.interp(np.arange(built.length_m + 1), canvas.x_m, back_m) + CELL_M / 2
    return canvas, {"defects": defects, "thickness_by_metre_m": thickness_m.round(3).tolist()}


def simulate(built: Built, rng: np.random.Generator) -> tuple[Radargram, dict[str, list]]:
    canvas, truth = painted(built, rng)
    period, count = period_ns(MHZ), round(built.length_m / DX_M) + 2 * SPARE + 1
    first = round((-SPARE * DX_M - canvas.x_m[0]) / CELL_M) - OFFSET_CELLS // 2
    field = solve(canvas.grid, Sweep(MHZ, 14 * period, AIR_ROWS - 1, first, count, 3, OFFSET_CELLS, 70))
    stride = int(period / 12 / canvas.grid.step_ns)
    return recorded(field[::stride], stride * canvas.grid.step_ns, rng), truth


def run_again(canvas: Canvas, mhz: int, error_m: float, rng: np.random.Generator) -> Radargram:
    """With another wavelet, gain and noise. The higher frequency needs cells of half the size."""
    fine, grid, period = 1 + (mhz > MHZ), canvas.grid, period_ns(mhz)
    arrays = (
        a.repeat(fine, 0).repeat(fine, 1) for a in (grid.permittivity, grid.conductivity_s_m, grid.steel)
    )
    grid, dx_m = Grid(CELL_M / fine, *arrays), DX_M / fine
    first = round((RETEST_M[0] - error_m - canvas.x_m[0]) / grid.cell_m) - OFFSET_CELLS // 2
    count = round((RETEST_M[1] - RETEST_M[0]) / dx_m) + 1
    sweep = Sweep(mhz, (10 + 4 * fine) * period, fine * AIR_ROWS - 1, first, count, 3, OFFSET_CELLS, 70)
    stride = int(period / 10 / grid.step_ns)
    field = solve(grid, sweep)[::stride]
    data = (hilbert(field, 2 * len(field), axis=0)[: len(field)] * np.exp(0.35j)).real
    data = data / np.abs(np.median(data, axis=1)).max() + rng.normal(0, 0.002, data.shape)
    data *= np.geomspace(1, 3, len(data))[:, None]
    return Radargram(data, dt_ns=stride * grid.step_ns, dx_m=dx_m, antenna_mhz=mhz)


def write_retest(folder: Path) -> None:
    blocks = [RETEST_HEAD]
    for position, mhz, error_m in RUNS:
        index, built = next(pair for pair in enumerate(LINES) if pair[1].position == position)
        rng, name = np.random.default_rng((SEED, index)), f"{position.replace(' ', '-')}-{mhz}.DZT"
        canvas, _ = painted(replace(built, flaws=GROUTED[position]), rng)
        gpr.write(run_again(canvas, mhz, error_m, rng), folder / name)
        blocks.append(
            f'[[files]]\nfile = "{name}"\nposition = "{position}"\nstart = "{chainage(RETEST_M[0])}"\n'
            f'end = "{chainage(RETEST_M[1])}"\nantenna_offset_m = {0.16 if mhz == MHZ else 0.08}\n'
        )
    (folder / "survey.toml").write_text("\n".join(blocks), "utf-8")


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
                + "mark_spacing_m = 5\n"
                * bool(part.marks)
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
    write_retest(folder.with_name(f"{folder.name}-retest"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
