"""Sensors & Software `.GPZ`: a zip archive of DT1 and HD pairs. Each line counts as a channel."""

import zipfile
from dataclasses import replace
from pathlib import Path

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.formats.dt1 import dt1_line
from gpr.io.limits import MAX_SIDECAR_BYTES, MAX_WHOLE_BYTES, check_bytes
from gpr.io.notices import decoding
from gpr.io.sidecars import Fields


def sniff(path: Path, head: bytes) -> bool:
    try:
        return head.startswith(b"PK\3\4") and channels(path) > 0
    except InputError:
        return False


def channels(path: Path) -> int:
    with decoding("GPZ project, which should be a zip archive"), zipfile.ZipFile(path) as archive:
        return len(_lines(archive))


def read(path: Path, channel: int) -> FileLine:
    with decoding("GPZ project"), zipfile.ZipFile(path) as archive:
        data = _lines(archive)[channel]
        members = {member.filename.casefold(): member for member in archive.infolist()}
        header, gp2, gps = (members.get(data.filename[:-3].casefold() + end) for end in ("hd", "gp2", "gps"))
        if header is None:
            raise InputError(f"the project has no .HD file for its line {data.filename}")
        fields = Fields(header.filename, _member(archive, header, MAX_SIDECAR_BYTES))
        tracks = [_member(archive, track, MAX_SIDECAR_BYTES) for track in (gp2, gps) if track]
        content = _member(archive, data, MAX_WHOLE_BYTES)
    line = dt1_line(path, fields, tracks, content)
    return replace(line, details={"line": data.filename} | line.details)


def _lines(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    lines = [
        m for m in archive.infolist() if m.filename.lower().endswith(".dt1") and "__MACOSX" not in m.filename
    ]
    if not lines:
        raise InputError("the project holds no DT1 line; export its lines as DT1 from EKKO_Project")
    return sorted(lines, key=lambda member: member.filename.casefold())


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int) -> bytes:
    if member.flag_bits & 1:
        raise InputError("the project is encrypted; export its lines as DT1 from EKKO_Project")
    check_bytes(member.filename, member.file_size, limit)
    with archive.open(member) as file:
        return file.read(member.file_size)
