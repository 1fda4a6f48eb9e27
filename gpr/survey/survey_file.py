"""Reading `survey.toml`, with all its mistakes listed at once. docs/survey.md has the keys."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from gpr.errors import InputError
from gpr.instruments import INSTRUMENTS
from gpr.io.catalogue import data_file
from gpr.io.discovery import count_channels
from gpr.io.formats.raw import Layout
from gpr.io.limits import MAX_CHANNELS
from gpr.io.reading import PLAUSIBLE_RANGES
from gpr.io.spacing import METRES
from gpr.io.stamp import check_version
from gpr.io.user_text import (
    TomlTable,
    as_choice,
    as_flag,
    as_list,
    as_number,
    as_words,
    read_toml,
    suggestion,
)
from gpr.options import LANGUAGES, POLARITIES, ReadOptions
from gpr.survey.chainage import Alignment, parse_chainage
from gpr.survey.design import Design
from gpr.survey.design_columns import KEYS
from gpr.survey.design_table import read_design
from gpr.survey.file_names import readable
from gpr.survey.positions import breadth, position_key
from gpr.survey.rules import load_rules
from gpr.survey.survey import COVER_KEYS, Core, Entry, Survey, as_permittivity
from gpr.survey.tunnel import check_pours, read_tunnel

VERSION = 1
MOST_FILES = 10_000
#: Longer than any tunnel, so a slip in a chainage's kilometres is caught.
LONGEST_M = 200_000
_LANGUAGES = {code: code for code in LANGUAGES} | {
    "english": "en",
    "chinese": "zh",
    "zh-cn": "zh",
    "中文": "zh",
}


def read_survey(
    path: Path, given: ReadOptions, rules: Path | None, classes: tuple[str, ...], mistakes: list[str]
) -> Survey:
    """The survey as far as it is sound. `given` and `rules` are the command line's, which come first."""
    path = path.absolute()
    try:
        top = TomlTable(read_toml(path), path.name, mistakes)
    except InputError as error:
        mistakes.append(f"{path.name}: {error}")
        return Survey((), load_rules(rules, classes, mistakes))
    top.get("format_version", lambda value: check_version(as_number(0, 1e6)(value), VERSION))
    located = _locator(path.parent)
    report, tunnel, defaults = map(top.section, ("report", "tunnel", "defaults"))
    files, breaks, cores = map(top.sections, ("files", "breaks", "cores"))
    if not 0 < len(files) <= MOST_FILES:
        top.complain(
            f"it must list from 1 to {MOST_FILES:,} files, each under [[files]]; `gpr survey` drafts them"
        )
        files = []
    alignment = _alignment(breaks, [tunnel, *files])

    shared = _settings(defaults, located)
    permittivity = shared.pop("permittivity", None)
    overriding = {
        key: value for key, value in asdict(given).items() if value is not None and value is not False
    }
    entries = [e for section in files for e in _entries(section, shared, overriding, alignment, located)]
    for (_, channel), same in _grouped(entries).items():
        if len(same) > 1:
            top.complain(f"{same[0].name} (channel {channel}) is listed {len(same)} times")

    positions = tunnel.get("positions", as_list(as_words)) or ()
    named = [*positions, *filter(None, (section.get("position", str) for section in files))]
    design_path, sheet = top.get("design", located), top.get("design_sheet", as_words)
    columns = top.section("design_columns")
    named_columns = {kind: names for kind, key in KEYS.items() if (names := columns.get(key, _as_names))}
    if (sheet or named_columns) and not design_path and top.is_sound:
        top.complain("design_sheet and [design_columns] go with design, the table's file")
    own_rules = top.get("rules", located)
    rules = rules or own_rules
    survey = Survey(
        entries=tuple(entries),
        rules=load_rules(rules, classes, mistakes),
        sources=tuple(source.absolute() for source in (path, design_path, rules) if source),
        alignment=alignment,
        design=read_design(design_path, sheet, alignment, mistakes, named_columns, named)
        if design_path
        else Design(),
        cores=tuple(filter(None, (_core(section, alignment, named) for section in cores))),
        permittivity=permittivity,
        extent_m=_extent(tunnel, alignment),
        positions=positions,
        cover={key: text for key in COVER_KEYS if (text := report.get(key, as_words))},
        language=report.get("language", as_choice(_LANGUAGES)) or "en",
        tunnel=read_tunnel(tunnel, alignment, named),
    )
    _check_places(survey, top)
    for section in (top, report, tunnel, defaults, columns, *files, *breaks, *cores):
        section.finish()
    return survey


