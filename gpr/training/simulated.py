"""Labelled B-scans from solved lines."""

import numpy as np

from gpr.lining.bscan import Axis, Scale
from gpr.lining.image_bscan import image_pixels
from gpr.lining.radar_bscan import RadarBScan
from gpr.physics import period_ns, wavelength_m
from gpr.processing.estimators.curves import median_trace
from gpr.processing.estimators.decay import decay_gain
from gpr.simulate.instrument import Recording, record
from gpr.simulate.store import Solution
from gpr.simulate.twins import defect_groups, spliced
from gpr.training.labels import Frame, outlines, structure
from gpr.training.view import View
from gpr.training.visibility import Visibility
from gpr_utils.sampling import log_uniform


def random_view(
    solution: Solution,
    scale: Scale,
    rng: np.random.Generator,
    as_image: bool = False,
    least_visibility: float = 0.0,
) -> View:
    """Record the line with a random instrument, whose stated frequency and spacing are somewhat off.

    A group of defects is spliced out if none reaches `least_visibility`. A label that nothing in the record
    supports would teach a model to guess.
    """
    truth, instrument = solution.truth, rng.integers(2**62)
    stated = {
        "antenna_mhz": truth.antenna_mhz * log_uniform(rng, 0.85, 1.2),
        "dx_m": truth.dx_m * log_uniform(rng, 0.8, 1.2),
    }

    def recorded(solution: Solution) -> tuple[Recording, RadarBScan]:
        recording = record(solution, np.random.default_rng(instrument))
        return recording, RadarBScan(recording.line.replace(**stated), scale)

    (recording, bscan), reference = recorded(solution), None
    if solution.sound_v_m is not None:
        visibility, groups = Visibility(solution, recording, bscan), defect_groups(truth)
        reference = visibility.of_reference()
        is_kept = (
            np.bincount(groups, [visibility.of_defect(d) >= least_visibility for d in truth.defects]) > 0
        )
        if not is_kept.all():
            solution = spliced(solution, is_kept)
            (recording, bscan), truth = recorded(solution), solution.truth
    if as_image:
        pixels, down, along = _as_image(recording, truth.antenna_mhz, scale.rows, rng)
        rows_per_period = period_ns(truth.antenna_mhz) / solution.dt_ns / down.indices_per_pixel
        frame = Frame(down, along, solution.dt_ns, bscan.timing.zero_ns, rows_per_period, scale.rows)
    else:
        pixels = bscan.pixels(0, bscan.width)
        # Depths will be counted from the time zero that is found, so everything is taught from it.
        axes = bscan.down, bscan.along, solution.dt_ns, bscan.timing.zero_ns
        frame = Frame(*axes, bscan.rows_per_period, bscan.recorded_rows)
    return View(pixels, outlines(truth, frame, scale), structure(truth, frame, pixels.shape[1], reference))


def _as_image(
    recording: Recording, antenna_mhz: float, rows: int, rng: np.random.Generator
) -> tuple[np.ndarray, Axis, Axis]:
    """The line as radar software might plot it."""
    line = recording.line
    assert line.dt_ns and line.dx_m
    period = period_ns(antenna_mhz) / line.dt_ns
    first = max(round(recording.pulse_ns / line.dt_ns + rng.uniform(-0.8, 0.7) * period), 0)
    echoes = line.data[first : first + round(rng.uniform(6, 20) * period)]
    varying = echoes - median_trace(echoes).astype(np.float32)[:, None]
    gain = decay_gain(varying, line.dt_ns, antenna_mhz)[:, None] ** rng.uniform(0.6, 1.2)
    limit = np.quantile(np.abs(gain * varying)[:, ::4], rng.uniform(0.93, 0.999))
    shown = varying if rng.random() < 0.7 else echoes - echoes.mean(axis=0)
    grey = np.clip(127 * gain * shown / limit, -127, 127)
    columns = round(echoes.shape[1] * line.dx_m / wavelength_m(antenna_mhz) * log_uniform(rng, 3.5, 20))
    down, along = Axis(first - 0.5, len(grey) / rows), Axis(-0.5, grey.shape[1] / columns)
    return image_pixels(grey, rows, columns), down, along
