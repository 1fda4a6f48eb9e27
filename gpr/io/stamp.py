"""A header as lines of text, which lets exports in formats with no room for axes open again with them."""

import base64
import json
import math
import re
import textwrap
import zlib
from itertools import count, takewhile
from typing import Any

from gpr.errors import InputError
from gpr.io.limits import MAX_SIDECAR_BYTES
from gpr.io.sidecars import Fields
from gpr.radargram import Applied, Header

VERSION = 1
NUMBERS = (
    "dt_ns", "dz_m", "dx_m", "start_ns", "antenna_mhz", "antenna_offset_m", "permittivity", "mark_spacing_m",
    "datum_m", "cross_offset_m", "along_offset_m",
)  # fmt: skip
STAMP_TITLE = "gpr-toolkit axes"
#: With its key, a value of this length fits a card of SEG-Y's text block.
_WIDTH = 60


def stamp_lines(header: Header, most_bytes: float = math.inf, most_lines: float = math.inf) -> list[str]:
    """A history that would overrun the limits is left out, and only its steps are named."""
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
    if not header.history:
        return lines
    steps = " ".join(applied.step for applied in header.history).encode("ascii", "replace").decode()
    lines.append(f"steps = {textwrap.shorten(steps, _WIDTH, placeholder=' ...')}")
    # Packed, so that it is short and has no comma or quote for a spreadsheet to change.
    packed = base64.b64encode(zlib.compress(history_json(header.history).encode(), 9)).decode()
    whole = lines + [f"history_{n} = {part}" for n, part in enumerate(textwrap.wrap(packed, _WIDTH), 1)]
    return whole if len(whole) <= most_lines and len("\n".join(whole)) <= most_bytes else lines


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
        history=_stamped_history(fields) if fields.text("STEPS") else (),
    )


def _stamped_history(fields: Fields) -> tuple[Applied, ...]:
    packed = "".join(takewhile(bool, (fields.text(f"HISTORY_{n}") for n in count(1))))
    try:
        return history_from_json(zlib.decompressobj().decompress(base64.b64decode(packed), MAX_SIDECAR_BYTES))
    except (ValueError, TypeError, KeyError, RecursionError, zlib.error):
        # It marks the line as processed, and cannot be replayed with arguments that it never had.
        return (Applied("processing", {"steps": fields.text("STEPS")}),)


def history_json(history: tuple[Applied, ...]) -> str:
    entries = [{"step": applied.step, "arguments": applied.arguments} for applied in history]
    return json.dumps(entries, default=lambda value: value.tolist())


def history_from_json(text: str | bytes) -> tuple[Applied, ...]:
    return tuple(Applied(str(entry["step"]), dict(entry["arguments"])) for entry in json.loads(text))


def check_version(found: float, known: int) -> None:
    """Versions count from 1, and a reader takes every earlier one too."""
    if found not in range(1, known + 1):
        raise InputError(f"its format version is {found:g}, and this gpr-toolkit reads {known}; upgrade it")
