"""A header as lines of text, which lets exports in formats with no room for axes open again with them."""

import re
from typing import Any

from gpr.errors import InputError
from gpr.io.sidecars import Fields
from gpr.radargram import Header

VERSION = 1
NUMBERS = (
    "dt_ns", "dz_m", "dx_m", "start_ns", "antenna_mhz", "antenna_offset_m", "permittivity", "mark_spacing_m",
)  # fmt: skip
STAMP_TITLE = "gpr-toolkit axes"


def stamp_lines(header: Header) -> list[str]:
    lines = [f"{STAMP_TITLE} = {VERSION}"]
    lines += [
        f"{name} = {float(value)!r}" for name in NUMBERS if (value := getattr(header, name)) is not None
    ]
    if header.instrument:
        lines.append(f"instrument = {header.instrument}")
    if header.is_image:
        lines.append("is_image = 1")
    if header.marks:
        lines.append("marks = " + " ".join(map(str, header.marks)))
    return lines


def stamped_header(lines: list[str]) -> Header | None:
    """The inverse of `stamp_lines`; `None` where the lines are someone else's."""
    fields = Fields("the stored axes", "\n".join(lines).encode())
    version = fields.number(STAMP_TITLE.upper())
    if version is None:
        return None
    check_version(version, VERSION)
    numbers: dict[str, Any] = {name: fields.number(name.upper()) for name in NUMBERS}
    return Header(
        **numbers,
        marks=tuple(int(mark) for mark in re.findall(r"\d{1,12}", fields.text("MARKS"))),
        instrument=fields.text("INSTRUMENT") or None,
        is_image=bool(fields.number("IS_IMAGE")),
    )


def check_version(found: float, known: int) -> None:
    if found != known:
        raise InputError(f"its format version is {found:g}, and this gpr-toolkit reads {known}; upgrade it")
