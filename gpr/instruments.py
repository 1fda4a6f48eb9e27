"""What is known of an instrument whose exports do not say it."""

from dataclasses import dataclass

from gpr.errors import InputError


@dataclass(frozen=True)
class Instrument:
    title: str
    antenna_mhz: float
    band_mhz: tuple[float, float]
    #: How deep the maker says that it sees. It is never used to scale an axis.
    depth_m: float
    dynamic_range_db: float

    def __str__(self) -> str:
        low, high = self.band_mhz
        return f"{self.title}: {low:g} to {high:g} MHz, {self.dynamic_range_db:g} dB, {self.depth_m:g} m deep"


INSTRUMENTS = {
    "tgri": Instrument(
        "TGRI-GPR", antenna_mhz=200.0, band_mhz=(100.0, 500.0), depth_m=3.0, dynamic_range_db=40.0
    )
}


def find_instrument(name: str) -> Instrument:
    if name.lower() not in INSTRUMENTS:
        raise InputError(f"there is no instrument profile {name!r}; choose from {', '.join(INSTRUMENTS)}")
    return INSTRUMENTS[name.lower()]
