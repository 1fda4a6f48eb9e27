"""The fields of SEG-Y that radars use."""

from gpr.io.records import Table
from gpr.radargram import Header

TEXT_BYTES, HEADER_BYTES, TRACE_HEADER_BYTES = 3200, 3600, 240
FILE: Table = {
    "text": (0, "V3200"),
    "ensemble_traces": (3212, "u2"),
    "interval": (3216, "u2"),
    "samples": (3220, "u2"),
    "format": (3224, "u2"),
    "length_unit": (3254, "u2"),
    "revision": (3500, "u2"),
    "fixed_length": (3502, "u2"),
    "extensions": (3504, "i2"),
}
#: Before revision 2 these bytes were free for any use.
REVISION_2: Table = {
    "wide_samples": (3268, "u4"),
    "exact_interval": (3272, "f8"),
    "extra_headers": (3506, "u2"),  # as in 2.1
    "wide_extra_headers": (3506, "u4"),  # as in 2.0
    "traces": (3512, "u8"),
    "first_trace_at": (3520, "u8"),
    "trailers": (3528, "i4"),
}
TRACE: Table = {
    "number_in_line": (0, "i4"),
    "number_in_file": (4, "i4"),
    "kind": (28, "i2"),
    "receiver_elevation": (40, "i4"),
    "source_elevation": (44, "i4"),
    "elevation_scalar": (68, "i2"),
    "scalar": (70, "i2"),
    "source_x": (72, "i4"),
    "source_y": (76, "i4"),
    "receiver_x": (80, "i4"),
    "receiver_y": (84, "i4"),
    "coordinate_unit": (88, "i2"),
    "samples": (114, "u2"),
    "interval": (116, "u2"),
    "midpoint_x": (180, "i4"),
    "midpoint_y": (184, "i4"),
    "fix": (232, "u2"),
    "mark": (236, "u2"),
}
IBM_FLOAT = 1
SAMPLE_TYPES = {
    IBM_FLOAT: "u4", 2: "i4", 3: "i2", 5: "f4", 6: "f8", 8: "i1", 9: "i8", 10: "u4", 11: "u2", 12: "u8",
    16: "u1",
}  # fmt: skip
MARK = 0x5555  # as Zond's Prism writes it
#: In our exports, these tell the traces that have a satellite fix from those placed between them.
FLAT_FIX, FIX_WITH_ELEVATION = 1, 2
LENGTH, ARC_SECONDS, DEGREES = 1, 2, 3


def interval_field(header: Header) -> int:
    """Picoseconds, or millimetres of depth."""
    step = header.dz_m or header.dt_ns
    return max(round(min(step, 1e12) * 1000), 1) if step and step > 0 else 0
