"""Which peers there are."""

from importlib import import_module
from importlib.metadata import version

from benchmarks.speed.stopwatch import report

_DISTRIBUTIONS = (
    "scipy", "h5py", "pillow", "matplotlib", "obspy", "segyio", "readgssi", "impdar", "gprmax", "torch",
    "ultralytics-opencv-headless",
)  # fmt: skip
#: Imported once here, so that no peer is timed while its libraries come from a cold disk.
_LARGE = ("scipy.signal", "matplotlib.pyplot", "obspy", "readgssi.dzt", "impdar", "ultralytics")


def versions() -> None:
    for module in _LARGE:
        import_module(module)
    report({}, versions={name: version(name) for name in _DISTRIBUTIONS})
