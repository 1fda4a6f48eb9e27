"""Radar files: `read` or `open_line` any of them, and `write` any line."""

from gpr.io.file_line import FileLine
from gpr.io.reading import open_line, read
from gpr.io.stream import from_stream, to_stream
from gpr.io.writing import write

__all__ = ["FileLine", "from_stream", "open_line", "read", "to_stream", "write"]
