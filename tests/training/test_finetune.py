import re

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from detection.deploy.weights import write_safetensors
from detection.engine.loading import build_detector, load_config
from gpr.cli import main
from gpr.errors import InputError
from gpr.lining.bscan import Scale
from gpr.lining.model import load_model
from gpr.lining.stored_bscan import open_bscan, save_bscan
from gpr.models import MODELS_DIR
from gpr.training import SiteTiles
from gpr.training.finetune import CONFIGS

VOC = """<annotation><object><name>{}</name>
<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object></annotation>"""


def labelled(folder, name, stored):
    """Eight pictures with a ripple each, as LabelImg leaves them: B-scan images, or the models' own."""
    rng, (height, width) = np.random.default_rng(0), (96, 300) if stored else (192, 400)
    for index in range(8):
        grey, x = rng.normal(128, 5, (height, width)), int(rng.integers(20, 200))
        box = (x, height // 3, x + 60, height // 3 + height // 4)
        grey[box[1] : box[3], box[0] : box[2]] += 90 * np.sin(np.arange(height // 4) * 96 / height)[:, None]
        path = folder / ("train" if index < 6 else "val") / f"{index}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        if stored:
            save_bscan(np.dstack([grey, grey, 0 * grey + 112]).astype(np.uint8), path, "lining-2")
        else:
            Image.fromarray(grey.astype(np.uint8)).save(path)
        path.with_suffix(".xml").write_text(VOC.format(name, *box))
    return folder


def finetune(*arguments):
    return CliRunner().invoke(main, ["finetune", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("stored", [True, False])
def test_boxes_stay_on_their_objects_in_training_tiles(tmp_path, stored):
    tiles = SiteTiles(str(labelled(tmp_path, "kd", stored)), ("TK", "KD"), {"recipe": "lining-2"}, 256)
    for item in (tiles[index] for index in range(20)):
        truth, energy = item["data_samples"].gt_instances, (item["inputs"][0] - 128.0) ** 2
        assert (item["inputs"][2, :, :200] == (112 if stored else 0)).any()
        for (x0, y0, x1, y1), label in zip(truth.bboxes.tensor.round().int(), truth.labels, strict=True):
            assert label == 1
            assert energy[y0:y1, x0:x1].mean() > 5 * energy.mean()


def test_a_model_learns_the_site_and_is_compared_on_the_held_back_pictures(tmp_path):
    result = finetune(labelled(tmp_path / "data", "cs", True), "-o", tmp_path / "site.onnx", "--steps", 30)
    assert result.exit_code == 0, result.output
    assert re.search(r"Right class +[01] +2\n", result.output), result.output
    assert load_model(tmp_path / "site.onnx").predictor.card.classes == ("BM", "TK", "KD", "CS", "YBM")


def test_a_teacher_can_take_part_and_the_classes_may_be_new(tmp_path):
    teacher = tmp_path / "teacher.safetensors"
    write_safetensors(build_detector(load_config(CONFIGS / "teacher.py")).state_dict(), teacher)
    data = labelled(tmp_path / "data", "duct", False)
    result = finetune(data, "-o", tmp_path / "site.onnx", "--steps", 1, "--teacher", teacher)
    assert result.exit_code == 0, result.output
    told = result.stdout.partition("\n\n")[0].splitlines()
    assert told[::2] == ["Training the teacher for 1 steps", "Training the student for 1 steps"]
    assert load_model(tmp_path / "site.onnx").predictor.card.classes == ("duct",)


def test_mistakes_are_named_and_no_model_is_replaced(tmp_path):
    data, out = labelled(tmp_path / "data", "KD", True), tmp_path / "site.onnx"
    assert "does not fit" in finetune(data, "-o", out, "--teacher", MODELS_DIR / "tunnel.safetensors").output
    (data / "val").rename(data / "train/more")
    assert "val split" in finetune(data, "-o", out).output
    out.write_text("earlier")
    assert finetune(data, "-o", out).exit_code == 2
    assert out.read_text() == "earlier"


def test_a_picture_drawn_for_another_scale_is_refused(tmp_path):
    save_bscan(np.zeros((64, 300, 3), np.uint8), tmp_path / "a.png", "lining-2")
    with pytest.raises(InputError, match="another model"):
        open_bscan(tmp_path / "a.png", Scale())
