"""The rule file: how findings are graded."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from gpr.errors import InputError
from gpr.io.stamp import check_version
from gpr.io.user_text import TomlTable, as_list, as_number, as_words, read_toml, suggestion
from gpr.survey.criteria import Criteria, read_criteria

VERSION = 1
EXAMPLE_RULES = Path(__file__).with_suffix(".toml")


@dataclass(frozen=True)
class Rules:
    #: The user's file; empty for the packaged examples.
    name: str
    grades: tuple[str, ...]
    #: By class, in capitals.
    length_m: dict[str, tuple[float, ...]]
    thickness_ratios: tuple[float, ...]
    pass_ratio: float
    least_thin_m: float
    steel_tolerance: float
    section_m: float
    criteria: Criteria = field(default_factory=Criteria)

    def defect_grade(self, label: str, length_m: float | None) -> int | None:
        """An index into `grades`, from the length as the report prints it."""
        limits_m = self.length_m.get(label.upper())
        if limits_m is None or length_m is None:
            return None
        return sum(round(length_m, 2) > limit_m for limit_m in limits_m)

    def thickness_grade(self, ratio: float) -> int:
        return sum(round(ratio, 3) < limit for limit in self.thickness_ratios)


def load_rules(path: Path | None, classes: tuple[str, ...], mistakes: list[str]) -> Rules:
    """A user's file need only hold what differs from the examples."""
    rules = _read(EXAMPLE_RULES, Rules("", (), {}, (), 1, 1, 0, 50), None, mistakes)
    return replace(_read(path, rules, classes, mistakes), name=path.name) if path else rules


def _read(path: Path, base: Rules, classes: tuple[str, ...] | None, mistakes: list[str]) -> Rules:
    try:
        top = TomlTable(read_toml(path), path.name, mistakes)
    except InputError as error:
        mistakes.append(f"{path.name}: {error}")
        return base
    top.get("format_version", lambda value: check_version(as_number(0, 1e6)(value), VERSION))
    lengths, thickness, steel, sections = map(top.section, ("length_m", "thickness", "steel", "sections"))
    length_m = dict(base.length_m)
    for label in map(str.upper, lengths.keys()):
        known = [*base.length_m, *map(str.upper, classes or ())]
        if classes is not None and label not in known:
            lengths.complain(f"there is no class {label}; {suggestion(label, dict.fromkeys(known))}")
        elif limits_m := lengths.get(label.lower(), as_list(as_number(0, 1e4))):
            length_m[label] = limits_m
    given: dict[str, Any] = {
        "grades": top.get("grades", as_list(as_words)),
        "length_m": length_m,
        "thickness_ratios": thickness.get("ratios", as_list(as_number(0, 1.5))),
        "pass_ratio": thickness.get("pass_ratio", as_number(0.1, 1.5)),
        "least_thin_m": thickness.get("least_length_m", as_number(0, 1000)),
        "steel_tolerance": steel.get("tolerance", as_number(0, 0.9)),
        "section_m": sections.get("length_m", as_number(1, 1e5)),
    }
    rules = replace(base, **{key: value for key, value in given.items() if value is not None})
    rules = replace(rules, criteria=read_criteria(top.section("acceptance"), base.criteria, rules.grades))
    lists = [(lengths, label, limits_m, 1) for label, limits_m in length_m.items()]
    for section, key, limits, way in [*lists, (thickness, "ratios", rules.thickness_ratios, -1)]:
        if len(limits) != len(rules.grades) - 1:
            count = len(rules.grades)
            section.complain(f"{key} has {len(limits)} limits, and {count} grades need {count - 1}")
        elif any(way * (b - a) < 0 for a, b in pairwise(limits)):
            section.complain(f"{key} must {'rise' if way > 0 else 'fall'} from each limit to the next")
    for section in (top, thickness, steel, sections):
        section.finish()
    return rules
