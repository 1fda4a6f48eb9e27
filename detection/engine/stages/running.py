"""Training, scoring and exporting each stage in turn. What is finished is not done again."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mmengine.config import Config

from detection.deploy.card import USUAL_THRESHOLD
from detection.deploy.export import change_card, export_onnx
from detection.deploy.weights import write_safetensors
from detection.engine.loading import PlainConfig, build_dataset, image_datasets, load_detector, located
from detection.engine.run import evaluate, train
from detection.engine.stages.plan import Stage, read_stages, stage_config
from detection.errors import DetectionError
from detection.evaluation.cost import count_flops, count_parameters
from detection.labels.source import LabelFolder
from detection.models import YOLOv5Head
from detection.runtime import Predictor
from gpr_utils.atomic import atomic_path

CONFIG, WEIGHTS, MODEL, _RESULT = "config.py", "weights.safetensors", "model.onnx", "result.json"
#: These may change without making the trained weights out of date.
_AFTER_TRAINING = ("model_card", "mirrors", "val_evaluator", "test_evaluator", "test_dataloader")


@dataclass(frozen=True)
class Result:
    stage: str
    #: The values of the swept options.
    choice: dict[str, Any]
    folder: Path
    figures: dict[str, Any]


def run_stages(plan: Config, only: Sequence[str] = (), packaged: Sequence[Path] = ()) -> Iterator[Result]:
    """Each run has a folder in the plan's `work_dir`, for its whole config, weights and model file.

    Starting weights that are not where their path says are looked for in the folders `packaged`.

    Example: ``write_table(list(run_stages(load_config("stages.py"), only=["student"])), Path("table.md"))``
    """
    best: dict[str, Result] = {}
    stages, digest_of = read_stages(plan, only), cache(_folder_digest)
    for stage in stages.values():  # a mistake in the last stage should not wait for the first to train
        stage_config(plan, stage, next(stage.choices()))
    for name, stage in stages.items():
        results = []
        for choice in stage.choices():
            folder = Path(plan.work_dir, "-".join([name, *map(str, choice.values())]))
            choice = (best[stage.chosen_by].choice if stage.chosen_by else {}) | choice
            config = stage_config(plan, stage, choice | _links(stage, best))
            if config.get("load_from"):
                config.load_from = located(Path(config.load_from), packaged).as_posix()
            data = [
                digest_of(source)
                for source in sorted({d.folder for d in image_datasets(config.train_dataloader)})
            ]
            results.append(Result(name, choice, folder, _run(stage, config, folder, data)))
            yield results[-1]
        best[name] = max(results, key=lambda result: _merit(result, stage.objective))


def _links(stage: Stage, best: dict[str, Result]) -> dict[str, str]:
    links = {"load_from": best[stage.start].folder / WEIGHTS} if stage.start else {}
    if stage.averaged_with:
        links["averaged_with"] = best[stage.averaged_with].folder / WEIGHTS
    if stage.teacher:
        folder = best[stage.teacher].folder
        links |= {
            "distiller.teacher_config": folder / CONFIG,
            "distiller.teacher_checkpoint": folder / WEIGHTS,
        }
    return {key: path.as_posix() for key, path in links.items()}


def _merit(result: Result, objective: dict[str, float]) -> float:
    if unknown := [name for name in objective if name not in result.figures]:
        raise DetectionError(f"The objective needs {unknown[0]}, but has only {', '.join(result.figures)}.")
    return sum(factor * result.figures[name] for name, factor in objective.items())


def _run(stage: Stage, config: Config, folder: Path, data: list[str]) -> dict[str, Any]:
    config.work_dir = (folder / "training").as_posix()
    settings = json.loads(json.dumps({**config.to_dict(), "int8": stage.int8, "data": data}))
    record = json.loads((folder / _RESULT).read_bytes()) if (folder / _RESULT).exists() else {}
    before = record.get("settings", settings)
    changed = [key for key in before | settings if before.get(key) != settings.get(key)]
    if "figures" in record and not changed:
        return record["figures"]
    is_begun = (folder / WEIGHTS).exists() or Path(config.work_dir, "last_checkpoint").exists()
    if is_begun and (stale := [key for key in changed if key not in (*_AFTER_TRAINING, "int8")]):
        raise DetectionError(
            f"{folder} was trained before its {stale[0]} changed. Delete it and the stages that build on it, "
            "or give another --work-dir."
        )

    def note(**entries: Any) -> None:
        record.update(entries)
        with atomic_path(folder / _RESULT) as partial:
            partial.write_text(json.dumps(record, indent=1), "ascii")

    _set_num_classes(config.model, len(build_dataset(config, "test").metainfo["classes"]))
    record.pop("figures", None)
    note(settings=settings)
    if "training" not in record or not (folder / WEIGHTS).exists():
        note(training=_train(stage, config, folder / WEIGHTS))
    note(figures=record["training"] | _score(config, folder, stage.int8))
    return record["figures"]


def _set_num_classes(settings: Any, count: int) -> None:
    """In each head, wherever the detector keeps them."""
    if isinstance(settings, dict) and "num_classes" in settings:
        settings["num_classes"] = count
    for part in (
        settings.values() if isinstance(settings, dict) else settings if isinstance(settings, list) else ()
    ):
        _set_num_classes(part, count)


def _folder_digest(folder: str) -> str:
    """Changes when an image or a label does, so that an old model is not passed off as the new data's."""
    digest = hashlib.sha256()
    for path in LabelFolder(Path(folder)).files if Path(folder).is_dir() else ():
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _train(stage: Stage, config: Config, out: Path) -> dict[str, float]:
    source, budget = config.get("load_from"), {"steps": 0, "images": 0, "minutes": 0.0}
    if stage.train:
        runner = train(config, resume=True)
        source = Path(config.work_dir, f"iter_{runner.max_iters}.pth")
        budget["steps"] = runner.max_iters
        budget["images"] = runner.max_iters * config.train_dataloader.batch_size
        budget["minutes"] = float(runner.message_hub.get_scalar("train/time").data[0].sum()) / 60
    elif not source:
        raise DetectionError(f"{out.parent} is not trained, so it needs a stage to start from.")
    detector, classes = load_detector(config, source)
    state = detector.state_dict()
    if stage.averaged_with:
        other = load_detector(config, config.averaged_with)[0].state_dict()
        state = {name: (t + other[name]) / 2 if t.is_floating_point() else t for name, t in state.items()}
    write_safetensors(state, out, classes)
    return budget


