"""A file as the models see it: read with the survey's options, and stretched to an even pace."""

from copy import copy

import numpy as np
from numpy.typing import ArrayLike

from gpr.errors import InputError
from gpr.lining.assessment import bscan_of
from gpr.lining.quality import in_contact
from gpr.lining.radar_bscan import RadarBScan
from gpr.processing.engine.blocks import lazy
from gpr.processing.steps.geometry import respaced
from gpr.survey.inference.files import CHANGED, SurveyFile, open_with


class FileBScan:
    def __init__(self, file: SurveyFile) -> None:
        stored = open_with(file.path, file.reading)
        if stored.shape != file.shape:
            raise InputError(CHANGED)
        self.stored = stored
        self.raw = line = lazy(stored)
        self._knots: tuple[np.ndarray, np.ndarray] | None = None
        if file.pace and file.reading.dx_m:
            traces, distances_m = np.array(file.pace).T
            line = respaced(self.raw, traces, distances_m, file.reading.dx_m)
            self._knots = traces, distances_m / file.reading.dx_m
        self.bscan = bscan_of(stored if file.is_image else line, file.model.scale, file.entry.sign)
        #: The traces that stand for the antenna on the face.
        self.usual: np.ndarray | None = None
        if isinstance(bscan := self.bscan, RadarBScan):
            self.usual = in_contact(sample := self.raw.sample, bscan.timing)
            if self.usual is not sample:  # time zero, sign and gains must not come from the air
                resampled = copy(bscan.line)
                resampled.usual_spread = self.usual
                self.bscan = RadarBScan(resampled, file.model.scale, file.entry.sign)

    @property
    def margin_samples(self) -> float:
        bscan = self.bscan
        return bscan.scale.margin_periods * bscan.rows_per_period * bscan.down.indices_per_pixel

    def evened(self, traces: ArrayLike) -> np.ndarray:
        """From the file's own traces to the evenly spaced ones that the B-scan is drawn from."""
        traces = np.asarray(traces, float)
        return np.asarray(np.interp(traces, *self._knots)) if self._knots else traces

    def recorded(self, evened: ArrayLike) -> np.ndarray:
        evened = np.asarray(evened, float)
        return np.asarray(np.interp(evened, *self._knots[::-1])) if self._knots else evened
