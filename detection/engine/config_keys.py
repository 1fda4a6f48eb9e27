"""Finding the entries of a config that would have no effect."""

import ast
from collections.abc import Iterable
from pathlib import Path

from mmengine.config import Config

from detection.errors import DetectionError, check_keys

#: What MMEngine's Runner, MMDetection's inferencers and our commands read.
RUN_KEYS = (
    *(f"{loop}_{part}" for loop in ("train", "val", "test") for part in ("dataloader", "cfg")),
    *("val_evaluator", "test_evaluator", "model", "data_preprocessor", "work_dir", "auto_scale_lr"),
    *("optim_wrapper", "param_scheduler", "default_hooks", "custom_hooks", "load_from", "resume", "launcher"),
    *("env_cfg", "log_processor", "log_level", "visualizer", "default_scope", "randomness"),
    *("experiment_name", "custom_imports", "runner_type", "compile", "model_wrapper_cfg", "sync_bn"),
    *("find_unused_parameters", "activation_checkpointing", "efficient_conv_bn_eval"),
    *("distiller", "model_card", "mirrors", "pictures", "averaged_with"),
)
CARD_KEYS = (
    *("classes", "tile_size", "score_threshold", "trained_on", "preprocessing", "framing", "harmless"),
    *("second_look", "doubtful"),
)
PLAN_KEYS = ("stages", "options", "work_dir", "custom_imports", "log_level")


def check_config(config: Config, path: Path, options: Iterable[str]) -> None:
    """Refuse options, and names that the file sets and never uses, which no command reads."""
    is_plan = "stages" in config
    known = PLAN_KEYS if is_plan else RUN_KEYS
    for name in [*(key.split(".")[0] for key in options), *_unread_names(path)]:
        if is_plan and name in RUN_KEYS and name not in known:
            raise DetectionError(f"{name} has no effect in a file of stages: write options.{name}.")
        check_keys("", [name], known)
    if config.get("distiller") and "Distill" not in str(config.get("runner_type")):
        raise DetectionError("distiller has no effect unless the config inherits _base_/distill.py.")
    check_keys(
        "env_cfg", config.get("env_cfg") or {}, ("cudnn_benchmark", "mp_cfg", "dist_cfg", "resource_limit")
    )
    if "bbox_head" in config.get("model", {}):  # now, and not at the export that follows hours of training
        check_keys("model_card", config.get("model_card", {}), CARD_KEYS)
    sampler = (config.get("train_dataloader") or {}).get("sampler", {})
    if "max_epochs" in (config.get("train_cfg") or {}) and sampler.get("type") == "InfiniteSampler":
        raise DetectionError(
            "An epoch never ends with InfiniteSampler: give train_dataloader a DefaultSampler."
        )


def _unread_names(path: Path) -> list[str]:
    """A file that inherits nothing may be a dump, whose helper variables have lost their uses."""
    nodes = ast.walk(ast.parse(path.read_bytes())) if path.suffix == ".py" else ()
    names = [node for node in nodes if isinstance(node, ast.Name)]
    written = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    if "_base_" not in written or path.name.startswith("_") or "_base_" in path.parts:
        return []
    return [name for name in written if name not in read and not name.startswith("_")]
