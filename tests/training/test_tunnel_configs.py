from pathlib import Path

import numpy as np
import pytest

from detection.engine.loading import load_config
from detection.engine.run import evaluate, train
from detection.errors import DetectionError
from gpr.lining.bscan import Scale
from gpr.lining.model import load_model
from gpr.simulate.campaign import Campaign
from gpr.training import RealTiles, SimulatedTiles, StockedTiles

CONFIGS = Path(__file__).parents[2] / "configs/tunnel"


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines")
    list(Campaign(1, (200,), 12.0, sound_share=0).run(folder, 2, jobs=2))
    return str(folder)


def trained(name, lines, work_dir):
    """The config on simulated lines alone, after its loss has fallen."""
    options = {f"{part}_dataloader.dataset.folder": lines for part in ("val", "test")}
    options |= {"train_cfg.max_iters": 20, "train_dataloader.batch_size": 4, "work_dir": str(work_dir)}
    config = load_config(CONFIGS / name, options)
    config.train_dataloader.dataset.shares = [1] + [0] * (len(config.train_dataloader.dataset.shares) - 1)
    stock = config.train_dataloader.dataset.datasets[0]
    stock.folder = str(work_dir / "views")
    stock.source.folder = lines
    stock.source.line_pipeline = [step for step in stock.source.line_pipeline if step.type != "AddClutter"]
    losses = train(config).message_hub.get_scalar("train/loss").data[0]
    assert losses[-5:].mean() < losses[:5].mean()
    return config, work_dir / "iter_20.pth"


def test_the_student_trains_and_mmdetection_runs_its_checkpoint(lines, tmp_path):
    from mmdet.apis import inference_detector, init_detector

    config, checkpoint = trained("student.py", lines, tmp_path)
    assert 0 <= evaluate(config, checkpoint)["box/mAP50"] <= 1
    model = init_detector(str(CONFIGS / "student.py"), str(checkpoint), device="cpu")
    found = inference_detector(model, np.full((96, 256, 3), 128, np.uint8)).pred_instances
    assert model.dataset_meta["classes"] == ("BM", "TK", "KD", "CS", "YBM")
    assert len(found) and found.bboxes[:, 2].max() <= 256


def test_the_structure_network_trains(lines, tmp_path):
    assert 0 < evaluate(*trained("structure.py", lines, tmp_path))["structure/entropy"] < 20


def test_a_stocked_view_is_the_drawn_one_and_other_settings_get_their_own(lines, tmp_path):
    source = {"type": SimulatedTiles.__name__, "folder": lines, "width": 256}
    source["preprocessing"] = {"recipe": "lining-1"}
    stock = StockedTiles(source, 2, str(tmp_path))
    drawn, kept = stock.source.view(1, np.random.default_rng((1, 1))), stock.view(1, 0)
    assert (kept.pixels == drawn.pixels).all() and (kept.structure == drawn.structure).all()
    boxes = [view.tile(40, 256, True)["gt_bboxes"].tensor for view in (drawn, kept)]
    assert len(boxes[0]) and boxes[0].allclose(boxes[1], atol=1e-3)
    assert not np.array_equal(stock.view(1, 1).pixels, kept.pixels)

    stock.source = None  # nothing is drawn twice
    assert (stock.view(1, 0).pixels == kept.pixels).all()
    warped = StockedTiles(source | {"line_pipeline": [{"type": "RandomWarp"}]}, 2, str(tmp_path))
    assert not np.array_equal(warped.view(1, 0).pixels, kept.pixels)


def test_missing_data_is_one_clear_error(tmp_path):
    with pytest.raises(DetectionError, match="gpr simulate"):
        SimulatedTiles(str(tmp_path), {"recipe": "lining-1"}, 256)
    with pytest.raises(DetectionError, match="field-voids is missing"):
        RealTiles(str(tmp_path), {"cavity": 1}, {"recipe": "lining-1"}, 256)


def test_the_packaged_model_was_trained_on_the_config_s_b_scans():
    card, packaged = load_config(CONFIGS / "student.py").model_card, load_model()
    assert packaged.scale == Scale.from_card(card["preprocessing"])
    assert packaged.predictor.card.score_threshold == card["score_threshold"]
