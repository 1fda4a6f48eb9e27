"""Our side's calls that need torch. A config that imports this module can use `LapsHook`."""

import runpy
import sys
from itertools import islice
from pathlib import Path
from typing import Any

import detection.training  # noqa: F401  (before mmdet, which needs its stand-ins)

# isort: split
from mmdet.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.registry import init_default_scope
from mmengine.runner import Runner

from benchmarks.speed.laps import BATCH, Laps
from benchmarks.speed.stopwatch import Work
from detection.deploy.weights import write_safetensors
from detection.engine.cpu import tune_process
from detection.engine.loading import build_detector, load_config
from detection.evaluation.cost import count_flops


@HOOKS.register_module()
class LapsHook(Hook):
    priority = "LOWEST"

    def __init__(self, steps: int, side_px: int) -> None:
        self._laps, self._side_px = Laps(steps), side_px

    def after_train_iter(self, runner: Runner, *_: Any, **__: Any) -> None:
        if self._laps.take() and runner.rank == 0:
            model: Any = getattr(runner.model, "module", runner.model)
            networks = [model.student, model.teacher.detector] if hasattr(model, "teacher") else [model]
            self._laps.report(gflops=[count_flops(each, [self._side_px] * 2) / 1e9 for each in networks])


def write_random_weights(config: str, path: str) -> None:
    write_safetensors(build_detector(load_config(config)).state_dict(), Path(path))


def load_batches(config: str, items: int) -> Work:
    tune_process()
    init_default_scope("mmdet")
    loader = Runner.build_dataloader(load_config(config).train_dataloader, seed=0)
    for index in range(len(loader.dataset)):  # the peer, too, fills its cache before it is timed
        loader.dataset[index]
    batches = iter(loader)
    return lambda: sum(1 for _ in islice(batches, items // BATCH))


def run_tool(script: str, *arguments: str) -> Work:
    """With torch and MMDetection already imported, as they are in a user's Python."""
    sys.argv = [script, *arguments]

    def work() -> None:
        try:
            runpy.run_path(script, run_name="__main__")
        except SystemExit as end:
            if end.code:
                raise

    return work
