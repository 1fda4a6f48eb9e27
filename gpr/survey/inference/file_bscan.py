"""A file as the models see it: read with the survey's options, and stretched to an even pace."""

import numpy as np
from numpy.typing import ArrayLike

from gpr.errors import InputError
from gpr.lining.assessment import bscan_of
from gpr.processing.engine.blocks import lazy
from gpr.processing.steps.geometry import respaced
from gpr.survey.inference.files import Job, open_with


class FileBScan:
    def __init__(self, job: Job) -> None:
        file = open_with(job.path, job.reading)
        if file.shape != job.shape:
            raise InputError("it has changed since it was opened; run `gpr detect` again")
        self.raw = line = lazy(file)
        self._knots: tuple[np.ndarray, np.ndarray] | None = None
        if job.pace and job.reading.dx_m:
            traces, distances_m = np.array(job.pace).T
            line = respaced(self.raw, traces, distances_m, job.reading.dx_m)
            self._knots = traces, distances_m / job.reading.dx_m
        self.picture = bscan_of(file if job.is_image else line, job.model.scale, job.sign)

    @property
    def margin_samples(self) -> float:
        picture = self.picture
        return picture.scale.margin_periods * picture.rows_per_period * picture.down.indices_per_pixel

    def evened(self, traces: ArrayLike) -> np.ndarray:
        """From the file's own traces to the evenly spaced ones that the picture is drawn from."""
        traces = np.asarray(traces, float)
        return np.asarray(np.interp(traces, *self._knots)) if self._knots else traces

    def recorded(self, evened: ArrayLike) -> np.ndarray:
        evened = np.asarray(evened, float)
        return np.asarray(np.interp(evened, *self._knots[::-1])) if self._knots else evened
