"""The hook that leaves a run's plots in its work folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmdet.registry import HOOKS
from mmengine.dist import all_gather_object
from mmengine.hooks import Hook
from mmengine.runner import Runner

from detection.engine.loading import displayed
from detection.evaluation import plots
from detection.evaluation.box_map import best_f1, coco_evaluation
from detection.evaluation.image_metric import Outcome, outcome_of
from detection.evaluation.verdicts import confusion
from detection.labels.contact_sheet import Panel, draw_sheet

_HISTORY = "plotted_history"  # the log prints every entry whose name begins with "val"


@HOOKS.register_module()
class PlotsHook(Hook):
    """Writes `plots/` when training or testing ends, with the predictions on up to `samples` items."""

    def __init__(self, samples: int = 12) -> None:
        self.samples = samples
        self._outcomes: list[Outcome] = []
        self._shown: list[tuple[np.ndarray, Any, Outcome]] = []
        self._metrics: dict[str, Any] = {}

    def before_val_epoch(self, runner: Runner) -> None:
        self._outcomes, self._shown = [], []

    def after_val_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self._keep(data_batch, outputs, len(runner.val_dataloader.sampler))

    def after_test_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self._keep(data_batch, outputs, len(runner.test_dataloader.sampler))

    def after_val_epoch(self, runner: Runner, metrics: Any = None) -> None:
        self._metrics = metrics
        numbers = {name: float(value) for name, value in metrics.items() if isinstance(value, float | int)}
        shown = {
            name: value
            for name, value in numbers.items()
            if name.endswith(("mAP", "mAP_50", "mAP50", "mAP50_95"))
        }
        # The message hub is saved in checkpoints, so a resumed run plots its whole course.
        history = runner.message_hub.get_info(_HISTORY, {}) | {runner.iter: shown or numbers}
        runner.message_hub.update_info(_HISTORY, history)

    def after_train(self, runner: Runner) -> None:
        folder, hub = Path(runner.work_dir, "plots"), runner.message_hub
        if runner.rank == 0:
            logged = {
                k.removeprefix("train/"): v.data[0]
                for k, v in hub.log_scalars.items()
                if k.startswith("train/")
            }
            plots.plot_losses(
                {k: v for k, v in logged.items() if "loss" in k and v.any()}, folder / "losses.png"
            )
            if history := hub.get_info(_HISTORY):
                plots.plot_history(history, folder / "map.png")
        self._plot_outcomes(runner, runner.train_dataloader.dataset)

    def after_test_epoch(self, runner: Runner, metrics: Any = None) -> None:
        self._metrics = metrics
        self._plot_outcomes(runner, runner.test_dataloader.dataset)

    def _keep(self, batch: dict, outputs: Sequence[Any], total: int) -> None:
        for pixels, sample in zip(batch["inputs"], outputs, strict=False):
            if "pred_instances" in sample:
                outcome = outcome_of(sample.to_dict())
                is_due = len(self._shown) * total <= len(self._outcomes) * self.samples
                self._outcomes.append(outcome)
                if is_due and (len(outcome[0]) or len(self._shown) % 4 == 3):  # mostly those with objects
                    self._shown.append((pixels.permute(1, 2, 0).cpu().numpy().copy(), sample, outcome))

    def _plot_outcomes(self, runner: Runner, dataset: Any) -> None:
        outcomes = [outcome for part in all_gather_object(self._outcomes) for outcome in part]
        if runner.rank or not any(len(truth) for truth, _ in outcomes):
            return
        folder, classes = Path(runner.work_dir, "plots"), dataset.metainfo["classes"]
        evaluation = coco_evaluation(outcomes, len(classes))
        stated = runner.cfg.get("model_card", {}).get("score_threshold")
        threshold = self._metrics.get("verdict/threshold", stated) or best_f1(evaluation)[1]
        plots.plot_precision_recall(
            evaluation.eval["precision"][0, ..., 0, 0], classes, folder / "precision_recall.png"
        )
        plots.plot_confusion(
            confusion(outcomes, len(classes), threshold), classes, threshold, folder / "confusion.png"
        )
        panels = []
        for pixels, sample, (truth, found) in self._shown:
            pixels, name = displayed(runner.cfg, pixels), Path(sample.get("img_path") or "").name
            origin, zoom = (
                np.tile(sample.get("origin", (0, 0)), 2),
                np.tile(sample.get("scale_factor", (1, 1)), 2),
            )
            for caption, boxes in ((f"Labels {name}", truth), ("Found", found[found.scores >= threshold])):
                texts = [
                    classes[n] + f" {s:.2f}" * (boxes is not truth)
                    for n, s in zip(boxes.labels, boxes.scores, strict=True)
                ]
                panels.append(Panel(pixels, caption, (boxes.boxes - origin) * zoom, boxes.labels, texts))
        if panels:
            draw_sheet(
                panels,
                folder / "predictions.jpg",
                columns=4 if panels[0].pixels.shape[1] > 1.5 * len(panels[0].pixels) else 6,
            )
