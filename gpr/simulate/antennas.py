"""Antenna presets: what each one records, and how finely its scenes are solved."""

from dataclasses import dataclass

from gpr.physics import period_ns, wavelength_m


@dataclass(frozen=True)
class Antenna:
    mhz: float
    window_periods: float
    #: Low frequencies get more cells, since bars and thin gaps do not grow with the wavelength.
    cells_per_wavelength: float
    #: The thickest lining that it is used on.
    max_lining_m: float
    #: Its part of a mixed set of lines.
    share: float

    @property
    def cell_m(self) -> float:
        return wavelength_m(self.mhz) / self.cells_per_wavelength

    @property
    def window_ns(self) -> float:
        return self.window_periods * period_ns(self.mhz)


ANTENNAS = {
    int(antenna.mhz): antenna
    for antenna in (
        Antenna(200, 14, 27, 0.70, 0.34),  # TGRI-GPR: 70 ns reach its 3 m
        Antenna(270, 15, 25, 0.70, 0.04),
        Antenna(400, 18, 22, 0.70, 0.30),
        Antenna(600, 20, 20, 0.70, 0.05),
        Antenna(900, 20, 19, 0.62, 0.20),
        Antenna(1600, 20, 18, 0.38, 0.07),
    )
}
