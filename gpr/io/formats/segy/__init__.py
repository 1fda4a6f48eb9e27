"""SEG-Y as radars write it: either byte order, and picoseconds where the standard has microseconds."""

from gpr.io.formats.segy.reading import read, sniff
from gpr.io.formats.segy.writing import write

__all__ = ["read", "sniff", "write"]
