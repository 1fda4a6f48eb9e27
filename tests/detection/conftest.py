import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from detection.labels import LabelledPicture, LabelSet, Mark, write_dataset

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))  # for the example config's `shapes`


@pytest.fixture(scope="session")
def example():
    """Makes the example config, with a work folder and dotted overrides."""
    from detection.engine.loading import load_config

    def make(work_dir="unused", **options):
        options = {key.replace("__", "."): value for key, value in options.items()}
        return load_config(
            HERE / "shapes_yolov5.py", {"work_dir": str(work_dir), "log_level": "ERROR", **options}
        )

    return make


@pytest.fixture(scope="session")
def trained(example, tmp_path_factory):
    """The example config and the checkpoint that it trains."""
    from detection.engine.run import train

    config = example(tmp_path_factory.mktemp("trained"))
    train(config)
    return config, Path(config.work_dir, "iter_120.pth")


@pytest.fixture
def build(example):
    """Builds the example's model."""
    from mmengine.registry import MODELS, init_default_scope

    init_default_scope("mmdet")
    return lambda **options: MODELS.build({**example(**options).model, "_scope_": "mmdet"})


@pytest.fixture(scope="session")
def bars(tmp_path_factory):
    """Dim 200 x 100 images: nine with a bright common bar, one with a rare one, six with none; one val."""
    from mmengine.registry import init_default_scope

    import detection.training  # noqa: F401

    init_default_scope("mmdet")
    root, images, box = tmp_path_factory.mktemp("bars"), [], (70, 20, 130, 44)
    for n, kind in enumerate(["common"] * 9 + ["rare"] + [None] * 6 + ["common"]):
        pixels = np.full((100, 200), 60, np.uint8)
        pixels[20:44, 70:130] = 250 if kind else 60
        Image.fromarray(pixels).save(path := root / f"{n}.png")
        marks = (Mark(kind, box, [[70, 20, 130, 20, 130, 44, 70, 44]] if n % 2 else None),) if kind else ()
        images.append(LabelledPicture(path, path.name, 200, 100, marks, split="train" if n < 16 else "val"))
    write_dataset(LabelSet(("common", "rare"), tuple(images)), root / "set")
    return str(root / "set")
