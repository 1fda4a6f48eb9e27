import numpy as np
import torch
from PIL import Image

from detection.engine.loading import load_detector
from detection.evaluation.heatmap import draw_heat_maps, heat_map


def test_the_heat_lies_on_the_object(trained):
    detector, _ = load_detector(*trained)
    inputs = torch.zeros(1, 3, 64, 192)
    assert not heat_map(detector, inputs, ["backbone"], 0.2).any()
    inputs[..., 36:52, 130:160] = 1.6
    heat = heat_map(detector, inputs, ["backbone"], 0.2)
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    assert 28 <= row < 60 and 122 <= column < 168
    assert heat[:, :64].max() < 0.1


def test_sheets_of_test_data_and_of_files(trained, tmp_path):
    draw_heat_maps(*trained, tmp_path / "test.png", count=4)
    Image.new("L", (200, 100), 128).save(tmp_path / "blank.png")
    draw_heat_maps(*trained, tmp_path / "file.png", [tmp_path / "blank.png"])
    test, blank = (
        np.ptp(np.asarray(Image.open(tmp_path / f"{name}.png")), axis=2) for name in ("test", "file")
    )
    assert test.max() > 100 and blank.max() < 10  # only findings and heat have colour
