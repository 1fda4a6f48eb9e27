"""What every reader returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gpr.io.limits import check_shape
from gpr.io.notices import naming_file
from gpr.radargram import Fix, Header


@dataclass(frozen=True, eq=False)
class FileLine:
    """A `Line` whose samples stay in their file. It holds no handle, so threads may share it."""

    path: Path
    header: Header
    shape: tuple[int, int]
    #: Takes a range that lies within the line, and gives samples x traces as they are stored.
    fetch: Callable[[int, int], np.ndarray] = field(repr=False)
    #: What else the file says, and what had to be assumed, in words for the user.
    details: dict[str, str] = field(default_factory=dict)
    format: str = ""
    channels: int = 1

    def __post_init__(self) -> None:
        check_shape(*self.shape)

    @classmethod
    def in_memory(cls, path: Path, header: Header, data: np.ndarray, details: dict[str, str]) -> "FileLine":
        data.flags.writeable = False
        return cls(path, header, (data.shape[0], data.shape[1]), lambda a, b: data[:, a:b], details)

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return self.header.fixes

    def traces(self, start: int, stop: int) -> np.ndarray:
        start, stop, _ = slice(start, stop).indices(self.shape[1])
        with naming_file(self.path):
            return centred(self.fetch(start, max(start, stop)))


def centred(stored: np.ndarray) -> np.ndarray:
    """Samples in native byte order. Unsigned ones lie around the middle of their range, which becomes 0."""
    stored = stored.astype(stored.dtype.newbyteorder("="), copy=False)
    if stored.dtype.kind != "u":
        return stored
    middle = stored.dtype.type(1 << (8 * stored.itemsize - 1))
    return (stored ^ middle).view(f"i{stored.itemsize}")
