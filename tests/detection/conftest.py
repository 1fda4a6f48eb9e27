import sys
from pathlib import Path

import pytest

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
