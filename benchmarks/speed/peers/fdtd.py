"""gprMax, with every advantage: its geometry is built once a scene, and only its time loop is counted."""

import os
import re
import subprocess
import sys

from benchmarks.speed.stopwatch import report


def solve(scene: str, traces: int, share: float) -> None:
    """On one core. `share` scales its time down to the width of our moving window."""
    command = [sys.executable, "-m", "gprMax", scene, "-n", str(traces), "--geometry-fixed"]
    log = subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, text=True)
    seconds = [float(found) for found in re.findall(r"Time taken: ([\d.]+) second", log)]
    assert len(seconds) == traces, log[-3000:]
    report(share * sum(seconds))
