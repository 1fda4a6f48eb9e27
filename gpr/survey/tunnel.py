"""How the tunnel was built: its pours or rings, and where each line lies round its section."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.user_text import TomlTable, as_choice, as_list, as_number, suggestion
from gpr.survey.chainage import Alignment
from gpr.survey.positions import position_key

#: From the crown, to the right. They stand in where only a radius is given, and the report says so.
USUAL_ANGLES_DEG = {
    "left sidewall": -90,
    "left haunch": -45,
    "crown": 0,
    "right haunch": 45,
    "right sidewall": 90,
    "invert": 180,
}
#: A survey that overruns a joint by less than this has not entered the next pour.
_OVERRUN_M = 0.25


@dataclass(frozen=True)
class Pours:
    """The units in which a lining is accepted. Places are metres along the route."""

    #: `pour` or `ring`.
    kind: str
    #: In the order of their numbers. Even pours have only the joint at which `first_number` begins.
    joints_m: tuple[float, ...]
    #: Of even pours. It is negative where numbers rise against the chainage.
    step_m: float | None = None
    first_number: int = 1

    def within(self, low_m: float, high_m: float) -> list[tuple[int, float, float]]:
        """The number, start and end of each pour that a stretch enters, by rising chainage."""
        joints_m, first = np.array(self.joints_m), 0
        if self.step_m:
            first, last = sorted(math.floor((at_m - joints_m[0]) / self.step_m) for at_m in (low_m, high_m))
            joints_m = joints_m[0] + self.step_m * np.arange(first, last + 2)
        spans = np.sort(np.column_stack([joints_m[:-1], joints_m[1:]])).round(6).tolist()
        pours = [(self.first_number + first + i, start, end) for i, (start, end) in enumerate(spans)]
        entered = (pour for pour in pours if min(pour[2], high_m) - max(pour[1], low_m) > _OVERRUN_M)
        return sorted(entered, key=lambda pour: pour[1])


@dataclass(frozen=True)
class Tunnel:
    pours: Pours | None = None
    radius_m: float | None = None
    #: By `position_key`: the distance round the face from the crown, as given. To the left it is negative.
    arcs_m: dict[str, float] = field(default_factory=dict)

    @property
    def has_section(self) -> bool:
        return bool(self.radius_m or self.arcs_m)

    def arc_m(self, position: str) -> float | None:
        key = position_key(position)
        if key not in self.arcs_m and self.radius_m and key in USUAL_ANGLES_DEG:
            return self.radius_m * math.radians(USUAL_ANGLES_DEG[key])
        return self.arcs_m.get(key)


def read_tunnel(table: TomlTable, alignment: Alignment, positions: Iterable[str]) -> Tunnel:
    """The keys of a survey's `[tunnel]` for pours and section. `positions` are those it names."""
    named = {position_key(name): name for name in positions}
    pours, radius_m = _pours(table, alignment), table.get("radius_m", as_number(0.5, 30))
    arcs, arcs_m = table.section("arc_m"), {}
    for name in arcs.keys():  # noqa: SIM118
        if position_key(name) not in named:
            arcs.complain(f"no file has the position {name!r}; {suggestion(name, named.values())}")
        elif (arc_m := arcs.get(name, as_number(-100, 100))) is not None:
            arcs_m[position_key(name)] = arc_m
    tunnel = Tunnel(pours, radius_m, arcs_m)
    if tunnel.has_section and arcs.is_sound:
        known_m = [arc_m for name in named if (arc_m := tunnel.arc_m(name)) is not None]
        if not named:
            table.complain("radius_m places lines by their position, and no file has one")
        elif len(set(known_m)) < len(known_m):
            arcs.complain("two positions lie at the same distance; those left of the crown are negative")
        elif radius_m and known_m and np.ptp(known_m) >= 2 * math.pi * radius_m:
            arcs.complain(f"the distances span more than the whole circle of radius {radius_m:g} m")
    return tunnel


def _pours(table: TomlTable, alignment: Alignment) -> Pours | None:
    length_m = table.get("pour_length_m", as_number(1, 100))
    width_m = table.get("ring_width_m", as_number(0.5, 5))
    joints_m = table.get("joints", as_list(alignment.route_m))
    origin_m = table.get("origin", alignment.route_m)
    first = table.get("first_number", _as_whole)
    way = table.get("numbering", as_choice({"with chainage": 1, "against chainage": -1}))
    if not table.is_sound:
        return None
    number = 1 if first is None else first
    if sum(value is not None for value in (length_m, width_m, joints_m)) > 1:
        table.complain("give only one of pour_length_m, ring_width_m and joints")
    elif step_m := length_m or width_m:
        if origin_m is None:
            origin_m = table.get("end" if way == -1 else "start", alignment.route_m)
        if origin_m is not None:
            return Pours("pour" if length_m else "ring", (origin_m,), (way or 1) * step_m, number)
        table.complain("give origin, the chainage of the joint at which the first pour or ring begins")
    elif origin_m is not None or way:
        table.complain("origin and numbering go with pour_length_m or ring_width_m")
    elif joints_m is not None:
        steps_m = np.diff(joints_m)
        if len(steps_m) and ((steps_m >= 0.5).all() or (steps_m <= -0.5).all()):
            return Pours("pour", joints_m, None, number)
        table.complain("joints needs two chainages or more, which all rise or all fall, at least 0.5 m apart")
    elif first is not None:
        table.complain("first_number goes with pour_length_m, ring_width_m or joints")
    return None


def check_pours(tunnel: Tunnel, places_m: Sequence[float], is_whole: bool, table: TomlTable) -> None:
    """`places_m` are the ends of the survey's files, and `is_whole` says that it states them all."""
    if tunnel.pours and not places_m:
        table.complain("pours go by chainage, and no file has a start")
    elif tunnel.pours and is_whole and not tunnel.pours.within(min(places_m), max(places_m)):
        table.complain("the files run over none of the pours between its joints")


def _as_whole(value: Any) -> int:
    if not (number := as_number(-1e6, 1e6)(value)).is_integer():
        raise InputError(f"{value} is not a whole number")
    return int(number)
