"""Several runs that build on each other, or are to be compared, from one file and into one table."""

import detection.training  # noqa: F401 (before mmdet)
from detection.engine.stages.running import run_stages
from detection.engine.stages.table import write_table

__all__ = ["run_stages", "write_table"]
