"""Fuzz the toolkit's own parsers with atheris (`pip install atheris`).

    python benchmarks/fuzz_readers.py CORPUS_DIR [SAMPLE_DIR] -max_total_time=120

An input is a byte that picks the suffix, a sidecar, a separator and the file itself. The start of each radar
file under SAMPLE_DIR seeds the corpus. Anything but a sound line or an `InputError` is a finding.
"""

import math
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["gpr"]):
    from gpr import InputError, InputWarning
    from gpr.io import read
    from gpr.io.discovery import count_channels, is_line
    from gpr.io.sidecars import find_sidecar

#: Each data file's suffix, and its sidecar's. HDF5 and images are other libraries' to parse.
PAIRS = [
    (".dzt", ".dzx"),
    (".dzt", ".dzg"),
    (".rd3", ".rad"),
    (".dt1", ".hd"),
    (".iprb", ".iprh"),
    (".dat", ".par"),
]
ALONE = [".dt", ".lte", ".gpr2", ".gpz", ".sgy", ".seg", ".seg2", ".su", ".mat", ".npy", ".csv", ".txt"]
KINDS = [*PAIRS, (".raw", ".toml"), *((suffix, ".none") for suffix in ALONE)]
SEPARATOR = b"\n==DATA==\n"
SEED_BYTES = 20_000


def seed(corpus: Path, samples: Path) -> None:
    for number, path in enumerate(sorted(samples.rglob("*.*"))):
        for kind, (suffix, sidecar_suffix) in enumerate(KINDS):
            if path.suffix.lower() == suffix:
                sidecar = find_sidecar(path, sidecar_suffix)
                parts = (sidecar.read_bytes() if sidecar else b"", path.read_bytes()[:SEED_BYTES])
                (corpus / f"seed-{number}-{kind}").write_bytes(bytes([kind]) + SEPARATOR.join(parts))


def check(folder: Path, given: bytes) -> None:
    suffix, sidecar_suffix = KINDS[sum(given[:1]) % len(KINDS)]
    sidecar_content, _, content = given[1:].rpartition(SEPARATOR)
    path, sidecar = folder / f"a{suffix}", folder / f"a{sidecar_suffix}"
    path.write_bytes(content)
    sidecar.write_bytes(sidecar_content)
    is_line(path)
    try:
        line = read(path, count_channels(path) - 1, layout=sidecar if suffix == ".raw" else None)
    except InputError:
        return
    assert all(value is None or 0 < value < math.inf for value in (line.dt_ns, line.dx_m, line.antenna_mhz))
    assert all(0 <= mark < line.shape[1] for mark in line.marks)


def main() -> None:
    corpus, *samples = (Path(argument) for argument in sys.argv[1:] if not argument.startswith("-"))
    corpus.mkdir(parents=True, exist_ok=True)
    for folder in samples:
        seed(corpus, folder)
    warnings.simplefilter("ignore", InputWarning)
    flags = [argument for argument in sys.argv[1:] if argument.startswith("-")]
    with tempfile.TemporaryDirectory() as scratch:
        atheris.Setup([sys.argv[0], str(corpus), *flags], partial(check, Path(scratch)))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
