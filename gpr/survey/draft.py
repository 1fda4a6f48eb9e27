"""A first `survey.toml` for a folder. What only the crew knows is left for them, as comments."""

import json
from collections.abc import Iterable

from gpr.errors import try_on_file
from gpr.io import FileLine, open_line
from gpr.survey.file_names import chainage_in, readable
from gpr.survey.positions import position_in
from gpr.survey.survey import COVER_KEYS, Entry
from gpr.survey.survey_file import VERSION

_TOP = f"""\
# Fill in what you know, take the # off those lines, and run: gpr detect survey.toml -o out
format_version = {VERSION}
# design = "design.xlsx"     # thickness and steel by chainage, as CSV or xlsx
rules = "rules.toml"         # how findings are graded

[report]
language = "en"              # or "zh"
{{cover}}

[tunnel]                     # what was ordered; the report lists what the files leave out
# start = "DK123+400"
# end = "DK123+900"
# positions = ["crown", "left haunch", "right haunch", "left sidewall", "right sidewall"]

[defaults]                   # any of these may stand under one file too
# mark_spacing_m = 5         # start and end are then the first mark and the last
# permittivity = 7.5         # only a value that you calibrated; cores do that for you
# antenna_mhz = 400
# antenna_offset_m = 0.16
# polarity = "auto"          # or "positive" or "negative": the direct wave's main peak

# [[cores]]
# position = "crown"
# at = "DK123+455.5"
# thickness_cm = 42.5

# [[breaks]]                 # where the chainage jumps
# back = "DK123+600"
# ahead = "DK123+620"
"""


def draft(entries: Iterable[Entry]) -> str:
    """The entries' names are their paths from the folder that the survey is to lie in."""
    cover = "\n".join(f'{key} = ""' for key in COVER_KEYS)
    return "\n".join([_TOP.format(cover=cover), *map(_block, entries)])


def _block(entry: Entry) -> str:
    line, error, _ = try_on_file(lambda: open_line(entry.path, entry.reading.channel or 0), entry.path)
    wheel_m = line.header.dx_m * (line.shape[1] - 1) if line and line.header.dx_m else None
    facts = _facts(line, wheel_m) if line else f"Cannot be read: {_quoted(readable(error or ''))}"
    lines = ["[[files]]", f"# {facts}", f"file = {_quoted(readable(entry.name))}"]
    if entry.is_one_of_several:
        lines.append(f"channel = {entry.reading.channel}")
    stem = readable(entry.path.stem)
    position = position_in(stem) or position_in(readable(entry.path.parent.name))
    lines.append(f'position = "{position}"  # from its name' if position else '# position = "crown"')
    start, end = chainage_in(stem, wheel_m)
    lines.append(
        f'start = "{start}"  # from its name; where the run began' if start else '# start = "DK123+400"'
    )
    if end:
        lines.append(f'end = "{end}"')
    elif start:
        lines.append('# end = ""  # not in its name; without it, the run is taken to go with the chainage')
    else:
        lines.append('# end = "DK123+500"')
    return "\n".join(lines) + "\n"


def _facts(line: FileLine, wheel_m: float | None) -> str:
    header = line.header
    facts = [
        f"{line.shape[1]:,} traces",
        "no trace spacing" if wheel_m is None else f"{wheel_m:.2f} m by its wheel",
        f"{len(header.marks)} marks",
        f"{header.antenna_mhz:g} MHz" if header.antenna_mhz else "antenna not stated",
    ]
    return ", ".join(facts)


def _quoted(text: str) -> str:
    """JSON's strings are TOML's too, but for this one character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
