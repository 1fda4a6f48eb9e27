"""Peak memory, measured the same way on every system."""

import threading
from contextlib import suppress

import psutil

_SAMPLE_S = 0.005
#: Listing a process's children reads the whole process table, which would take a core from what is timed.
_SAMPLES_PER_LISTING = 40


class Watch(threading.Thread):
    """Samples the resident memory of a process and all its children, for as long as the block lasts."""

    def __init__(self, pid: int) -> None:
        super().__init__()
        self._root, self._ended = psutil.Process(pid), threading.Event()
        self._cpu_s: dict[int, float] = {}
        self.peak_mb = 0.0

    @property
    def cpu_s(self) -> float:
        return sum(self._cpu_s.values())

    def __enter__(self) -> "Watch":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self.join()

    def run(self) -> None:
        family, samples = [self._root], 0
        while not self._ended.wait(_SAMPLE_S):
            # Soon after the start, since on Windows a venv's Python only launches the real one.
            if samples % _SAMPLES_PER_LISTING == 5:
                with suppress(psutil.Error):
                    family = [self._root, *self._root.children(recursive=True)]
            self.peak_mb = max(self.peak_mb, sum(map(self._resident_mb, family)))
            samples += 1

    def _resident_mb(self, process: psutil.Process) -> float:
        try:
            self._cpu_s[process.pid] = sum(process.cpu_times()[:2])
            return process.memory_info().rss / 1e6
        except psutil.Error:  # it has ended
            return 0.0
