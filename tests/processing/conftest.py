"""Lines built from formulas, so that each test knows the truth."""

import numpy as np
import pytest

from gpr.radargram import Radargram

LIGHT = 0.299792458


class Scene:
    """A 400 MHz line: 256 samples of 0.125 ns, a trace every 2 cm, the direct wave's peak at 4 ns."""

    dt_ns, dx_m, mhz, direct_ns = 0.125, 0.02, 400.0, 4.0
    times = dt_ns * np.arange(256)[:, None]

    def pulse(self, at_ns, mhz=400.0):
        phase = (np.pi * mhz / 1000 * (self.times - at_ns)) ** 2
        return (1 - 2 * phase) * np.exp(-phase)

    def antenna(self):
        """The direct wave and its ringing."""
        after = np.maximum(self.times - self.direct_ns, 0)
        return self.pulse(self.direct_ns) + 0.1 * np.exp(-after / 5) * np.sin(2 * np.pi * 0.36 * after)

    def noise(self, traces, level=1.0):
        return level * np.random.default_rng(traces).normal(size=(len(self.times), traces))

    def point(self, traces, at_m, depth_m, permittivity, offset_m=0.0, zero_ns=0.0):
        """The hyperbola of a point, by the two straight paths to and from it."""
        along = self.dx_m * np.arange(traces) - at_m
        path = np.hypot(along - offset_m / 2, depth_m) + np.hypot(along + offset_m / 2, depth_m)
        return self.pulse(zero_ns + path * permittivity**0.5 / LIGHT) * (2 * depth_m / path) ** 2

    def busy(self, traces):
        """The antenna, noise, and a point about every metre."""
        random = np.random.default_rng(1)
        data = self.antenna() + self.noise(traces, 0.002)
        for start in range(0, traces, 50):
            part = data[:, max(start - 100, 0) : start + 100]
            part += 0.2 * self.point(
                part.shape[1], random.uniform(1.5, 2.5), random.uniform(0.2, 1), 7, 0, 3.5
            )
        return data

    def line(self, data, **header):
        return Radargram(data, **{"dt_ns": self.dt_ns, "dx_m": self.dx_m, "antenna_mhz": self.mhz} | header)


@pytest.fixture(scope="session")
def scene():
    return Scene()
