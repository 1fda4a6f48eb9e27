"""Radar files: `read` or `open_line` any of them, and `write` any line."""

from gpr.io.file_line import FileLine
from gpr.io.reading import open_line, read
from gpr.io.writing import write

__all__ = ["FileLine", "open_line", "read", "write"]
