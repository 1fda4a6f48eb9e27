"""Each config, and each stage of a file of stages, takes a training step on a few small pictures."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from detection.deploy.weights import write_safetensors
from detection.engine.loading import build_detector, load_config
from detection.engine.run import train
from detection.engine.stages.plan import read_stages, stage_config
from gpr.simulate.campaign import Campaign

ROOT = Path(__file__).parents[2] / "configs"
FILES = sorted(ROOT.rglob("*.py"))
WHOLE = [path for path in FILES if not any(part.startswith("_") for part in path.relative_to(ROOT).parts)]
CLASSES = {
    5: ("Blowhole", "Break", "Crack", "Fray", "Uneven"),
    2: ("steel", "pipe"),
    4: ("edge breakage", "crack", "crack-h", "subfissure"),
}
TAKEN = set()
BOX = "<bndbox><xmin>20</xmin><ymin>20</ymin><xmax>40</xmax><ymax>50</ymax></bndbox>"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Simulated lines, and LabelImg folders by their number of classes."""
    root, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    list(Campaign(1, (200,), 12.0, sound_share=0).run(root / "lines", 1, jobs=1))
    for count, names in CLASSES.items():
        (folder := root / str(count) / "train").mkdir(parents=True)
        for n, name in enumerate([*names, None]):
            Image.fromarray(rng.integers(90, 140, (70, 90), np.uint8)).save(folder / f"{n}.png")
            objects = f"<object><name>{name}</name>{BOX}</object>" if name else ""
            (folder / f"{n}.xml").write_text(
                f"<annotation><filename>{n}.png</filename>{objects}</annotation>"
            )
    return root


@pytest.fixture(scope="module")
def random_weights(tmp_path_factory):
    folder, written = tmp_path_factory.mktemp("teachers"), {}

    def of(config):
        key = str(config.model)
        if key not in written:
            written[key] = folder / f"{len(written)}.safetensors"
            write_safetensors(build_detector(config).state_dict(), written[key])
        return str(written[key])

    return of


def configs_of(path):
    config = load_config(path)
    if "stages" not in config:
        return [config]
    return [stage_config(config, stage, next(stage.choices())) for stage in read_stages(config).values()]


@pytest.mark.parametrize("path", WHOLE, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_it_takes_a_training_step(path, data, random_weights, tmp_path):
    for number, config in enumerate(configs_of(path)):
        dataset = config.train_dataloader.dataset
        if dataset.type == "Pictures":
            dataset.folder = str(data / str(config.model.get("roi_head", config.model).bbox_head.num_classes))
            dataset.pipeline[2].update({"tile_size": (64, 64)} if "tile_size" in dataset.pipeline[2] else {})
        else:
            dataset.shares = [1] + [0] * (len(dataset.shares) - 1)
            dataset.datasets[0].folder = str(data / "views")
            dataset.datasets[0].source.update(folder=str(data / "lines"), line_pipeline=[])
        if config.get("distiller"):
            config.distiller.teacher_checkpoint = random_weights(load_config(config.distiller.teacher_config))
        if "weights" in config.model.get("backbone", {}):
            config.model.backbone.weights = None
        config.merge_from_dict({"train_cfg.max_iters": 1, "train_dataloader.batch_size": 2})
        config.merge_from_dict({"train_dataloader.num_workers": 0})
        config.update(load_from=None, val_cfg=None, val_dataloader=None, val_evaluator=None)
        config.update(work_dir=str(tmp_path / str(number)), log_level="ERROR")
        config.default_hooks.update(checkpoint=None, plots=None)
        config.custom_hooks = [dict(h, samples=16) for h in config.custom_hooks if h.type == "FitAnchorsHook"]
        if config.model.get("backbone", {}).get("scale") == "x":  # Muon takes ten seconds on its kernels
            config.optim_wrapper.optimizer = dict(type="SGD", lr=0.01)
        config.update(visualizer=None)
        parts = ("model", "train_dataloader", "optim_wrapper", "distiller", "custom_hooks")
        if (step := str([config.get(part) for part in parts])) in TAKEN:  # stages repeat their configs
            continue
        TAKEN.add(step)
        hub = train(config).message_hub
        assert 0 < hub.get_scalar("train/loss").current() < np.inf
        assert 0 < hub.get_scalar("train/grad_norm").current() < np.inf


def test_every_fragment_is_part_of_a_config_that_trains():
    reached, waiting = set(), list(WHOLE)
    while waiting:
        reached.add(path := waiting.pop())
        bases = re.search(r"^_base_ = (.*)", path.read_text("utf-8"), re.MULTILINE)
        waiting += [
            (path.parent / name).resolve() for name in re.findall(r'"(.*?)"', bases[1] if bases else "")
        ]
    assert reached == set(FILES)
