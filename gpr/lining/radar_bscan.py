"""The B-scan of raw radar samples. Training and detection both make it here.

Maxwell's equations scale, so it is drawn in periods and wavelengths, and one model serves every antenna.
Linings do not scale, so low frequencies are drawn somewhat larger. Its three channels are:

0. the echoes without their background, at an even strength;
1. everything, measured against the direct wave with a fixed gain. This keeps long level reflectors, and
   says how strong an echo really is;
2. the antenna frequency, because the classes are defined in centimetres.
"""

import numpy as np

from gpr.errors import InputError
from gpr.lining.background import BOX_COLUMNS, LineBackground, LocalBackground
from gpr.lining.bscan import Axis, BScan, Scale
from gpr.lining.timing import Timing
from gpr.physics import LIGHT_M_PER_NS, period_ns, wavelength_m
from gpr.processing.engine.blocks import is_live, lazy
from gpr.processing.engine.operators import (
    Banded,
    bandpass_response,
    dewow_response,
    envelope_of,
    filtered,
    mirrored_mhz,
    resample_matrix,
    sinc_taps,
)
from gpr.processing.engine.step import interval_ns
from gpr.processing.estimators.curves import decimated, median_trace
from gpr.processing.estimators.direct_wave import find_direct_wave
from gpr.processing.steps.spectrum import with_antenna
from gpr.processing.steps.time_zero import antenna_offset_m
from gpr.radargram import Line, Radargram

