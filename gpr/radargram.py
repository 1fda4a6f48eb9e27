"""A radar line in memory."""

from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np


@dataclass(frozen=True)
class Applied:
    """A processing step as it ran, with every argument, so that it can be replayed."""

    step: str
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Header:
    """All that is known of a line but its samples. `None` means unknown, never a default."""

    dt_ns: float | None = None
    dx_m: float | None = None
    antenna_mhz: float | None = None
    marks: tuple[int, ...] = ()
    #: Time of the first sample after the pulse left; `None` until time zero has been set.
    start_ns: float | None = None
    #: Set when the rows are depths, from the surface down; `dt_ns` is then `None`.
    dz_m: float | None = None
    antenna_offset_m: float | None = None
    #: As the file states it, which is often an untouched dial.
    permittivity: float | None = None
    #: Distance between marks as the file states it. Also a dial, so it never sets `dx_m` by itself.
    mark_spacing_m: float | None = None
    #: A key of `gpr.instruments.INSTRUMENTS`, where the user named one.
    instrument: str | None = None
    #: The samples are the grey levels of a picture, which someone has already processed and gained.
    is_image: bool = False
    history: tuple[Applied, ...] = ()

    @property
    def is_processed(self) -> bool:
        """Whether a step has done more than state the permittivity."""
        return any(applied.step != "permittivity" for applied in self.history)


class Line(Protocol):
    """A line that hands out any range of its traces: an open file, or a `Radargram`."""

    @property
    def header(self) -> Header: ...

    @property
    def shape(self) -> tuple[int, int]:
        """Samples, traces."""

    def traces(self, start: int, stop: int) -> np.ndarray:
        """Samples x traces, zero-centred, in any real dtype and memory order."""


@dataclass(frozen=True, eq=False)
class Radargram(Header):
    """An immutable line: `data` (samples x traces), its axes, marks and the steps that made it."""

    data: np.ndarray

    def __post_init__(self) -> None:
        view = np.asarray(self.data).view()
        view.flags.writeable = False
        object.__setattr__(self, "data", view)

    @classmethod
    def of(cls, data: np.ndarray, header: Header) -> "Radargram":
        return cls(data, **{name: getattr(header, name) for name in Header.__dataclass_fields__})

    @property
    def header(self) -> Header:
        return Header(**{name: getattr(self, name) for name in Header.__dataclass_fields__})

    @property
    def shape(self) -> tuple[int, int]:
        return self.data.shape[0], self.data.shape[1]

    def traces(self, start: int, stop: int) -> np.ndarray:
        return self.data[:, start:stop]

    def replace(self, **changes: Any) -> "Radargram":
        return replace(self, **changes)
