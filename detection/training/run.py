"""Training and scoring from a config."""

from itertools import count
from pathlib import Path

import torch
from mmengine.config import Config
from mmengine.model import is_model_wrapper
from mmengine.registry import RUNNERS
from mmengine.runner import Runner, find_latest_checkpoint
from torch import nn

from detection.compat import read_checkpoint
from detection.errors import DetectionError
from detection.training.loading import load_weights

_RUN_NUMBERS = count(1)


def _own_copy(config: Config) -> Config:
    """MMEngine keys its logs and counters by name and second, so quick runs would share them."""
    config = config.copy()
    config.experiment_name = f"{config.get('experiment_name') or 'run'}{next(_RUN_NUMBERS)}"
    return config


def train(config: Config, resume: bool = False, launcher: str = "none") -> Runner:
    """Train into `config.work_dir`. With `resume`, go on from its last checkpoint if it has one."""
    config = _own_copy(config)
    if Path(config.work_dir, "last_checkpoint").exists():
        if not resume:
            raise DetectionError(f"{config.work_dir} holds a run: pass --resume, or another --work-dir.")
        # By name, since the record is an absolute path and the folder may have moved.
        latest = Path(config.work_dir, Path(find_latest_checkpoint(config.work_dir)).name)
        config.load_from, config.resume = str(latest), True
    config.launcher = launcher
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
        _check_starting_weights(runner.model, config.load_from)
    runner.train()
    return runner


def _check_starting_weights(model: nn.Module, path: str) -> None:
    """Transfer may leave some tensors unloaded, but MMEngine only warns even if that is all of them."""
    saved = tuple(read_checkpoint(path)["state_dict"])
    if not any(name.endswith(saved) for name in model.state_dict()):  # wrappers add prefixes
        raise DetectionError(
            f"{path} has no tensor of this model. Convert yolov5 weights with tools/export.py first."
        )


def evaluate(config: Config, checkpoint: Path) -> dict[str, float]:
    """Score a checkpoint or weights file on the config's test data."""
    config = _own_copy(config)
    config.load_from, config.resume, config.custom_hooks = None, False, []
    config.work_dir = str(Path(config.work_dir, "test"))  # the runner would overwrite the training's config
    runner = Runner.from_cfg(config)
    load_weights(runner.model.module if is_model_wrapper(runner.model) else runner.model, checkpoint)
    return runner.test()
