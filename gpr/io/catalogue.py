"""Which format a file is in."""

from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from gpr.errors import InputError
from gpr.io.formats import (
    dt1,
    dzt,
    gprmax,
    gpz,
    hdf5,
    ids,
    image,
    impulseradar,
    lte,
    mala,
    matlab,
    npy,
    oko,
    reflexw,
    seg2,
    segy,
    seismic_unix,
    text,
)
from gpr.io.records import read_at
from gpr.io.sidecars import find_sidecar

HEAD_BYTES = 4096


@dataclass(frozen=True)
class Format:
    name: str
    module: ModuleType
    #: A file with one of these is meant to be radar data, so failing to read it is a failure.
    suffixes: tuple[str, ...] = ()
    #: The keyword arguments that its `read` takes.
    options: tuple[str, ...] = ()

    def channels(self, path: Path) -> int:
        return self.module.channels(path) if hasattr(self.module, "channels") else 1

    def is_line(self, path: Path) -> bool:
        """Some formats also hold notes and tables, which a search of a folder passes over."""
        return self.module.is_line(path) if hasattr(self.module, "is_line") else True


#: Those with a signature come first, and those known only by plausible values last.
FORMATS = (
    Format("NumPy array", npy, (".npy",), ("transpose",)),
    Format("MATLAB", matlab, (".mat",), ("transpose", "component")),
    Format("gprMax output", gprmax, (), ("component",)),
    Format("gpr-toolkit HDF5", hdf5, (".h5", ".hdf5")),
    Format("image", image, image.SUFFIXES),
    Format("Sensors & Software GPZ", gpz, (".gpz",)),
    Format("Geotech OKO", oko, (".gpr", ".gpr2")),
    Format("SEG-2", seg2, (".sg2", ".seg2", ".ra1", ".ra2")),
    Format("IDS", ids, (".dt",)),
    Format("MALA", mala, (".rd3", ".rd7")),
    Format("ImpulseRadar", impulseradar, (".iprb",)),
    Format("ReflexW", reflexw),
    Format("Sensors & Software DT1", dt1, (".dt1",)),
    Format("LTD", lte, (".lte",)),
    Format("GSSI DZT", dzt, (".dzt",)),
    Format("SEG-Y", segy, (".sgy", ".segy", ".seg")),
    Format("Seismic Unix", seismic_unix, (".su",)),
    Format("text matrix", text, (), ("transpose",)),
)
#: Each sidecar's suffix, and those of the data files that it can describe.
SIDECARS = {
    ".rad": (".rd7", ".rd3"),
    ".hd": (".dt1",),
    ".iprh": (".iprb",),
    ".dzx": (".dzt",),
    ".dzg": (".dzt",),
    ".par": (".dat",),
    **{f".{number:02}r": (f".{number:02}t",) for number in range(100)},
    ".gec": (".dt",),
    **dict.fromkeys((".cor", ".mrk", ".time"), (".rd7", ".rd3", ".iprb", ".dzt")),
    **dict.fromkeys((".gps", ".gp2"), (".dt1", ".lte")),
    **dict.fromkeys((".dza", ".ini", ".toml", ".json", ".geojson", ".top", ".tts", ".mrkj", ".proj"), ()),
}


def find_format(path: Path) -> Format | None:
    """The content decides. The suffix says what to try first, and whose error to give if nothing fits."""
    head = read_at(path, 0, HEAD_BYTES)
    if path.suffix.lower() in SIDECARS:  # but US Radar, too, writes .RAD
        return next((f for f in FORMATS if f.module is seg2 and seg2.sniff(path, head)), None)
    named = [f for f in FORMATS if path.suffix.lower() in f.suffixes]
    return next((f for f in (*named, *FORMATS) if f.module.sniff(path, head)), named[0] if named else None)


def data_file(path: Path) -> Path:
    """The file that holds the samples, where the user named its header instead."""
    if path.suffix.lower() not in SIDECARS or find_format(path):
        return path
    found = (find_sidecar(path, suffix) for suffix in SIDECARS[path.suffix.lower()])
    return next(filter(None, found), path)


def identify(path: Path) -> Format:
    found = find_format(path)
    if found:
        return found
    if wanted := SIDECARS.get(path.suffix.lower()):
        raise InputError(f"it holds no samples, and its {' or '.join(wanted)} file is not beside it")
    raise InputError("not a radar file, matrix or image in a known format; for raw traces, give --layout")
