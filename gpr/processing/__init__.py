"""Processing steps, and the array functions under them. See docs/processing.md."""

from gpr.processing.chain import DEFAULT_CHAIN, check_steps, process
from gpr.processing.engine.blocks import lazy, load, sample_traces
from gpr.processing.engine.operators import resample_matrix
from gpr.processing.engine.step import STEPS
from gpr.processing.estimators.decay import decay_gain
from gpr.processing.estimators.direct_wave import DirectWave, find_direct_wave
from gpr.processing.estimators.ringing import background_trace
from gpr.processing.recipe import read_recipe, write_recipe
from gpr.processing.steps.background import background
from gpr.processing.steps.calibration import permittivity, permittivity_from_thickness
from gpr.processing.steps.depth import depth, usable_permittivity
from gpr.processing.steps.filters import bandpass, dc, deconvolve, dewow, envelope
from gpr.processing.steps.fk import fk
from gpr.processing.steps.gain import agc, gain
from gpr.processing.steps.geometry import crop, distance, resample, reverse, stack
from gpr.processing.steps.hyperbola import Hyperbola, fit_hyperbola
from gpr.processing.steps.hyperbola_search import PermittivityFit, fit_hyperbolas
from gpr.processing.steps.migration import migrate
from gpr.processing.steps.spectrum import antenna, estimate_antenna_mhz
from gpr.processing.steps.time_zero import antenna_offset_m, time_zero
from gpr.processing.steps.topography import topography

__all__ = [
    "DEFAULT_CHAIN",
    "STEPS",
    "DirectWave",
    "Hyperbola",
    "PermittivityFit",
    "agc",
    "antenna",
    "antenna_offset_m",
    "background",
    "background_trace",
    "bandpass",
    "check_steps",
    "crop",
    "dc",
    "decay_gain",
    "deconvolve",
    "depth",
    "dewow",
    "distance",
    "envelope",
    "estimate_antenna_mhz",
    "find_direct_wave",
    "fit_hyperbola",
    "fit_hyperbolas",
    "fk",
    "gain",
    "lazy",
    "load",
    "migrate",
    "permittivity",
    "permittivity_from_thickness",
    "process",
    "read_recipe",
    "resample",
    "resample_matrix",
    "reverse",
    "sample_traces",
    "stack",
    "time_zero",
    "topography",
    "usable_permittivity",
    "write_recipe",
]
