"""A first `survey.toml` for a folder. What only the crew knows is left for them, as comments."""

import json
import re
from collections.abc import Iterable

from gpr.errors import try_on_file
from gpr.io import open_line
from gpr.io.user_text import normalise_text
from gpr.survey.positions import position_in
from gpr.survey.survey import COVER_KEYS, Entry
from gpr.survey.survey_file import VERSION

#: Two chainages, of which the second may leave out what it shares with the first: DK12+300-350.
_IN_NAME = re.compile(
    r"(?<![A-Z])((?:[A-Z]\d?|[A-Z]{2})?K)(\d{1,4})\+(\d{3}(?:\.\d+)?)"
    r"(?:\s*(?:[-~_至]+|to)\s*(?:((?:[A-Z]\d?|[A-Z]{2})?K)?(\d{1,4})\+|\+)?(\d{3}(?:\.\d+)?)(?!\d))?",
    re.IGNORECASE,
)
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
    lines = ["[[files]]", f"# {_facts(entry)}", f"file = {_quoted(entry.name)}"]
    if entry.is_one_of_several:
        lines.append(f"channel = {entry.reading.channel}")
    position = position_in(entry.path.stem) or position_in(entry.path.parent.name)
    lines.append(f'position = "{position}"  # from its name' if position else '# position = "crown"')
    named = _IN_NAME.search(normalise_text(entry.path.stem))
    if named and named[6]:
        prefix, km, metres, end_prefix, end_km, end_metres = named.groups()
        lines.append(f'start = "{prefix}{km}+{metres}"  # from its name; where the run began')
        lines.append(f'end = "{end_prefix or prefix}{end_km or km}+{end_metres}"')
    else:
        lines += [f'# start = "{named[0] if named else "DK123+400"}"', '# end = "DK123+500"']
    return "\n".join(lines) + "\n"


def _facts(entry: Entry) -> str:
    line, error, _ = try_on_file(lambda: open_line(entry.path, entry.reading.channel or 0), entry.path)
    if line is None:
        return f"Cannot be read: {_quoted(error or '')}"
    header, traces = line.header, line.shape[1]
    facts = [
        f"{traces:,} traces",
        f"{header.dx_m * (traces - 1):.2f} m by its wheel" if header.dx_m else "no trace spacing",
        f"{len(header.marks)} marks",
        f"{header.antenna_mhz:g} MHz" if header.antenna_mhz else "antenna not stated",
    ]
    return ", ".join(facts)


def _quoted(text: str) -> str:
    """JSON's strings are TOML's too, but for this one character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