def _locator(folder: Path) -> Callable[[Any], Path]:
    @cache
    def listing(parent: Path) -> dict[str, str]:
        try:
            return {
                readable(path.name).casefold(): path.name for path in sorted(parent.iterdir(), reverse=True)
            }
        except OSError:  # opening the file will say why
            return {}

    def located(value: Any) -> Path:
        """A path from the survey's folder, with either slash and in any case, as Windows takes it."""
        name = as_words(value)
        if any(character < " " for character in name):
            raise InputError(f"{name!r} has a backslash that TOML took for an escape; write / instead")
        path = folder
        for part in Path(name.replace("\\", "/")).parts:
            is_there = os.path.lexists(path / part)  # unlike Path's, it raises nothing for a long name
            path /= part if is_there else listing(path).get(part.casefold(), part)
        return path

    return located


def _alignment(breaks: list[TomlTable], placed: list[TomlTable]) -> Alignment:
    def prefix(value: Any) -> str:
        try:
            return parse_chainage(value).prefix
        except InputError:  # told when the value is read for good
            return ""

    written = (
        [s.get("back", prefix) for s in breaks[:1]] if breaks else [s.get("start", prefix) for s in placed]
    )
    prefixes = Counter(p for p in written if p and p.upper() != "K")
    alignment = Alignment.unbroken(prefixes.most_common(1)[0][0] if prefixes else "K")
    for section in breaks:
        back, ahead = (section.get(key, parse_chainage, required=True) for key in ("back", "ahead"))
        try:
            alignment = alignment.broken(back, ahead) if back and ahead else alignment
        except InputError as error:
            section.complain(str(error))
    return alignment


def _as_names(value: Any) -> tuple[str, ...]:
    return as_list(as_words)(value if isinstance(value, list) else [value])


def _as_index(most: float) -> Callable[[Any], int]:
    def convert(value: Any) -> int:
        if not (number := as_number(0, most)(value)).is_integer():
            raise InputError(f"{value} is not a whole number")
        return int(number)

    return convert


def _settings(section: TomlTable, located: Callable[[Any], Path]) -> dict[str, Any]:
    """The keys that may stand under [defaults] as well as under a file."""

    def layout(value: Any) -> Path:
        Layout.load(path := located(value))
        return path

    measures = ("dt_ns", "dx_m", "antenna_mhz", "antenna_offset_m", "mark_spacing_m")
    readers: dict[str, Callable[[Any], Any]] = {
        key: as_number(*PLAUSIBLE_RANGES[key]) for key in measures
    } | {
        "window_ns": as_number(*PLAUSIBLE_RANGES["dt_ns"]),
        "permittivity": as_permittivity,
        "channel": _as_index(MAX_CHANNELS - 1),
        "instrument": as_choice({name: name for name in INSTRUMENTS}),
        "polarity": as_choice({name: name for name in POLARITIES}),
        "layout": layout,
        "transpose": as_flag,
        "component": as_words,
    }
    return {key: value for key, read in readers.items() if (value := section.get(key, read)) is not None}


def _entries(
    section: TomlTable,
    shared: dict[str, Any],
    overriding: dict[str, Any],
    alignment: Alignment,
    located: Callable[[Any], Path],
) -> list[Entry]:
    name = section.get("file", as_words, required=True)
    section.where += f" ({name})" if name and name.isprintable() else ""
    path = section.get("file", located) if name else None
    settings = shared
    for layer in (_settings(section, located), overriding):
        if {"dt_ns", "window_ns"} & layer.keys():  # two ways to say one thing
            settings = {key: value for key, value in settings.items() if key not in ("dt_ns", "window_ns")}
        settings = settings | layer
    start_m, end_m = (section.get(key, alignment.route_m) for key in ("start", "end"))
    is_reversed = section.get("reversed", as_flag)
    marks_m = section.get("marks", as_list(lambda v: alignment.route_m(v) if str(v).strip() else None)) or ()
    mark_traces = section.get("mark_traces", as_list(_as_index(1e9))) or ()
    position = section.get("position", as_words) or ""
    overlap = section.get("overlap", as_choice({key: key for key in ("replaces", "adds")}))
    if not section.is_sound or not (name and path):
        return []
    if given_m := [at_m for at_m in marks_m if at_m is not None]:
        if len(given_m) < 2 or start_m not in (None, given_m[0]) or end_m not in (None, given_m[-1]):
            section.complain("marks needs two chainages or more, and takes the place of start and end")
        elif sorted(set(given_m)) not in (given_m, given_m[::-1]):
            section.complain("the chainages in marks must all rise or all fall")
        start_m, end_m, is_reversed = given_m[0], given_m[-1], None
    if mark_traces and (len(mark_traces) < 2 or sorted(set(mark_traces)) != list(mark_traces)):
        section.complain("mark_traces needs two trace numbers or more, in rising order")
    elif mark_traces and not (given_m or "mark_spacing_m" in settings):
        section.complain("mark_traces goes with mark_spacing_m, or with each mark's chainage under marks")
    if overlap and (start_m is None or not position):
        section.complain("overlap goes with a position and a start")
    if start_m is None and (end_m is not None or is_reversed):
        section.complain("it needs a start, the chainage at which the run began")
    elif start_m is not None and end_m is not None:
        if start_m == end_m:
            section.complain("its start and its end are the same")
        if is_reversed is False and start_m > end_m:
            section.complain("its start is past its end, but it says reversed = false")
        if is_reversed and start_m < end_m:
            start_m, end_m = end_m, start_m
        is_reversed = start_m > end_m
    reading = ReadOptions(**{f.name: settings[f.name] for f in fields(ReadOptions) if f.name in settings})
    layout = Layout.load(reading.layout) if reading.layout else None
    try:
        path = data_file(path) if path.is_file() and not layout else path
        count = 1 if reading.channel is not None else count_channels(path, layout)
    except (InputError, OSError):  # opening it will say why
        count = 1
    sign = POLARITIES[settings.get("polarity", "auto")]
    entry = Entry(
        path, name, reading, count > 1, position, start_m, end_m, bool(is_reversed),
        settings.get("mark_spacing_m"), marks_m if given_m else (), sign,
        mark_traces=mark_traces, overlap=overlap,
    )  # fmt: skip
    channels = range(count) if reading.channel is None else [reading.channel]
    return [replace(entry, reading=replace(reading, channel=c)) for c in channels if section.is_sound]


