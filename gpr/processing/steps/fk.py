"""The f-k filter."""

from functools import lru_cache
from typing import Literal

import numpy as np

from gpr.errors import InputError
from gpr.physics import CONCRETE_PERMITTIVITY, speed_m_per_ns
from gpr.processing.engine.bad_traces import mended
from gpr.processing.engine.blocks import LazyLine, Neighbourly, check_reach
from gpr.processing.engine.operators import fft_size
from gpr.processing.engine.step import NotNegative, Positive, Step, interval_ns, spacing_m

#: No echo in concrete is steeper than this.
_STEEPEST_NS_PER_M = round(2 / speed_m_per_ns(CONCRETE_PERMITTIVITY[1]))
_REACH = (64, 512)
_CACHED_TRACES = 64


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
    slopes = -cycles_per_m / np.maximum(ghz, 1e-9)
    slopes = {"both": np.abs(slopes), "down": slopes, "up": -slopes}[dip]
    fan = (slopes >= from_ns_per_m) & (slopes <= (to_ns_per_m or np.inf))
    if dip != "both" and not from_ns_per_m:
        fan[0] = False  # a flat event dips neither way
    passed = fan == keep
    # Past some frequency every wavenumber is on one side of the fan's edge, and needs no second transform.
    mixed = int(np.flatnonzero((passed != passed[0, -1]).any(axis=0)).max(initial=0)) + 1
    passes_rest = bool(passed[0, -1])
    # Tapering the filter along the line softens the fan's edges, and makes blocks join exactly.
    lags = np.arange(-reach, reach + 1)
    kernel = fft.ifft(passed[:, :mixed].astype(np.complex64), axis=0)[lags]
    kernel *= np.cos(lags * np.pi / 2 / (reach + 1))[:, None] ** 2

    @lru_cache(3)
    def change(width: int) -> np.ndarray:
        wrapped = np.zeros((width, mixed), np.complex64)
        wrapped[lags] = kernel
        return fft.fft(wrapped, axis=0).real - np.float32(passes_rest)

    def apply(traces: np.ndarray) -> np.ndarray:
        count = traces.shape[1]
        width, parts = fft_size(count + 2 * reach), range(0, count, _CACHED_TRACES)
        spectra, padded = (
            np.empty((width, mixed), np.complex64),
            np.zeros((_CACHED_TRACES, length), np.float32),
        )
        own = spectra[reach : reach + count]
        for start in parts:
            rows = traces.T[start : start + _CACHED_TRACES]
            padded[: len(rows), :samples] = rows
            own[start : start + len(rows)] = fft.rfft(padded[: len(rows)])[:, :mixed]
        spectra[:reach], spectra[reach + count :] = own[0], own[-1]
        spectra = fft.fft(spectra, axis=0, overwrite_x=True)
        spectra *= change(width)
        own = fft.ifft(spectra, axis=0, overwrite_x=True)[reach : reach + count]
        if not passes_rest:
            traces[:] = 0
        wide = np.zeros((_CACHED_TRACES, len(ghz)), np.complex64)
        for start in parts:
            rows = traces.T[start : start + _CACHED_TRACES]
            wide[: len(rows), :mixed] = own[start : start + len(rows)]
            rows += fft.irfft(wide[: len(rows)], length)[:, :samples]
        return traces

    return Neighbourly(mended(line), apply, reach).choosing(from_ns_per_m=from_ns_per_m)
