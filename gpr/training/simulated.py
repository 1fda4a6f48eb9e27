"""Labelled pictures from solved lines. Every augmentation is something that a survey could really do."""

from dataclasses import dataclass, replace

import numpy as np

from gpr.lining.bscan import Axis, Scale
from gpr.lining.image_bscan import image_pixels
from gpr.lining.radar_bscan import RadarBScan
from gpr.physics import period_ns, wavelength_m
from gpr.processing.estimators.curves import median_trace
from gpr.processing.estimators.decay import decay_gain
from gpr.simulate.instrument import Recording, record
from gpr.simulate.store import Solution
from gpr.training.clutter import Clutter
from gpr.training.labels import Frame, outlines, structure
from gpr.training.view import View
from gpr.training.warp import Warp
from gpr_utils.sampling import log_uniform


@dataclass(frozen=True)
class Augmentation:
    """The share of views that get each. With none, a view is the line as a random instrument records it."""

    warp: float = 0.0
    clutter: float = 0.0
    #: Processed and saved as an image.
    image: float = 0.0


def random_view(
    solution: Solution,
    scale: Scale,
    rng: np.random.Generator,
    augmentation: Augmentation = Augmentation(),
    clutter: Clutter | None = None,
) -> View:
    """Record the line with a random instrument, whose stated frequency and spacing are somewhat off."""
    truth, (chances, surroundings) = solution.truth, rng.spawn(2)
    is_warped = chances.random() < augmentation.warp
    warp = Warp.random(solution, surroundings) if is_warped else Warp.none()
    if is_warped:
        solution = replace(solution, field_v_m=warp.field(solution))
    if clutter and chances.random() < augmentation.clutter:
        solution = replace(solution, field_v_m=_cluttered(solution, clutter, surroundings))
    recording = record(solution, rng)
    stated = recording.line.replace(
        antenna_mhz=truth.antenna_mhz * log_uniform(rng, 0.85, 1.25),
        dx_m=truth.dx_m * log_uniform(rng, 0.78, 1.22),
    )
    picture = RadarBScan(stated, scale)
    if chances.random() < augmentation.image:
        pixels, down, along = _as_image(recording, truth.antenna_mhz, scale.rows, surroundings)
        rows_per_period = period_ns(truth.antenna_mhz) / solution.dt_ns / down.indices_per_pixel
        recorded_rows = scale.rows
    else:
        pixels, down, along = picture.pixels(0, picture.width), picture.down, picture.along
        rows_per_period, recorded_rows = picture.rows_per_period, picture.recorded_rows
    frame = Frame(down, along, solution.dt_ns, recording.pulse_ns, warp, rows_per_period, recorded_rows)
    # Depths will be counted from the time zero that is found, so the back and the steel are taught from it.
    measured = replace(frame, zero_ns=picture.timing.zero_ns)
    return View(pixels, outlines(truth, frame, scale), structure(truth, measured, pixels.shape[1]))


def _cluttered(solution: Solution, clutter: Clutter, rng: np.random.Generator) -> np.ndarray:
    field = solution.field_v_m.copy()
    period = period_ns(solution.truth.antenna_mhz) / solution.dt_ns
    first = round(-solution.start_ns / solution.dt_ns + rng.uniform(0, 1.5) * period)
    # Soil and loose rock scatter as strongly as a faint defect does, but all along the line.
    strength = log_uniform(rng, 0.015, 0.12 if solution.truth.defects else 0.3) * np.abs(field[:, 0]).max()
    fade = (1 + np.arange(len(field) - first) / period / 2) ** -rng.uniform(0.4, 1.3)
    field[first:] += strength * fade[:, None] * clutter.draw((len(fade), field.shape[1]), period, rng)
    return field


def _as_image(
    recording: Recording, antenna_mhz: float, rows: int, rng: np.random.Generator
) -> tuple[np.ndarray, Axis, Axis]:
    """The line as radar software might plot it."""
    line = recording.line
    assert line.dt_ns and line.dx_m
    period = period_ns(antenna_mhz) / line.dt_ns
    first = max(round(recording.pulse_ns / line.dt_ns + rng.uniform(-0.8, 0.7) * period), 0)
    echoes = line.data[first : first + round(rng.uniform(9, 20) * period)]
    varying = echoes - median_trace(echoes).astype(np.float32)[:, None]
    gain = decay_gain(varying, line.dt_ns, antenna_mhz)[:, None] ** rng.uniform(0.6, 1.2)
    limit = np.quantile(np.abs(gain * varying)[:, ::4], rng.uniform(0.93, 0.999))
    shown = varying if rng.random() < 0.7 else echoes - echoes.mean(axis=0)
    grey = np.clip(127 * gain * shown / limit, -127, 127)
    columns = round(echoes.shape[1] * line.dx_m / wavelength_m(antenna_mhz) * log_uniform(rng, 3.5, 11))
    down, along = Axis(first - 0.5, len(grey) / rows), Axis(-0.5, grey.shape[1] / columns)
    return image_pixels(grey, rows, columns), down, along
