"""The picture of raw radar samples. Training and detection both make it here.

Maxwell's equations scale, so it is drawn in periods and wavelengths, and one model serves every antenna.
Linings do not scale, so low frequencies are drawn somewhat larger. Its three channels are:

0. what differs from the line's median trace, with a gain fitted to the line;
1. everything, measured against the direct wave with a fixed gain. This keeps long level reflectors, and
   says how strong an echo really is;
2. the antenna frequency, because the classes are defined in centimetres.
"""

import numpy as np

from gpr.errors import InputError
from gpr.lining.bscan import Axis, BScan, Scale
from gpr.lining.timing import Timing
from gpr.physics import LIGHT_M_PER_NS, period_ns, wavelength_m
from gpr.processing.engine.blocks import is_live, lazy
from gpr.processing.engine.operators import (
    Banded,
    bandpass_response,
    dewow_response,
    filtered,
    resample_matrix,
    sinc_taps,
)
from gpr.processing.engine.step import interval_ns
from gpr.processing.estimators.curves import decimated, median_trace
from gpr.processing.estimators.decay import decay_gain
from gpr.processing.estimators.direct_wave import find_direct_wave
from gpr.processing.steps.spectrum import with_antenna
from gpr.processing.steps.time_zero import antenna_offset_m
from gpr.radargram import Line

#: Scales the picture of a line with no known spacing: 2 cm at 400 MHz. No distance is reported from it.
ASSUMED_TRACES_PER_WAVELENGTH = 14
_MOST_PIXELS_PER_TRACE = 32
_BAND = (0.3, 2.2)


class RadarBScan(BScan):
    def __init__(self, line: Line, scale: Scale, sign: int | None = None) -> None:
        """`sign` overrides that of the direct wave's main peak, which tells air from water."""
        self.scale, self.shape = scale, line.shape
        source = lazy(line)
        self.dt_ns = interval_ns(source)
        self.line, self.antenna_mhz = with_antenna(source)
        header, period = self.line.header, period_ns(self.antenna_mhz)
        offset_m = antenna_offset_m(header) or 0.0
        zoom = scale.zoom(self.antenna_mhz)
        self.rows_per_period = scale.pixels_per_period * zoom
        self.row_ns = period / self.rows_per_period
        dx_m = header.dx_m
        self.traces_per_wavelength = (
            wavelength_m(self.antenna_mhz) / dx_m if dx_m else ASSUMED_TRACES_PER_WAVELENGTH
        )
        traces_per_pixel = self.traces_per_wavelength / (scale.pixels_per_wavelength * zoom)
        if traces_per_pixel < 1 / _MOST_PIXELS_PER_TRACE:
            raise InputError(
                f"traces {dx_m:g} m apart are too sparse to show a defect at {self.antenna_mhz:g} MHz; "
                "if either figure is wrong, give --dx-m or --antenna-mhz"
            )
        self.along = Axis(-0.5, traces_per_pixel)
        self.width = self.drawn_columns = max(round(self.line.shape[1] / traces_per_pixel), 1)

        sample = decimated(self.line.sample, 128)
        direct = find_direct_wave(sample, self.dt_ns, self.antenna_mhz)
        zero_ns = direct.time_ns - offset_m / LIGHT_M_PER_NS
        self.timing = Timing(self.antenna_mhz, offset_m, self.dt_ns, zero_ns, sign or direct.sign)
        top_ns = direct.time_ns - scale.lead_periods * period
        self.down = Axis(top_ns / self.dt_ns, self.row_ns / self.dt_ns)
        self.recorded_rows = min(int(self.down.position_of(len(sample) - 1)), scale.rows)
        if self.recorded_rows < (scale.lead_periods + 2) * self.rows_per_period:
            raise InputError(
                f"the record ends within two periods of the direct wave at {self.antenna_mhz:g} MHz; "
                "if that frequency is wrong, give --antenna-mhz"
            )
        self._to_rows = self.timing.sign * self._row_matrix(len(sample))
        self._quadrature = filtered(np.eye(scale.rows, dtype=np.float32), np.full(scale.rows + 1, -1j))
        self._fit_gains(self._to_rows @ sample[: self._to_rows.shape[1]])

    def pixels(self, start: int, stop: int) -> np.ndarray:
        n_traces = self.line.shape[1]
        places = np.clip(self.along.index_at(np.arange(start, stop) + 0.5), 0, n_traces - 1)
        indices, weights = sinc_taps(n_traces, places, self.along.indices_per_pixel)
        first, last = int(indices.min()), int(indices.max()) + 1
        rows = np.concatenate([self._rows(*span) for span in self.line.spans(first, last)], axis=1)
        rows = Banded(indices - first, weights).across(rows)

        pixels = np.empty((*rows.shape, 3), np.uint8)
        pixels[..., 0] = self._compressed((rows - self._background) * self._fitted_gain)
        pixels[..., 1] = self._compressed(rows * self._fixed_gain)
        pixels[..., 2] = np.clip(128 + 50 * np.log2(self.antenna_mhz / 500), 50, 225)
        return pixels

    def _row_matrix(self, n_samples: int) -> np.ndarray:
        """Dewow, band-pass, shift and resampling as one matrix, on the samples that matter."""
        period = period_ns(self.antenna_mhz)
        times_ns = self.down.index_at(np.arange(self.scale.rows) + 0.5) * self.dt_ns
        n_samples = min(n_samples, int((times_ns[-1] + 3 * period) / self.dt_ns))
        response = dewow_response(n_samples, self.dt_ns, 2 * period)
        response *= bandpass_response(n_samples, self.dt_ns, *np.multiply(_BAND, self.antenna_mhz))
        # The filter's matrix is symmetric, so filtering the resampler's rows multiplies the two.
        return filtered(resample_matrix(n_samples, self.dt_ns, times_ns).T, response).T.astype(np.float32)

    def _fit_gains(self, sample: np.ndarray) -> None:
        scale, recorded = self.scale, self.recorded_rows
        self._background = median_trace(sample).astype(np.float32)[:, None]
        periods = (np.arange(scale.rows, dtype=np.float32)[:, None] + 0.5) / self.rows_per_period
        periods -= scale.lead_periods
        direct = max(float(np.abs(self._background[np.abs(periods) < 0.7]).max()), 1e-30)
        self._fixed_gain = 10 * np.hypot(1, np.maximum(periods, 0) / 2) / direct

        varying = (sample - self._background)[:recorded]
        gain = np.pad(decay_gain(varying, self.row_ns, self.antenna_mhz), (0, scale.rows - recorded))[:, None]
        # The floor keeps rounding errors on a featureless line from being drawn as echoes.
        level = max(float(np.quantile(np.abs(varying * gain[:recorded]), 0.8)), 1e-3 * direct)
        self._fitted_gain = 1.5 * gain / level

    def _rows(self, start: int, stop: int) -> np.ndarray:
        traces = self.line.block(start, stop)[: self._to_rows.shape[1]]
        rows = self._to_rows @ traces
        rows[:, ~is_live(traces)] = self._background  # a dead trace shows nothing, not a stripe
        return rows

    def _compressed(self, rows: np.ndarray) -> np.ndarray:
        """The envelope on a log scale with the phase kept. Squashing the samples would square the wavelet."""
        envelope = np.sqrt(rows**2 + (self._quadrature @ rows) ** 2) + 1e-6
        return np.clip(128.5 + 42 * rows * np.log1p(envelope) / envelope, 0, 255)
