"""Layers and point targets picked on a line."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gpr.analysis import pick_file
from gpr.analysis.pick_file import Layer, Target
from gpr.errors import InputError
from gpr.io import FileLine
from gpr.physics import period_ns
from gpr.processing.engine.blocks import lazy
from gpr.processing.engine.operators import envelope_of
from gpr.processing.engine.step import interval_ns, times_ns
from gpr.processing.estimators.direct_wave import vertex
from gpr.processing.steps.depth import timed
from gpr.processing.steps.hyperbola import fit_hyperbola
from gpr.processing.steps.spectrum import with_antenna
from gpr.radargram import Header, Line


def read_traces(header: Header, traces: np.ndarray) -> np.ndarray:
    """Where these traces of a processed line lie in its file."""
    origin = header.origin
    return np.interp(traces, origin.traces, origin.read_traces) if origin.traces else traces


def own_traces(header: Header, traces: np.ndarray) -> np.ndarray:
    """The inverse of `read_traces`."""
    origin = header.origin
    way = 1 if not origin.traces or origin.read_traces[0] <= origin.read_traces[-1] else -1
    return np.interp(traces, origin.read_traces[::way], origin.traces[::way]) if origin.traces else traces


def _zero_ns(line: Line) -> float:
    """Time zero, after the file's first sample."""
    timed(lazy(line))
    return line.header.origin.first_ns - (line.header.start_ns or 0.0)


