"""ImpulseRadar `.iprb`: bare traces of one channel, described by an `.iprh`."""

from pathlib import Path

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.formats.mala import rad_line
from gpr.io.records import Records
from gpr.io.sidecars import Fields, find_sidecar


def sniff(path: Path, head: bytes) -> bool:
    return path.suffix.lower() == ".iprb" and find_sidecar(path, ".iprh") is not None


def read(path: Path, channel: int) -> FileLine:
    fields = Fields.beside(path, ".iprh")
    bits = fields.count("DATA VERSION")
    if bits not in (16, 32):
        raise InputError(f"DATA VERSION in {fields.name} is {bits}, but samples have 16 or 32 bits")
    records = Records(path=path, samples=fields.count("SAMPLES"), sample_type=f"<i{bits // 8}")
    by_time = fields.text("TRIG SOURCE").lower().startswith(("time", "manual"))
    return rad_line(records, fields, fields.text("ANTENNA"), by_time)
