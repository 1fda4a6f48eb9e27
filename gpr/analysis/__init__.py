"""What an analyst measures on processed lines: permittivity, picks, positions and depth slices."""

from gpr.analysis.cube import Cube, read_cube
from gpr.analysis.geojson import write_geojson
from gpr.analysis.pick_table import measure, write_picks_csv
from gpr.analysis.picks import Picks
from gpr.analysis.point_table import with_points
from gpr.analysis.positions import Track, track
from gpr.analysis.slice_files import slices_figure, write_slices
from gpr.analysis.slices import make_cube
from gpr.analysis.velocity import fit_permittivity

__all__ = [
    "Cube",
    "Picks",
    "Track",
    "fit_permittivity",
    "make_cube",
    "measure",
    "read_cube",
    "slices_figure",
    "track",
    "with_points",
    "write_geojson",
    "write_picks_csv",
    "write_slices",
]
