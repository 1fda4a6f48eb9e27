"""A first `survey.toml` for a folder. What only the crew knows is left for them, as comments."""

import json
from collections.abc import Iterable

from gpr.errors import try_on_file
from gpr.io import FileLine, open_line
from gpr.phrases import Translator
from gpr.survey.file_names import chainage_in, readable
from gpr.survey.positions import position_in, position_title
from gpr.survey.survey import COVER_KEYS, Entry
from gpr.survey.survey_file import VERSION

_TOP = """\
# {draft_head}
format_version = {version}
# design = "design.xlsx"     # {draft_design}
rules = "rules.toml"         # {draft_rules}

[report]
language = "{language}"              # {draft_language}
{cover}

[tunnel]                     # {draft_tunnel}
# start = "DK123+400"
# end = "DK123+900"
# positions = {positions}
# pour_length_m = 12         # {draft_pours}
# origin = "DK123+400"       # {draft_origin}
# radius_m = 5.5             # {draft_radius}

[defaults]                   # {draft_defaults}
# mark_spacing_m = 5         # {draft_marks}
# permittivity = 7.5         # {draft_permittivity}
# antenna_mhz = 400          # {draft_antenna}
# antenna_offset_m = 0.16    # {draft_offset}
# polarity = "auto"          # {draft_polarity}

# [[cores]]                  # {draft_cores}
# position = "{crown}"
# at = "DK123+455.5"
# thickness_cm = 42.5

# [[breaks]]                 # {draft_breaks}
# back = "DK123+600"
# ahead = "DK123+620"
"""
_POSITIONS = ("crown", "left haunch", "right haunch", "left sidewall", "right sidewall")


def draft(entries: Iterable[Entry], language: str) -> str:
    """The entries' names are their paths from the folder that the survey is to lie in."""
    words, positions = Translator(language), [position_title(name, language) for name in _POSITIONS]
    top = _TOP.format(
        **words.unfilled("draft_"),
        version=VERSION,
        language=language,
        cover="\n".join(f'{key} = ""'.ljust(29) + f"# {words(key)}" for key in COVER_KEYS),
        positions=json.dumps(positions, ensure_ascii=False),
        crown=positions[0],
    )
    return "\n".join([top, *(_block(entry, words) for entry in entries)])


def _block(entry: Entry, words: Translator) -> str:
    line, error, _ = try_on_file(lambda: open_line(entry.path, entry.reading.channel or 0), entry.path)
    wheel_m = line.header.dx_m * (line.shape[1] - 1) if line and line.header.dx_m else None
    if line:
        facts = _facts(line, wheel_m, words)
    else:
        facts = words("draft_unreadable", error=_quoted(readable(error or "")))
    lines = ["[[files]]", f"# {facts}", f"file = {_quoted(readable(entry.name))}"]
    if entry.is_one_of_several:
        lines.append(f"channel = {entry.reading.channel}")
    stem, named = readable(entry.path.stem), words("draft_named")
    position = position_in(stem) or position_in(readable(entry.path.parent.name))
    setting = f'position = "{position_title(position or "crown", words.language)}"'
    lines.append(f"{setting}  # {named}" if position else f"# {setting}")
    start, end = chainage_in(stem, wheel_m)
    if start:
        lines.append(f'start = "{start}"  # {named}{words("semicolon")}{words("draft_start")}')
        lines.append(f'end = "{end}"' if end else f'# end = ""  # {words("draft_no_end")}')
    else:
        lines += [f'# start = "DK123+400"  # {words("draft_start")}', '# end = "DK123+500"']
    return "\n".join(lines) + "\n"


def _facts(line: FileLine, wheel_m: float | None, words: Translator) -> str:
    header = line.header
    return words(
        "draft_facts",
        traces=f"{line.shape[1]:,}",
        length=words("draft_no_wheel") if wheel_m is None else words("draft_wheel", length=f"{wheel_m:.2f}"),
        marks=len(header.marks),
        antenna=f"{header.antenna_mhz:g} MHz" if header.antenna_mhz else words("draft_no_antenna"),
    )


def _quoted(text: str) -> str:
    """JSON's strings are TOML's too, but for this one character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
