"""Training and scoring from a config."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.registry import RUNNERS
from mmengine.runner import Runner, find_latest_checkpoint

from detection.datasets.base import gives_bgr
from detection.engine.loading import PlainConfig, load_weights, padding_colour, scored_settings
from detection.engine.transfer import prepare_start
from detection.errors import DetectionError
from detection.evaluation.verdicts import Verdicts
from detection.models.heads.postprocessing import DEFAULT_SCORE_THR

_RUN_NUMBERS = count(1)


def _own_copy(config: Config) -> Config:
    """MMEngine keys its logs and counters by name and second, so quick runs would share them."""
    config = PlainConfig.of(config)
    if not config.get("default_hooks", {}).get("plots", True):  # MMEngine takes None for its own hooks alone
        del config.default_hooks.plots
    config.experiment_name = f"{config.get('experiment_name') or 'run'}{next(_RUN_NUMBERS)}"
    return config


def _fit_warm_up(config: Config) -> None:
    """A warm-up that would take over a quarter of the run, and multiply its decay, takes a tenth."""
    schedule, steps = config.get("param_scheduler"), (config.get("train_cfg") or {}).get("max_iters")
    if not steps or not isinstance(schedule, list) or any("begin" in part for part in schedule):
        return
    for part in list(schedule):
        if part.type == "LinearLR" and "end_factor" not in part and part.get("end", 0) > steps / 4:
            part.end = steps // 10
            if part.end < 2:
                schedule.remove(part)


def train(config: Config, resume: bool = False, launcher: str = "none", hooks: Sequence[Hook] = ()) -> Runner:
    """Train into `config.work_dir`. With `resume`, go on from its last checkpoint if it has one.

    `launcher` is "pytorch" under torchrun, and `hooks` join the config's own.

    Example: ``train(load_config("student.py", {"train_cfg.max_iters": 100}))``
    """
    config = _own_copy(config)
    if Path(config.work_dir, "last_checkpoint").exists():
        if not resume:
            raise DetectionError(f"{config.work_dir} holds a run: pass --resume, or another --work-dir.")
        # By name, since the record is an absolute path and the folder may have moved.
        latest = Path(config.work_dir, Path(find_latest_checkpoint(config.work_dir)).name)
        config.load_from, config.resume = str(latest), True
    config.launcher = launcher
    _fit_warm_up(config)
    if launcher != "none" and not torch.distributed.is_nccl_available():
        config.merge_from_dict({"env_cfg.dist_cfg.backend": "gloo"})
    if launcher != "none" and not torch.cuda.is_available():
        # MMEngine would select a GPU for each process.
        torch.distributed.init_process_group("gloo")
        config.model_wrapper_cfg = {
            "type": "MMDistributedDataParallel",
            "device_ids": None,
            "broadcast_buffers": False,
            "find_unused_parameters": config.get("find_unused_parameters", False),
        }
    runner = RUNNERS.get(config.get("runner_type", "Runner")).from_cfg(config)
    if config.get("load_from"):
        prepare_start(runner, config.load_from, config.get("resume", False))
    for hook in hooks:
        runner.register_hook(hook)
    runner.train()
    return runner


def evaluate(config: Config, checkpoint: Path, at_own_threshold: bool = True) -> dict[str, Any]:
    """Score a checkpoint, a weights file or an exported .onnx on the config's test data.

    An exported model's verdicts are those at its card's threshold, if `at_own_threshold`.

    Example: ``evaluate(load_config("student.py"), Path("model.onnx"))["box/mAP50"]``
    """
    config = _own_copy(config)
    config.load_from, config.resume, config.custom_hooks = None, False, []
    config.work_dir = str(Path(config.work_dir, "test"))  # the runner would overwrite the training's config
    if is_exported := Path(checkpoint).suffix == ".onnx":
        threshold = (config.model.get("test_cfg") or {}).get("score_thr", DEFAULT_SCORE_THR)
        config.model = dict(
            type="ExportedDetector",
            path=str(checkpoint),
            score_thr=threshold,
            from_bgr=gives_bgr(scored_settings(config)),
            fill=padding_colour(config),
        )
    runner = Runner.from_cfg(config)
    model: Any = runner.model.module if is_model_wrapper(runner.model) else runner.model
    learnt = model.predictor.card.classes if is_exported else load_weights(model, checkpoint)
    wanted = tuple(getattr(runner.test_dataloader.dataset, "metainfo", {}).get("classes", ()))
    if learnt and wanted and learnt != wanted:
        raise DetectionError(f"{checkpoint} learnt the classes {learnt}, but the test data has {wanted}.")
    for metric in runner.test_evaluator.metrics:
        if is_exported and at_own_threshold and isinstance(metric, Verdicts) and metric.threshold is None:
            metric.threshold = model.predictor.card.score_threshold
    return runner.test()
