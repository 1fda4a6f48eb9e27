"""The f-k filter."""

from functools import lru_cache
from typing import Literal

import numpy as np

from gpr.errors import InputError
from gpr.physics import CONCRETE_PERMITTIVITY, speed_m_per_ns
from gpr.processing.engine.bad_traces import mended
from gpr.processing.engine.blocks import LazyLine, Neighbourly, check_reach
from gpr.processing.engine.step import NotNegative, Positive, Step, interval_ns, spacing_m

#: No echo in concrete is steeper than this.
_STEEPEST_NS_PER_M = round(2 / speed_m_per_ns(CONCRETE_PERMITTIVITY[1]))
_REACH = (64, 512)
_CACHED_TRACES = 128
#: Up to this many frequencies, matrix products transform a trace sooner than an FFT.
_MOST_PRODUCT_BINS = 200


@Step
def fk(
    line: LazyLine,
    *,
    from_ns_per_m: NotNegative | None = None,
    to_ns_per_m: Positive | None = None,
    dip: Literal["both", "down", "up"] = "both",
    keep: bool = False,
) -> LazyLine:
    """Remove events whose slope is in a range, or `keep` only those. `down` means later along the line.

    Echoes through the air tend to 6.7 ns/m. With no range, what is steeper than any echo in concrete goes.
    """
    from scipy import fft

    if from_ns_per_m is None:
        from_ns_per_m = 0.0 if to_ns_per_m else float(_STEEPEST_NS_PER_M)
    if to_ns_per_m is not None and from_ns_per_m >= to_ns_per_m:
        raise InputError(f"from_ns_per_m ({from_ns_per_m:g}) must be under to_ns_per_m ({to_ns_per_m:g})")
    if not from_ns_per_m and not to_ns_per_m and dip == "both":
        raise InputError("that range holds every slope; give to_ns_per_m or dip")
    samples, dt_ns, dx_m = line.shape[0], interval_ns(line), spacing_m(line)
    # As far as an event at the gentlest edge of the fan runs before it leaves the record.
    edge = from_ns_per_m or to_ns_per_m or 1.0
    reach = int(np.clip(samples * dt_ns / edge / dx_m, *_REACH))
    check_reach(samples, reach)
    length = fft.next_fast_len(2 * samples, real=True)

    cycles_per_m, ghz = fft.fftfreq(8 * reach, dx_m)[:, None], fft.rfftfreq(length, dt_ns)
    # Past some frequency every wavenumber is on one side of the fan's edge, and needs no second transform.
    mixed = min(int(np.searchsorted(ghz, 0.5 / dx_m / edge, "right")) + 1, len(ghz))
    if dip != "both" and not from_ns_per_m:
        mixed = len(ghz)
    slopes = -cycles_per_m / np.maximum(ghz[:mixed], 1e-9)
    slopes = np.abs(slopes) if dip == "both" else slopes if dip == "down" else -slopes
    fan = (slopes >= from_ns_per_m) & (slopes <= (to_ns_per_m or np.inf))
    if dip != "both" and not from_ns_per_m:
        fan[0] = False  # a flat event dips neither way
    passed = fan == keep
    passes_rest = bool(passed[0, -1])
    # Tapering the filter along the line softens the fan's edges, and makes blocks join exactly.
    lags = np.arange(-reach, reach + 1)
    kernel = fft.ifft(passed.astype(np.float32), axis=0)[lags]
    kernel *= (np.cos(lags * np.pi / 2 / (reach + 1))[:, None] ** 2).astype(np.float32)
    transform = (_ByProducts if mixed <= _MOST_PRODUCT_BINS else _ByFft)(samples, length, mixed)

    @lru_cache(3)
    def change(width: int) -> np.ndarray:
        wrapped = np.zeros((width, mixed), np.complex64)
        wrapped[lags] = kernel
        return fft.fft(wrapped, axis=0, overwrite_x=True).real - np.float32(passes_rest)

    def apply(traces: np.ndarray) -> np.ndarray:
        count, rows = traces.shape[1], traces.T
        width = fft.next_fast_len(count + 2 * reach, real=True)
        parts = [slice(start, start + _CACHED_TRACES) for start in range(0, count, _CACHED_TRACES)]
        spectra = np.empty((width, mixed), np.complex64)
        own = spectra[reach : reach + count]
        for part in parts:
            transform.forward(rows[part], own[part])
        spectra[:reach], spectra[reach + count :] = own[0], own[-1]
        spectra = fft.fft(spectra, axis=0, overwrite_x=True)
        spectra *= change(width)
        own = fft.ifft(spectra, axis=0, overwrite_x=True)[reach : reach + count]
        if not passes_rest:
            traces[:] = 0
        for part in parts:
            transform.add_back(own[part], rows[part])
        return traces

    return Neighbourly(mended(line), apply, reach).choosing(from_ns_per_m=from_ns_per_m)


class _ByFft:
    """Between traces, as rows, and the lowest `bins` of their spectra when they are padded to `length`."""

    def __init__(self, samples: int, length: int, bins: int) -> None:
        self._samples, self._length, self._bins = samples, length, bins

    def forward(self, rows: np.ndarray, out: np.ndarray) -> None:
        from scipy import fft

        out[:] = fft.rfft(rows, self._length)[:, : self._bins]

    def add_back(self, spectra: np.ndarray, rows: np.ndarray) -> None:
        from scipy import fft

        rows += fft.irfft(spectra, self._length)[:, : self._samples]


class _ByProducts:
    """The same, but with phases from the middle of the trace, where cosines are even and sines odd."""

    def __init__(self, samples: int, length: int, bins: int) -> None:
        self._half = (samples + 1) // 2
        turns = np.outer(np.arange(self._half) - (samples - 1) / 2, np.arange(bins) / length)
        angles = (-2 * np.pi * (turns - turns.round())).astype(np.float32)
        self._waves = np.array([np.cos(angles), np.sin(angles)])
        self._waves[:, samples // 2 :] /= 2  # a middle sample is in both halves
        is_lone = 2 * np.arange(bins) % length == 0
        self._back = (self._waves * np.where(is_lone, 1 / length, 2 / length).astype(np.float32)).mT.copy()

    def forward(self, rows: np.ndarray, out: np.ndarray) -> None:
        early, late = rows[:, : self._half], rows[:, ::-1][:, : self._half].copy()
        out.real, out.imag = (early + late) @ self._waves[0], (early - late) @ self._waves[1]

    def add_back(self, spectra: np.ndarray, rows: np.ndarray) -> None:
        even, odd = spectra.real.copy() @ self._back[0], spectra.imag.copy() @ self._back[1]
        rows[:, : self._half] += even + odd
        rows[:, -self._half :] += (even - odd)[:, ::-1]
