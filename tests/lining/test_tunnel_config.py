from pathlib import Path

import numpy as np
import pytest

from gpr.simulate.campaign import Campaign

pytest.importorskip("torch")
CONFIG = Path(__file__).parents[2] / "configs/tunnel/yolov5n.py"


def test_the_config_trains_on_simulated_lines_and_mmdetection_runs_its_checkpoint(tmp_path):
    from detection.training.loading import load_config
    from detection.training.run import evaluate, train

    list(Campaign(1, (200,), 12.0, sound_share=0).run(tmp_path / "lines", 2, jobs=2))
    options = {
        f"{part}_dataloader.dataset.folder": str(tmp_path / "lines") for part in ("train", "val", "test")
    }
    options |= {
        "train_cfg.max_iters": 20,
        "train_dataloader.batch_size": 4,
        "work_dir": str(tmp_path / "run"),
    }
    config = load_config(CONFIG, options)
    losses = train(config).message_hub.get_scalar("train/loss").data[0]
    assert losses[-5:].mean() < losses[:5].mean()
    assert 0 <= evaluate(config, tmp_path / "run/iter_20.pth")["box/mAP50"] <= 1

    from mmdet.apis import inference_detector, init_detector

    model = init_detector(str(CONFIG), str(tmp_path / "run/iter_20.pth"), device="cpu")
    found = inference_detector(model, np.full((96, 256, 3), 128, np.uint8)).pred_instances
    assert model.dataset_meta["classes"] == ("BM", "TK", "KD", "CS", "YBM")
    assert len(found) and found.bboxes[:, 2].max() <= 256


def test_missing_lines_are_one_clear_error(tmp_path):
    from detection.errors import DetectionError
    from gpr.training import SimulatedTiles

    with pytest.raises(DetectionError, match="gpr simulate"):
        SimulatedTiles(str(tmp_path), {"recipe": "lining-1"}, 256)