@dataclass(eq=False)
class Picks:
    """The picks of one line of a file. They are tied to its samples, so they hold under any chain of steps.

    Each method takes that line as you have processed it, with its time zero and before `depth`. Places are
    metres along it, or trace numbers where it has no spacing, and times count from time zero.

    >>> raw = gpr.open_line("LINE.DZT")
    >>> line, picks = process(raw), Picks.of(raw)
    >>> picks.track(line, "back", at=12.0, time_ns=7.5)
    >>> picks.save()
    """

    path: Path
    #: Of the line in the file.
    shape: tuple[int, int]
    layers: dict[str, Layer] = field(default_factory=dict)
    targets: list[Target] = field(default_factory=list)
    #: The file as it was when it was read or last saved.
    stored: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, line: FileLine, channel: int = 0, path: str | os.PathLike[str] | None = None) -> "Picks":
        """Those stored beside the line's file, or at `path`. With no such file, there are none yet."""
        name = line.path.name + (f".ch{channel}" if channel else "") + pick_file.SUFFIX
        path = Path(path) if path else line.path.with_name(name)
        stored = path.read_bytes() if path.exists() else b""
        return cls(path, line.shape, *pick_file.decoded(stored, path, line.shape), stored)

    def save(self) -> None:
        """Write them whole or not at all. Refuses to write over what someone else has saved meanwhile."""
        encoded = pick_file.encoded(self.shape, self.layers, self.targets)
        pick_file.replace_stored(self.path, self.stored, encoded)
        self.stored = encoded

    def layer(self, name: str) -> Layer:
        """The layer of this name, which is added if it is new."""
        pick_file.check_name(name)
        return self.layers.setdefault(name, Layer(np.full(self.shape[1], np.nan)))

    def set_permittivity(self, name: str, value: float | None) -> None:
        """Of the material between this layer's reflector and the one above. `None` takes the line's."""
        self.layer(name).permittivity = pick_file.checked_permittivity(value)

    def track(self, line: Line, name: str, at: float, time_ns: float) -> None:
        """Follow the strongest lobe near this point both ways until it is lost, as part of the layer `name`.

        Where the layer has picks already, it stops at the first that it meets on each side; a click on a
        picked stretch redoes all that it reaches.
        """
        from gpr.analysis.tracking import follow

        trace, source = round(self._trace_at(line, at, time_ns)), lazy(line)
        top_ns, dt_ns = times_ns(source)[0], interval_ns(source)
        first, rows = follow(source, trace, (time_ns - top_ns) / dt_ns)
        traces = first + np.arange(len(rows))
        taken = traces[np.isfinite(self.times_ns(line, name)[traces])] if name in self.layers else traces[:0]
        kept = np.ones(len(rows), bool)
        if trace not in taken:
            kept = traces >= taken[taken < trace].max(initial=-1)
            kept &= traces <= taken[taken > trace].min(initial=line.shape[1])
        self._set(line, name, traces[kept], top_ns + dt_ns * rows[kept])

    def draw(self, line: Line, name: str, points: Iterable[tuple[float, float]]) -> None:
        """Set a stretch of a layer by hand, straight between these points of place and time."""
        table = np.array(sorted((self._trace_at(line, *point), point[1]) for point in points)).reshape(-1, 2)
        if not len(table):
            raise InputError("give at least one point")
        self._set(line, name, *table.T)

    def erase(self, line: Line, name: str, start: float, stop: float) -> None:
        """Take a layer's picks out between two places."""
        if name not in self.layers:
            raise InputError(f"there is no layer {name!r}")
        traces = np.clip(np.sort([start, stop]) / (line.header.dx_m or 1), 0, line.shape[1] - 1)
        self._set(line, name, traces, np.full(2, np.nan))

    def add_target(
        self, line: Line, name: str, at: float, time_ns: float, permittivity: float | None = None
    ) -> Target:
        """Add a point target at the apex of the hyperbola near this point, or else at the echo's crest.

        permittivity: of all that lies over it. By default, the hyperbola's, or else the line's.
        """
        pick_file.check_name(name)
        trace, source = self._trace_at(line, at, time_ns), lazy(line)
        try:
            fit = fit_hyperbola(source, at, time_ns)
            trace, time_ns = fit.at_m / (line.header.dx_m or 1), fit.time_ns
            permittivity = permittivity or round(fit.permittivity, 2)
        except InputError:  # no hyperbola, or no spacing to fit one with
            times, strength = times_ns(source), envelope_of(source.traces(round(trace), round(trace) + 1))
            reach_ns = max(period_ns(with_antenna(source)[1]) / 2, interval_ns(source))
            crest = np.argmax(
                np.where(np.abs(times - time_ns) <= reach_ns, strength[:, 0], -1), keepdims=True
            )
            time_ns = float((times[crest] + vertex(strength, crest) * interval_ns(source))[0])
        place = float(read_traces(line.header, np.array(trace)))
        self.targets.append(
            Target(name, place, time_ns + _zero_ns(line), pick_file.checked_permittivity(permittivity))
        )
        return self.targets[-1]

    def times_ns(self, line: Line, name: str) -> np.ndarray:
        """A layer's time in each of the line's traces, NaN where it has no pick."""
        nearest = read_traces(line.header, np.arange(line.shape[1])).round().astype(int)
        return self.layers[name].times_ns[np.clip(nearest, 0, self.shape[1] - 1)] - _zero_ns(line)

    def targets_on(self, line: Line) -> list[tuple[Target, float, float]]:
        """Each target that lies on the line, with its trace and its time."""
        traces = own_traces(line.header, np.array([target.trace for target in self.targets]))
        return [
            (target, trace, target.time_ns - _zero_ns(line))
            for target, trace in zip(self.targets, traces.tolist(), strict=True)
            if -0.5 <= trace <= line.shape[1] - 0.5
        ]

    def curves(self, line: Line) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Places and times by name, for a figure."""
        dx_m = line.header.dx_m or 1
        curves = {name: (dx_m * np.arange(line.shape[1]), self.times_ns(line, name)) for name in self.layers}
        for target, trace, time_ns in self.targets_on(line):
            name = target.name
            while name in curves:
                name += " "
            curves[name] = np.array([dx_m * trace]), np.array([time_ns])
        return curves

    def _trace_at(self, line: Line, at: float, time_ns: float) -> float:
        _zero_ns(line)
        dx_m, times = line.header.dx_m or 1, times_ns(lazy(line))
        if not (
            -0.5 < at / dx_m < line.shape[1] - 0.5
            and times[0] - 0.5 * interval_ns(lazy(line)) <= time_ns <= times[-1]
        ):
            raise InputError(
                f"{at:g} and {time_ns:g} ns is off the line, which runs to {(line.shape[1] - 1) * dx_m:g} "
                f"and {times[-1]:g} ns"
            )
        return float(np.clip(at / dx_m, 0, line.shape[1] - 1))

    def _set(self, line: Line, name: str, traces: np.ndarray, times: np.ndarray) -> None:
        places = read_traces(line.header, traces)
        order = np.argsort(places, kind="stable")
        every = np.arange(max(round(places.min()), 0), min(round(places.max()) + 1, self.shape[1]))
        self.layer(name).times_ns[every] = np.interp(every, places[order], times[order]) + _zero_ns(line)
