"""Fine-tuning the packaged model on a user's data set, and judging the result on its held-back part."""

import io
import tempfile
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.config import Config
from mmengine.hooks import Hook

from detection.deploy.export import export_onnx
from detection.engine.cpu import tune_process
from detection.engine.loading import PlainConfig, load_config, load_detector
from detection.engine.run import train
from detection.errors import DetectionError
from detection.labels import LabelledPicture, read_labels
from detection.runtime.overlap import iou
from gpr import models
from gpr.lining.assessment import assess_stretch
from gpr.lining.model import Model, load_model
from gpr.processing.engine.threads import serial_blas
from gpr.simulate.truth import CLASSES
from gpr.training.site import opened

CONFIGS = models.CONFIGS / "tunnel"
_MATCH_IOU = 0.3


@dataclass
class Tally:
    found: int = 0
    right_class: int = 0
    missed: int = 0
    false: int = 0


class _Progress(Hook):
    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell

    def after_train_iter(self, runner: Any, *_: Any, **__: Any) -> None:
        if self.every_n_train_iters(runner, max(runner.max_iters // 10, 1)):
            done = runner.iter + 1
            left_s = (runner.max_iters - done) * runner.message_hub.get_scalar("train/time").mean(50)
            self._tell(f"{100 * done // runner.max_iters:3}%, {left_s:.0f} s left")


def finetune(
    folder: Path, out: Path, iterations: int, teacher: Path | None, progress: Callable[[str], None]
) -> tuple[Tally, Tally]:
    """Write the new model to `out`. Returns the packaged model's tally and its own, on the val split.

    MMEngine prints at any log level, so `sys.stdout` is muted, and `progress` needs a stream of its own.
    """
    labels = read_labels(folder)
    if not any(picture.marks for picture in labels.part("train")) or not labels.part("val"):
        raise DetectionError(
            f"{folder} needs labelled objects in a train split, and a val split to judge the result by. "
            "`gpr dataset` makes both."
        )
    names = tuple(name.upper() if name.upper() in CLASSES else name for name in labels.classes)
    classes = CLASSES if set(names) <= set(CLASSES) else names
    held_back = (labels if classes == labels.classes else read_labels(folder, classes=classes)).part("val")
    before = tally(load_model(), held_back)
    tune_process()
    # Windows cannot delete a file that is open, and that must not cost the user the comparison.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work, redirect_stdout(io.StringIO()):

        def run(name: str, start: Path, **changes: Any) -> tuple[Config, Path]:
            config = _site_config(name, folder, classes, iterations)
            config.merge_from_dict({"load_from": str(start), "work_dir": str(Path(work, name)), **changes})
            progress(f"Training the {name} for {iterations} steps")
            for handler in train(config, hooks=[_Progress(progress)]).logger.handlers:
                handler.close()  # MMEngine leaves its log open
            return config, Path(config.work_dir, f"iter_{iterations}.pth")

        distilling = {}
        if teacher:  # it learns the site first, or it would teach the mistakes that were just corrected
            load_detector(load_config(CONFIGS / "teacher.py"), teacher)
            config, checkpoint = run("teacher", teacher)
            PlainConfig.of(config).dump(Path(work, "teacher.py"))
            distilled = load_config(CONFIGS / "distilled.py")
            distilling = {"runner_type": distilled.runner_type, "distiller": distilled.distiller}
            distilling["distiller"].update(
                teacher_config=str(Path(work, "teacher.py")), teacher_checkpoint=str(checkpoint)
            )
        export_onnx(*run("student", models.MODELS_DIR / "tunnel.safetensors", **distilling), out)
    return before, tally(load_model(out), held_back)


def _site_config(name: str, folder: Path, classes: Sequence[str], iterations: int) -> Config:
    config = load_config(CONFIGS / f"{name}.py")
    card = config.model_card
    card.classes, card.trained_on = (
        classes,
        f"{card.trained_on} Then fine-tuned on the data set {folder.resolve().name}.",
    )
    config.model.bbox_head.update(num_classes=len(classes), anchors=None)
    config.train_dataloader.batch_size = 16
    config.train_dataloader.dataset = dict(
        type="SiteTiles",
        folder=str(folder),
        classes=classes,
        preprocessing=card.preprocessing,
        width=card.tile_size[1],
    )
    # Choosing a checkpoint by the held-back part would flatter the comparison on it.
    for part in ("val", "test"):
        config.update({f"{part}_{setting}": None for setting in ("dataloader", "cfg", "evaluator")})
    config.train_cfg.max_iters, config.log_level = iterations, "ERROR"
    config.default_hooks.plots = None
    config.default_hooks.checkpoint.update(interval=iterations, save_best=None)
    config.optim_wrapper.optimizer.lr = 0.001 if classes == CLASSES else 0.004  # new outputs start afresh
    return config


def tally(model: Model, pictures: Sequence[LabelledPicture]) -> Tally:
    """At the model's own threshold. Surer findings choose their label first."""
    counts = Tally()
    for labelled in pictures:
        with serial_blas():  # idle BLAS threads spin, on the cores that the model needs
            findings = assess_stretch(opened(labelled, model.scale), model, None).findings
        left = list(labelled.marks)
        for f in sorted(findings, key=lambda f: -f.score):
            overlaps = iou(np.add((f.x0, f.y0, f.x1, f.y1), 0.5), np.reshape([m.box for m in left], (-1, 4)))
            if overlaps.max(initial=0) >= _MATCH_IOU:
                counts.found += 1
                counts.right_class += left.pop(int(overlaps.argmax())).name == f.label
            else:
                counts.false += 1
        counts.missed += len(left)
    return counts
