import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from detection.deploy.weights import read_safetensors
from detection.engine.loading import load_config
from detection.engine.stages import run_stages, running, write_table
from detection.engine.stages.plan import read_stages
from detection.errors import DetectionError
from detection.runtime import Predictor

PAPER = (Path(__file__).parents[3] / "configs/magnet/paper").as_posix()
PLAN = f"""
options = dict(
    pictures=dict(tile_size=(64, 64)),
    train_cfg=dict(max_iters=2),
    custom_hooks=[dict(type="FitAnchorsHook", samples=20)],
    model=dict(backbone=dict(scale=(0.1, 0.125))),
    default_hooks=dict(plots=None),
    log_level="ERROR",
)
stages = dict(
    teacher=dict(config="{PAPER}/yolov5s.py"),
    pruned=dict(
        config="{PAPER}/pruned.py", start="teacher", train=False,
        sweep={{"model.pruning_rate": [0.25, 0.5]}}, objective=dict(mb=-1),
    ),
    student=dict(
        config="{PAPER}/distilled.py", start="teacher", teacher="teacher", chosen_by="pruned", control=True
    ),
)
"""


@pytest.fixture
def plan(tmp_path):
    """Makes the plan, on a folder of masks whose one class no config knows."""
    rng = np.random.default_rng(0)
    for split in ("train", "val"):
        (folder := tmp_path / "parts" / split / "spot").mkdir(parents=True)
        for n in range(4):
            mask = np.zeros((48, 80), np.uint8)
            mask[10:22, 30:44] = 255 * (n % 2)
            Image.fromarray(mask).save(folder / f"{n}.png")
            Image.fromarray(rng.integers(100, 130, mask.shape, np.uint8) - mask // 4).save(
                folder / f"{n}.jpg"
            )
    (path := tmp_path / "plan.py").write_text(PLAN)
    common = {"work_dir": str(tmp_path / "work"), "options.pictures.folder": str(tmp_path / "parts")}
    return lambda options=(): load_config(path, common | dict(options))


def test_one_command_runs_the_stages_and_carries_on_where_it_stopped(plan, tmp_path, monkeypatch):
    (teacher,) = run_stages(plan(), only=["teacher"])
    trained = (teacher.folder / running.WEIGHTS).stat().st_mtime_ns
    results = list(run_stages(plan()))
    assert (teacher.folder / running.WEIGHTS).stat().st_mtime_ns == trained
    assert [result.folder.name for result in results] == [
        "teacher",
        "pruned-0.25",
        "pruned-0.5",
        "student",
        "student-control",
    ]
    parameters = [result.figures["parameters"] for result in results]
    assert parameters[0] > parameters[1] > parameters[2] == parameters[3]
    student, control = results[-2:]
    taught, untaught = (
        load_config(result.folder / running.CONFIG).to_dict() for result in (student, control)
    )
    differing = {key for key in taught if taught[key] != untaught[key]} - {"model_card"}
    assert differing == {"distiller", "runner_type", "work_dir"} and not untaught["distiller"]
    card = Predictor(student.folder / running.MODEL).card
    assert card.classes == ("spot",) and card.score_threshold == student.figures["verdict/threshold"]
    assert "| student, pruning_rate 0.5 | 2 | 16 |" in write_table(results, tmp_path / "table.md")

    monkeypatch.setattr(running, "train", None)
    assert [result.figures for result in run_stages(plan())] == json.loads(
        json.dumps([r.figures for r in results])
    )
    (again,) = run_stages(plan({"options.model_card.score_threshold": 0.5}), only=["teacher"])
    assert again.figures["verdict/threshold"] == 0.5
    with pytest.raises(DetectionError, match="before its train_cfg changed"):
        list(run_stages(plan({"options.train_cfg.max_iters": 3})))
    Image.new("L", (80, 48)).save(tmp_path / "parts/train/spot/1.png")
    with pytest.raises(DetectionError, match="before its data changed"):
        list(run_stages(plan()))


def test_a_file_of_stages_can_be_inherited_from_another_folder(tmp_path):
    (tmp_path / "mine.py").write_text(f'_base_ = "{PAPER}/../stages.py"')
    assert list(read_stages(load_config(tmp_path / "mine.py"), ["student"])) == [
        "teacher",
        "undistilled",
        "student",
        "student-control",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stages.teacher.start": "student"}, "needs student, which must come before"),
        ({"stages.student.config": "gone.py"}, "gone.py"),
        ({"stages.student.techer": "teacher"}, "techer"),
    ],
)
def test_a_mistake_in_any_stage_is_named_before_the_first_is_trained(plan, tmp_path, options, message):
    with pytest.raises(DetectionError, match=message):
        next(run_stages(plan(options)))
    assert not (tmp_path / "work").exists()


def test_a_stage_can_end_half_way_back_to_an_ancestor(plan):
    config = f"{PAPER}/yolov5s.py"
    stages = {
        "stages.further": dict(config=config, start="teacher"),
        "stages.mean": dict(config=config, start="further", train=False, averaged_with="teacher"),
    }
    first, last, mean = (
        read_safetensors(result.folder / running.WEIGHTS)["state_dict"]["backbone.stem.bn.running_mean"]
        for result in run_stages(plan(stages), only=["mean"])
    )
    assert not first.allclose(last) and mean.allclose((first + last) / 2)


def test_a_stage_that_is_stopped_goes_on_from_its_last_checkpoint(plan, monkeypatch):
    from detection.engine import IterationLoop

    steps, run_iter = [], IterationLoop.run_iter

    def stopping(loop, batch):
        steps.append(loop.iter)
        if steps == [0, 1, 2, 0, 1, 2]:  # in the distilled stage
            raise KeyboardInterrupt
        run_iter(loop, batch)

    monkeypatch.setattr(IterationLoop, "run_iter", stopping)
    options = {"options.train_cfg.max_iters": 3, "options.default_hooks.checkpoint.interval": 2}
    options |= {"stages.student.chosen_by": None, "stages.student.control": False}
    with pytest.raises(KeyboardInterrupt):
        list(run_stages(plan(options), ["student"]))
    assert list(run_stages(plan(options), ["student"]))[-1].figures["steps"] == 3
    assert steps[6:] == [2]
