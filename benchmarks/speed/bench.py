"""Running each side of a comparison in a process of its own."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from benchmarks.speed import stopwatch
from benchmarks.speed.memory import Watch
from benchmarks.speed.table import Figure, Row
from gpr_utils.cpus import cpu_count

T = TypeVar("T")
Job = Callable[..., stopwatch.Work | None]

ROOT = Path(__file__).resolve().parents[2]
GPR = (sys.executable, "-c", "from gpr.cli import main; main()")


class ProcessError(Exception):
    """A timed process failed."""


@dataclass(frozen=True)
class Run:
    """One process. `whole` runs from its start to its first result, and `parts_s` is what it timed itself."""

    whole: Figure
    parts_s: dict[str, float] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)

    def part(self, name: str = "") -> Figure:
        return Figure(self.parts_s[name], self.facts.get("peak_mb", self.whole.peak_mb))


def compare(
    work: str,
    given: str,
    size: float = 0,
    *,
    call: Run | None = None,
    command: Run | None = None,
    peer: tuple[str, Run] | None = None,
    note: str = "",
) -> Row:
    """Our Python call beside the peer's call, and our command beside the peer's whole process."""
    name, theirs = peer or ("", None)
    return Row(
        work,
        given,
        size,
        name,
        call=call.part() if call else None,
        peer_call=theirs.part() if call and theirs else None,
        command=command.whole if command else None,
        peer_command=theirs.whole if command and theirs else None,
        note=note,
    )


@dataclass(frozen=True)
class Bench:
    peer_python: str
    #: Holds the inputs, which groups share.
    scratch: Path
    quick: bool = False
    cpu_time: bool = False

    @property
    def threads(self) -> int:
        """Torch's. Threads that spin while they wait for a busy core would swell the CPU time."""
        return 1 if self.cpu_time else cpu_count()

    def sizes(self, *sizes: T) -> tuple[T, ...]:
        return sizes[:1] if self.quick else sizes

    def gpr(self, *arguments: object) -> Run:
        return self.run(*GPR, *arguments)

    def ours(self, job: Job, *arguments: object) -> Run:
        return self._job(sys.executable, job.__module__, job.__name__, arguments)

    def with_torch(self, job: str, *arguments: object) -> Run:
        """A job of `torch_calls`, by name, which spares this process the import."""
        return self._job(sys.executable, "benchmarks.speed.torch_calls", job, arguments)

    def peer(self, job: Job, *arguments: object) -> Run:
        return self._job(self.peer_python, job.__module__, job.__name__, arguments)

    def run(self, *command: object, threads: int | None = None) -> Run:
        """In an empty folder of its own, so relative outputs start from nothing and are thrown away."""
        environment = os.environ | {
            "PYTHONPATH": str(ROOT),
            "PYTHONDONTWRITEBYTECODE": "",  # installed packages run from cached bytecode
            "OMP_NUM_THREADS": str(threads or self.threads),
            "YOLO_OFFLINE": "true",
            "YOLO_AUTOINSTALL": "false",
            stopwatch.CPU_TIME: "1" * self.cpu_time,
        }
        words = [str(word) for word in command]
        with TemporaryDirectory(dir=self.scratch) as folder:
            log, report = Path(folder, "log.txt"), Path(folder, stopwatch.REPORT)
            with log.open("wb") as file:
                began_s = time.time()
                child = subprocess.Popen(words, cwd=folder, env=environment, stdout=file, stderr=file)
                with child, Watch(child.pid) as watch:
                    child.wait()
                    ended_s = time.time()
            if child.returncode:
                raise ProcessError(f"{' '.join(words)}\n{log.read_text('utf-8', 'replace')[-3000:]}")
            told = json.loads(report.read_bytes()) if report.exists() else {}
        whole_s = told.get("done_s", watch.cpu_s) if self.cpu_time else told.get("done_s", ended_s) - began_s
        return Run(Figure(whole_s, watch.peak_mb), told.get("parts_s", {}), told.get("facts", {}))

    def _job(self, python: str, module: str, job: str, arguments: tuple[object, ...]) -> Run:
        as_json = json.dumps(arguments, default=str)
        return self.run(python, "-m", stopwatch.__name__, module, job, as_json)
