"""One random line: the grid, the antenna's path over it, and its truth."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import median_filter

from gpr.physics import LIGHT_M_PER_NS, REFERENCE_GAP_M, echo_depth_m, period_ns, usual_offset_m, wavelength_m
from gpr.simulate.antennas import Antenna
from gpr.simulate.canvas import AIR, AIR_ROWS, Canvas
from gpr.simulate.defects import Body, paint_defects
from gpr.simulate.fittings import paint_fittings
from gpr.simulate.layers import Lining, paint_face, paint_layers, paint_plain_layers
from gpr.simulate.solver import DELAY_PERIODS, Grid, Sweep
from gpr.simulate.truth import Steel, TrueDefect, Truth

STEP_CELLS = 3
_REACH_WAVELENGTHS = 3.6
_MIN_REACH_M = 0.6
_MAX_DEPTH_WAVELENGTHS, _MAX_DEPTH_M = 4.0, 1.6


@dataclass(frozen=True)
class Scene:
    grid: Grid
    sweep: Sweep
    truth: Truth
    #: Without the defects, and with the reference gap in their place.
    sound_grid: Grid
    reference_grid: Grid


def random_scene(
    rng: np.random.Generator,
    antenna: Antenna,
    length_m: float,
    *,
    sound: bool = False,
    plain: bool = False,
    fittings: Callable[[Canvas, np.random.Generator, Lining], list[Steel]] = paint_fittings,
) -> Scene:
    """A `sound` lining has no defect. A `plain` one has no grain, steel or fittings, as in a textbook."""
    cell_m, dx_m = antenna.cell_m, antenna.cell_m * STEP_CELLS
    n_traces = round(length_m / dx_m) + 1
    length_m = (n_traces - 1) * dx_m
    # A whole number of steps, so that each shot gives two traces.
    offset_cells = STEP_CELLS * round(usual_offset_m(antenna.mhz) * rng.uniform(0.75, 1.25) / dx_m)
    offset_m = offset_cells * cell_m
    reach_m = max(_REACH_WAVELENGTHS * wavelength_m(antenna.mhz), _MIN_REACH_M)
    permittivity = rng.uniform(5.5, 9.5) if rng.random() < 0.88 else rng.uniform(9.5, 13)
    heard_ns = antenna.window_ns - DELAY_PERIODS * period_ns(antenna.mhz)
    heard_m = float(echo_depth_m(heard_ns, permittivity, offset_m))
    deepest_m = float(echo_depth_m(0.8 * heard_ns, permittivity, offset_m))
    design_m = rng.uniform(
        min(0.26, 0.55 * antenna.max_lining_m), min(antenna.max_lining_m, deepest_m - 0.05)
    )

    max_depth_m = max(_MAX_DEPTH_WAVELENGTHS * wavelength_m(antenna.mhz), _MAX_DEPTH_M)
    canvas = Canvas(cell_m, -reach_m, length_m + reach_m, min(heard_m, max_depth_m))
    if plain:
        lining, steel = paint_plain_layers(canvas, rng, permittivity, design_m), []
    else:
        lining = paint_layers(canvas, rng, permittivity, design_m)
        steel = fittings(canvas, rng, lining)
        paint_face(canvas, rng)
    twin, reference = deepcopy(canvas), deepcopy(canvas)
    reference.paint(reference.cover(lining.back_m, lining.back_m + REFERENCE_GAP_M), AIR)
    # Defects lie closer than in any tunnel, since the sound twin can take the place of any of them.
    sound_run_m = rng.uniform(0.3, 0.9) * (0.6 + 3 * wavelength_m(antenna.mhz))
    bodies = [] if sound else paint_defects(canvas, rng, lining, length_m, deepest_m, sound_run_m)

    # The face is half a cell above the first row of concrete, and depths count from there.
    face_m = -cell_m / 2
    lift_rows = int(rng.choice((0, 1, 2), p=(0.35, 0.5, 0.15)))
    first_column = round(-canvas.x_m[0] / cell_m) - offset_cells // 2
    row = AIR_ROWS - lift_rows
    sweep = Sweep(
        antenna.mhz,
        antenna.window_ns,
        row,
        first_column,
        n_traces,
        STEP_CELLS,
        offset_cells,
        round(reach_m / cell_m),
    )
    traces_m = np.arange(n_traces) * dx_m
    at_traces_m = np.interp(traces_m, canvas.x_m, lining.back_m) - face_m
    back_ns = np.interp(traces_m, canvas.x_m, _times_ns(twin, slice(None), lining.back_m, row, offset_m))
    truth = Truth(
        antenna_mhz=antenna.mhz,
        antenna_offset_m=offset_m,
        dx_m=dx_m,
        length_m=length_m,
        permittivity=permittivity,
        design_thickness_m=design_m,
        lining_depth_m=at_traces_m.round(4).tolist(),
        steel=[
            replace(piece, depth_m=piece.depth_m - face_m) for piece in steel if 0 <= piece.at_m <= length_m
        ],
        defects=[_label(canvas, body, row, offset_m, length_m, face_m) for body in bodies],
        back_ns=back_ns.round(3).tolist(),
        joints_m=[x_m for x_m in lining.joints_m.round(3).tolist() if 0 <= x_m <= length_m],
    )
    return Scene(canvas.grid, sweep, truth, twin.grid, reference.grid)


def _times_ns(
    canvas: Canvas, columns: slice, depth_m: np.ndarray, antenna_row: int, offset_m: float
) -> np.ndarray:
    """The travel times of rays straight down to a depth at each column."""
    path, index = (
        canvas.cover(canvas.z_m[antenna_row], depth_m),
        np.sqrt(canvas.grid.permittivity[:, columns]),
    )
    mean_index = median_filter((path * index).sum(axis=0) / path.sum(axis=0), 9)  # rays pass a joint by
    slant_m = np.hypot(path.sum(axis=0) * canvas.cell_m, offset_m / 2)
    return 2 * slant_m * mean_index / LIGHT_M_PER_NS


def _label(
    canvas: Canvas, body: Body, antenna_row: int, offset_m: float, length_m: float, face_m: float
) -> TrueDefect:
    """The part of a body that lies under the line."""
    x_m = canvas.x_m[body.columns]
    under = (x_m >= 0) & (x_m <= length_m)

    def times_ns(depth_m: np.ndarray) -> list[float]:
        return _times_ns(canvas, body.columns, depth_m, antenna_row, offset_m)[under].round(3).tolist()

    return TrueDefect(
        body.label,
        start_m=float(x_m[under][0]),
        end_m=float(x_m[under][-1]),
        top_m=float(body.top_m[under].min() - face_m),
        bottom_m=float(body.bottom_m[under].max() - face_m),
        top_ns=times_ns(body.top_m),
        bottom_ns=times_ns(body.bottom_m),
        height_m=float((body.bottom_m - body.top_m)[under].max()),
    )
