"""Timing the steps of a training run, once they are steady."""

from typing import Any

from benchmarks.speed.stopwatch import now_s, report

BATCH = 16
#: The first steps allocate memory and choose kernels.
WARM_STEPS = 2


class Laps:
    """Times `steps` steps. Make it a multiple of four: Ultralytics updates its weights once in so many."""

    def __init__(self, steps: int) -> None:
        self._steps, self._ends_s = steps, list[float]()

    def take(self) -> bool:
        """Note the end of a step, and say whether it was the last."""
        self._ends_s.append(now_s())
        return len(self._ends_s) == WARM_STEPS + self._steps

    def report(self, **facts: Any) -> None:
        report((self._ends_s[-1] - self._ends_s[WARM_STEPS - 1]) / self._steps, self._ends_s[-1], **facts)
