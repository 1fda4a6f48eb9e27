"""The inside of a timed process: `python -m benchmarks.speed.stopwatch MODULE JOB ARGUMENTS_AS_JSON`.

A job prepares its work and returns it as a function to time. One that times only a part calls `report`.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

Work = Callable[[], Any]

#: The name of the environment variable that selects CPU time, and of the file that a process reports in.
CPU_TIME, REPORT = "GPR_BENCHMARK_CPU_TIME", "report.json"
_ENOUGH_S, _MOST_CALLS = 0.25, 30
#: In a call that takes longer, what only the first call pays for hardly counts, unless that is an import.
_LONG_S = 1.5


def now_s() -> float:
    """Wall time is the system's, so that it can be compared with the start that another process noted."""
    return time.process_time() if os.environ.get(CPU_TIME) else time.time()


def timed(work: Work) -> tuple[float, Any]:
    clock = time.process_time if os.environ.get(CPU_TIME) else time.perf_counter
    began = clock()
    result = work()
    return clock() - began, result


def report(seconds: float | dict[str, float], done_s: float | None = None, **facts: Any) -> None:
    """`seconds` may be those of several named parts. `done_s` is when a user would have had the result."""
    parts = seconds if isinstance(seconds, dict) else {"": seconds}
    Path(REPORT).write_text(json.dumps({"parts_s": parts, "done_s": done_s or now_s(), "facts": facts}))


def time_calls(work: Work) -> None:
    """Report the best call. The first one's array is saved, which makes it what a user's script would do."""
    modules = len(sys.modules)
    first_s, result = timed(work)
    has_imported = len(sys.modules) > modules
    if hasattr(result, "dtype"):
        import numpy as np

        np.save("result.npy", result)
    del result
    done_s, later_s = now_s(), list[float]()
    while (has_imported or first_s < _LONG_S) and sum(later_s) < _ENOUGH_S and len(later_s) < _MOST_CALLS:
        later_s.append(timed(work)[0])
    report(min([first_s, *later_s]), done_s)


if __name__ == "__main__":
    module, job, arguments = sys.argv[1:]
    if work := getattr(import_module(module), job)(*json.loads(arguments)):
        time_calls(work)
