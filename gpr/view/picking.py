"""The page's edits to a line's picks, each saved at once."""

import threading
from collections import defaultdict, deque
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field

from gpr.analysis import Picks, measure, pick_file
from gpr.errors import InputError
from gpr.radargram import Line
from gpr.view.scene import Json

Finite = Annotated[float, Field(allow_inf_nan=False)]

_MOST_UNDONE, _MOST_DRAWN = 50, 4000


class Edit(BaseModel):
    action: Literal["add", "track", "draw", "erase", "target", "change", "remove", "undo"]
    name: str = ""
    #: Of the target meant, where it is one.
    target: int | None = Field(None, ge=0)
    #: Places and times.
    points: list[tuple[Finite, Finite]] = []
    new_name: str | None = None
    permittivity: Finite | None = None


class Picking:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        #: For each file of picks, what it held before and after each edit.
        self._edits: dict[object, deque[tuple[bytes, bytes]]] = defaultdict(
            lambda: deque(maxlen=_MOST_UNDONE)
        )

    def edit(self, picks: Picks, line: Line, edit: Edit) -> None:
        with self._lock:
            edits = self._edits[picks.path]
            if edit.action == "undo":
                if edits:
                    before, after = edits.pop()
                    pick_file.replace_stored(picks.path, after, before)
                return
            before = picks.stored
            _carry_out(picks, line, edit)
            picks.save()
            edits.append((before, picks.stored))

    def can_undo(self, picks: Picks) -> bool:
        return bool(self._edits[picks.path])


def _carry_out(picks: Picks, line: Line, edit: Edit) -> None:
    match edit.action, edit.points:
        case "add", _:
            picks.layer(edit.name)
        case "track", [point]:
            picks.track(line, edit.name, *point)
        case "draw", points:
            picks.draw(line, edit.name, points)
        case "erase", [first, *_, last]:
            picks.erase(line, edit.name, first[0], last[0])
        case "target", [point]:
            picks.add_target(line, edit.name, *point)
        case "remove", _ if edit.target is not None and edit.target < len(picks.targets):
            del picks.targets[edit.target]
        case "change", _ if edit.target is not None and edit.target < len(picks.targets):
            target = picks.targets[edit.target]
            target.name = pick_file.check_name(edit.new_name or target.name)
            target.permittivity = pick_file.checked_permittivity(edit.permittivity)
        case "remove", _ if edit.target is None and edit.name in picks.layers:
            del picks.layers[edit.name]
        case "change", _ if edit.target is None and edit.name in picks.layers:
            name = pick_file.check_name(edit.new_name or edit.name)
            if name != edit.name and name in picks.layers:
                raise InputError(f"there is a layer {name!r} already")
            picks.set_permittivity(edit.name, edit.permittivity)
            picks.layers = {name if old == edit.name else old: layer for old, layer in picks.layers.items()}
        case _:
            raise InputError("the picks have changed, or this is no edit; reload the page")


def picks_in_sight(picks: Picks, line: Line, start: int, stop: int) -> Json:
    """Each layer from trace `start` to `stop`, thinned to what a screen can show, and every target."""
    measured = measure(picks, line)
    layers = {one.name: one for one in measured if one.kind == "layer"}
    depths_m = (one.depth_m[0] for one in measured if one.kind == "target")
    start, stop = max(start, 0), max(min(stop, line.shape[1]), 0)
    stride = max((stop - start) // _MOST_DRAWN, 1)

    def thickness_m(name: str) -> float | None:
        known = layers[name].thickness_m[np.isfinite(layers[name].thickness_m)] if name in layers else []
        return float(np.mean(known)) if len(known) else None

    return {
        "start": start,
        "stride": stride,
        "layers": [
            {
                "name": name,
                "permittivity": layer.permittivity,
                "thickness": thickness_m(name),
                "times": [
                    None if t != t else t
                    for t in picks.times_ns(line, name)[start:stop:stride].round(3).tolist()
                ],
            }
            for name, layer in picks.layers.items()
        ],
        "targets": [
            {
                "target": next(number for number, one in enumerate(picks.targets) if one is target),
                "name": target.name,
                "permittivity": target.permittivity,
                "trace": trace,
                "time": time_ns,
                "depth": None if np.isnan(depth_m) else float(depth_m),
            }
            for (target, trace, time_ns), depth_m in zip(picks.targets_on(line), depths_m, strict=True)
        ],
    }
