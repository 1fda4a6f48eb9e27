"""A radar line in memory."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

if TYPE_CHECKING:
    import xarray
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Applied:
    """A processing step as it ran, with every argument, so that it can be replayed."""

    step: str
    arguments: dict[str, Any] = field(default_factory=dict)


class Fix(NamedTuple):
    """A satellite position in WGS 84, and the trace (from 0) at which it was taken."""

    trace: int
    latitude_deg: float
    longitude_deg: float
    #: Above sea level, as the receiver gives it.
    elevation_m: float | None = None


class ControlPoint(NamedTuple):
    """A surveyed position of a trace (from 0): east and north in the header's `crs`, or in a local grid."""

    trace: int
    x: float
    y: float
    elevation_m: float | None = None


class Origin(NamedTuple):
    """Where a processed line's samples lie in the line that was read, which is what picks refer to."""

    #: Some of its traces, rising, and the traces that they come from. Empty where none has moved.
    traces: tuple[float, ...] = ()
    read_traces: tuple[float, ...] = ()
    #: Of its first row, after the first sample that was read.
    first_ns: float = 0.0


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
    #: The elevation of the first row after the topographic correction, which depths then count from.
    datum_m: float | None = None
    antenna_offset_m: float | None = None
    #: As the file states it, which is often an untouched dial.
    permittivity: float | None = None
    #: Distance between marks as the file states it. Also a dial, so it never sets `dx_m` by itself.
    mark_spacing_m: float | None = None
    #: A key of `gpr.instruments.INSTRUMENTS`, where the user named one.
    instrument: str | None = None
    #: The samples are the grey levels of an image, which someone has already processed and gained.
    is_image: bool = False
    #: In order of trace, at most one to a trace.
    fixes: tuple[Fix, ...] = field(default=(), repr=False)
    #: Likewise, from the user's table. Where there are any, they count instead of the fixes.
    control_points: tuple[ControlPoint, ...] = field(default=(), repr=False)
    #: Of the control points, as pyproj reads it. `None` is a local grid in metres.
    crs: str | None = None
    #: Where a channel of an array lies: to the right of the array's reference point, and ahead of it.
    cross_offset_m: float | None = None
    along_offset_m: float | None = None
    history: tuple[Applied, ...] = ()
    #: The name of the file that was read, for figures. Neither this nor `origin` is saved.
    file_name: str | None = None
    origin: Origin = field(default=Origin(), repr=False)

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
    """An immutable line: `data` (samples x traces), its axes, marks and the steps that made it.

    A notebook shows it as a figure.

    >>> Radargram(numpy.zeros((512, 100)), dt_ns=0.1, dx_m=0.02, antenna_mhz=400)
    """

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

    @property
    def time_ns(self) -> np.ndarray | None:
        """Of each row: from time zero once that is set, and until then from the first sample."""
        return (self.start_ns or 0.0) + self.dt_ns * np.arange(self.shape[0]) if self.dt_ns else None

    @property
    def depth_m(self) -> np.ndarray | None:
        """Of each row after the step `depth`; after `topography`, under `datum_m`."""
        return self.dz_m * np.arange(self.shape[0]) if self.dz_m else None

    @property
    def distance_m(self) -> np.ndarray | None:
        """Of each trace, from the first."""
        return self.dx_m * np.arange(self.shape[1]) if self.dx_m else None

    def plot(self, **options: Any) -> "Figure":
        """A Matplotlib figure of the samples as they are. Takes the options of `gpr.plot.bscan_figure`.

        >>> process(line).plot(title="Crown", palette="seismic", contrast=2).savefig("crown.png")
        """
        from gpr.plot import bscan_figure

        return bscan_figure(self, **options)

    def to_xarray(self) -> "xarray.DataArray":
        """The samples over `time_ns` or `depth_m`, and `distance_m`; or `sample` and `trace` where unknown.

        >>> line.to_xarray().sel(time_ns=slice(5, 10))
        """
        from gpr.analysis.arrays import as_data_array

        return as_data_array(self)

    def _repr_png_(self) -> bytes:
        return self.plot()._repr_png_()  # type: ignore[attr-defined]