def _grouped(entries: list[Entry]) -> dict[tuple[Path, int | None], list[Entry]]:
    groups: dict[tuple[Path, int | None], list[Entry]] = {}
    for entry in entries:
        groups.setdefault((entry.path, entry.reading.channel), []).append(entry)
    return groups


def _core(section: TomlTable, alignment: Alignment, positions: list[str]) -> Core | None:
    position = section.get("position", as_words, required=True)
    if position and position_key(position) not in map(position_key, positions):
        section.complain(
            f"no file has the position {position!r}; {suggestion(position, dict.fromkeys(positions))}"
        )
    at_m = section.get("at", alignment.route_m, required=True)
    thicknesses_m = [
        value * METRES[unit]
        for unit in ("m", "cm", "mm")
        if (value := section.get(f"thickness_{unit}", as_number(0.05 / METRES[unit], 3 / METRES[unit])))
    ]
    time_ns = section.get("time_ns", as_number(0.1, 200))
    if len(thicknesses_m) != 1 and section.is_sound:
        section.complain("it needs one of thickness_m, thickness_cm and thickness_mm")
    if not section.is_sound or position is None or at_m is None:
        return None
    return Core(position, at_m, round(thicknesses_m[0], 6), time_ns)


def _extent(tunnel: TomlTable, alignment: Alignment) -> tuple[float, float] | None:
    ends_m = sorted(
        at_m for key in ("start", "end") if (at_m := tunnel.get(key, alignment.route_m)) is not None
    )
    if len(set(ends_m)) == 2:
        return ends_m[0], ends_m[1]
    if ends_m and tunnel.is_sound:
        tunnel.complain("give a start and an end that differ, or neither")
    return None


def _check_places(survey: Survey, top: TomlTable) -> None:
    places_m = [m for entry in survey.entries for m in (entry.start_m, entry.end_m) if m is not None]
    places_m += survey.extent_m or ()
    if places_m and max(places_m) - min(places_m) > LONGEST_M:
        ends = " to ".join(survey.alignment.written(at_m) for at_m in (min(places_m), max(places_m)))
        top.complain(f"its chainages run from {ends}, which is over the limit of {LONGEST_M // 1000} km")
    if top.is_sound and survey.entries and not places_m and (survey.cores or survey.design.values):
        top.complain("cores and a design table go by chainage, and no file has a start")
    values = survey.design.values
    low_m, high_m = min(places_m, default=0), max(places_m, default=0)
    is_whole = all(entry.end_m is not None for entry in survey.entries if entry.has_chainage)
    if top.is_sound and survey.entries:
        check_pours(survey.tunnel, places_m, is_whole, top)
    if values and places_m and is_whole and not any(v.from_m < high_m and v.to_m > low_m for v in values):
        first = survey.alignment.written(min(value.from_m for value in values))
        top.complain(f"{survey.design.name} starts at {first}, and covers none of the files' chainage")
    named = {entry.position for entry in survey.entries}
    designed = {value.position for value in survey.design.values}
    if designed and named and not any(breadth(key, name) for key in designed for name in named):
        listed = ", ".join(sorted(designed))
        top.complain(f"{survey.design.name} is for the positions {listed}, and no file has one of them")
