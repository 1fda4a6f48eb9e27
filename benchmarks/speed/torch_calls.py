"""Our side's calls that need torch. A config that imports this module can use `LapsHook`."""

import runpy
import sys
from itertools import islice
from pathlib import Path
from time import process_time
from typing import Any

import detection.training  # noqa: F401  (before mmdet, which needs its stand-ins)

# isort: split
from mmdet.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.registry import init_default_scope
from mmengine.runner import Runner

from benchmarks.speed.bench import ROOT
from benchmarks.speed.laps import BATCH, Laps
from benchmarks.speed.stopwatch import Work, report
from detection.deploy.weights import write_safetensors
from detection.engine.cpu import tune_process
from detection.engine.loading import build_detector, load_config
from detection.engine.run import train
from detection.evaluation.cost import count_flops
from gpr.models import MODELS_DIR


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


class _Scores(Hook):
    def __init__(self) -> None:
        self._laps: list[tuple[float, float]] = []
        self._paused_s = self._began_s = 0.0

    def before_val(self, runner: Runner) -> None:
        self._began_s = process_time()

    def after_val_epoch(self, runner: Runner, metrics: Any = None) -> None:
        self._laps.append((self._began_s - self._paused_s, metrics["box/mAP50"]))
        report({}, laps=self._laps)

    def after_val(self, runner: Runner) -> None:
        self._paused_s += process_time() - self._began_s


def race(folder: str, is_pretrained: bool) -> None:
    """Reports the CPU seconds and the mAP@0.5 at each validation, which is off the clock."""
    tune_process()
    settings: dict[str, Any] = {f"{s}_dataloader.dataset.folder": folder for s in ("train", "val", "test")}
    settings |= {"work_dir": "run", "train_cfg.val_interval": 50}
    config = load_config(ROOT / "configs" / "tunnel" / "finetuned" / "p_gpr.py", settings)
    config.load_from = str(MODELS_DIR / config.load_from) if is_pretrained else None
    train(config, hooks=[_Scores()])