def _score(config: Config, folder: Path, int8: bool) -> dict[str, Any]:
    """The figures on the test data: of the model file, or of the weights of a detector that has none."""
    detector = load_detector(config, folder / WEIGHTS)[0]
    figures: dict[str, Any] = {"parameters": count_parameters(detector)}
    config.work_dir = folder.as_posix()
    if isinstance(getattr(detector, "bbox_head", None), YOLOv5Head):
        figures |= _export_and_score(config, folder, int8)
        flops = count_flops(detector, Predictor(folder / MODEL, 1).card.tile_size)
        figures |= {"gflops": flops / 1e9, "mb": (folder / MODEL).stat().st_size / 1e6}
    else:
        figures |= evaluate(config, folder / WEIGHTS)
    PlainConfig.of(config).dump(folder / CONFIG)
    return figures


def _export_and_score(config: Config, folder: Path, int8: bool) -> dict[str, Any]:
    """Unless the card gives a threshold, it is chosen by the file's own scores on the validation data."""
    export_onnx(config, folder / WEIGHTS, folder / MODEL, int8)
    if "score_threshold" in config.setdefault("model_card", {}):
        return evaluate(config, folder / MODEL)
    validation = config.copy()
    validation.test_dataloader, validation.test_evaluator = config.val_dataloader, config.val_evaluator
    scores = evaluate(validation, folder / MODEL, at_own_threshold=False)
    threshold = scores.get("verdict/threshold", scores.get("box/F1_threshold", USUAL_THRESHOLD))
    change_card(folder / MODEL, score_threshold=threshold)
    config.model_card.score_threshold = threshold
    is_same = (config.test_dataloader, config.test_evaluator) == (config.val_dataloader, config.val_evaluator)
    return scores if is_same else evaluate(config, folder / MODEL)
