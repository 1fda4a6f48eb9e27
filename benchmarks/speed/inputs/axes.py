"""The axes of every line here, which the peers are told and we read from the file."""

SAMPLES, DT_NS, DX_M, ANTENNA_MHZ, PERMITTIVITY = 512, 0.1, 0.02, 400, 7.2
DZT_HEADER_BYTES = 1024
TRACES_PER_MARK = 100
TRACES_PER_FIX = 50
ANTENNA_OFFSET_M = 0.16