#: Scales the B-scan of a line with no known spacing: 2 cm at 400 MHz. No distance is reported from it.
ASSUMED_TRACES_PER_WAVELENGTH = 14
_MOST_PIXELS_PER_TRACE = 32
_BAND = (0.3, 2.2)
#: Grey levels for each neper of an echo's envelope.
_CONTRAST = 42
#: The direct wave's front is where its envelope reaches this part of its top, this long before its middle.
_FRONT, _FRONT_PERIODS = 0.5, 0.45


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
        self.zero_row = float(self.down.position_of(zero_ns / self.dt_ns))
        self.recorded_rows = min(int(self.down.position_of(len(sample) - 1)), scale.rows)
        if self.recorded_rows < (scale.lead_periods + 2) * self.rows_per_period:
            raise InputError(
                f"the record ends within two periods of the direct wave at {self.antenna_mhz:g} MHz; "
                "if that frequency is wrong, give --antenna-mhz"
            )
        self._quadrature = filtered(np.eye(scale.rows, dtype=np.float32), np.full(scale.rows + 1, -1j))
        self._fit(sample, direct.time_ns, direct.sign)

    def pixels(self, start: int, stop: int) -> np.ndarray:
        reach, n_traces = self._background.reach_columns, self.line.shape[1]
        low, high = np.rint(self.along.position_of([-0.5, n_traces - 0.5])).astype(int).tolist()
        first = max(start - start % BOX_COLUMNS - reach, low)
        rows = self._columns(first, max(min(stop + reach, high), stop))
        wanted = slice(start - first, stop - first)

        pixels = np.empty((len(rows), stop - start, 3), np.uint8)
        pixels[..., 0] = self._compressed(self._background.remove(rows)[:, wanted])
        pixels[..., 1] = self._compressed(rows[:, wanted] * self._fixed_gain)
        pixels[..., 2] = np.clip(128 + 50 * np.log2(self.antenna_mhz / 500), 50, 225)
        return pixels

    def redrawn(self, scale: Scale) -> "RadarBScan":
        return RadarBScan(self.line, scale, self.timing.sign)

    def _fit(self, sample: np.ndarray, peak_ns: float, sign: int) -> None:
        """Set the filter, the gains and the background from some traces and their direct wave's main peak."""
        scale, period, is_first = self.scale, period_ns(self.antenna_mhz), self.scale.recipe == "lining-1"
        times_ns = self.down.index_at(np.arange(scale.rows) + 0.5) * self.dt_ns
        sample = sample[: int((times_ns[-1] + 3 * period) / self.dt_ns)]
        n_samples = len(sample)
        response = dewow_response(n_samples, self.dt_ns, 2 * period)
        response *= bandpass_response(n_samples, self.dt_ns, *np.multiply(_BAND, self.antenna_mhz))
        if not is_first:
            response = response * sign * self._zero_phase(median_trace(sample), response, peak_ns)
        # Filtering the resampler's rows by the conjugate multiplies the two matrices.
        to_rows = filtered(resample_matrix(n_samples, self.dt_ns, times_ns).T, response.conj()).T
        #: Dewow, band-pass, phase, shift and resampling as one matrix, from the first samples to the rows.
        self.to_rows = self.timing.sign * to_rows.astype(np.float32)

        rows, periods = self.to_rows @ sample, _periods(scale, self.rows_per_period)
        self._usual = median_trace(rows).astype(np.float32)[:, None]
        direct = max(float(np.abs(self._usual[np.abs(periods) < 0.7]).max()), 1e-30)
        self._fixed_gain = _fixed_gain(periods) / direct
        self._background = (
            LineBackground(rows, self.recorded_rows, self.row_ns, self.antenna_mhz, direct)
            if is_first
            else LocalBackground(scale.rows, self.recorded_rows, self.rows_per_period, direct)
        )

    def _zero_phase(self, trace: np.ndarray, response: np.ndarray, peak_ns: float) -> np.ndarray:
        """The response that turns the direct wave into an even, upright pulse at `peak_ns`.

        Instruments differ in their wavelet's phase. It is read on the direct wave's front, which is over
        before the echo of shallow steel arrives.
        """
        period = period_ns(self.antenna_mhz)
        times_ns = peak_ns + period * np.linspace(-1.5, 0.5, 129)
        parts = np.column_stack([filtered(trace, turn * response) for turn in (1, -1j)])
        analytic = resample_matrix(len(trace), self.dt_ns, times_ns) @ parts @ (1, 1j)
        front = int(np.argmax(np.abs(analytic) >= _FRONT * np.abs(analytic).max()))
        late_ns = times_ns[front] + _FRONT_PERIODS * period - peak_ns
        phase = np.angle(analytic[min(front + round(64 * _FRONT_PERIODS), 128)])
        return np.exp(2j * np.pi * mirrored_mhz(len(trace), self.dt_ns) * late_ns / 1000 - 1j * phase)

    def _columns(self, start: int, stop: int) -> np.ndarray:
        n_traces = self.line.shape[1]
        places = np.clip(self.along.index_at(np.arange(start, stop) + 0.5), 0, n_traces - 1)
        indices, weights = sinc_taps(n_traces, places, self.along.indices_per_pixel)
        first, last = int(indices.min()), int(indices.max()) + 1
        rows = np.concatenate([self._rows(*span) for span in self.line.spans(first, last)], axis=1)
        return np.ascontiguousarray(Banded(indices - first, weights).across(rows))

    def _rows(self, start: int, stop: int) -> np.ndarray:
        traces = self.line.block(start, stop)[: self.to_rows.shape[1]]
        rows = self.to_rows @ traces
        rows[:, ~is_live(traces)] = self._usual  # a dead trace shows nothing, not a stripe
        return rows

    def _compressed(self, rows: np.ndarray) -> np.ndarray:
        """The envelope on a log scale with the phase kept. Squashing the samples would square the wavelet."""
        envelope = np.sqrt(rows**2 + (self._quadrature @ rows) ** 2) + 1e-6
        return np.clip(128.5 + _CONTRAST * rows * np.log1p(envelope) / envelope, 0, 255)


def radargram_of(pixels: np.ndarray, scale: Scale) -> Radargram:
    """The traces that a B-scan's second channel holds, a sample to each pixel, to draw by another recipe."""
    mhz = 500 * 2 ** ((float(np.median(pixels[..., 2])) + 0.5 - 128) / 50)
    rows_per_period = scale.pixels_per_period * scale.zoom(mhz)
    compressed = (pixels[..., 1] - np.float32(128)) / _CONTRAST
    envelope = envelope_of(compressed) + 1e-6
    return Radargram(
        compressed * np.expm1(envelope) / envelope / _fixed_gain(_periods(scale, rows_per_period)),
        dt_ns=period_ns(mhz) / rows_per_period,
        dx_m=wavelength_m(mhz) / (scale.pixels_per_wavelength * scale.zoom(mhz)),
        antenna_mhz=mhz,
    )


def _periods(scale: Scale, rows_per_period: float) -> np.ndarray:
    """Of each row, after the direct wave's main peak."""
    return (np.arange(scale.rows, dtype=np.float32)[:, None] + 0.5) / rows_per_period - scale.lead_periods


def _fixed_gain(periods: np.ndarray) -> np.ndarray:
    return 10 * np.hypot(1, np.maximum(periods, 0) / 2)
