import numpy as np
from PIL import Image

import gpr.training  # noqa: F401
from detection.datasets import Pictures


def test_a_label_stays_on_its_echo_whatever_the_scale_and_the_sign(tmp_path):
    grey = np.random.default_rng(0).integers(120, 136, (200, 300), np.uint8)
    grey[60:100, 150:250] = 220
    for folder in ("images/train", "labels/train"):
        (tmp_path / folder).mkdir(parents=True)
    Image.fromarray(grey).save(tmp_path / "images/train/a.png")
    (tmp_path / "labels/train/a.txt").write_text(f"0 {2 / 3} 0.4 {1 / 3} 0.2")
    (tmp_path / "classes.txt").write_text("pipe")
    preprocessing = {"recipe": "lining-1", "rows": 128, "image_stretch": 0.5}
    for invert, sign in ((0, 1), (1, -1)):
        steps = [{"type": "LoadImageFromFile"}, {"type": "mmdet.LoadAnnotations"}]
        steps.append({"type": "mmdet.DrawBScan", "preprocessing": preprocessing, "width": 128})
        steps += [{"type": "mmdet.InvertEchoes", "prob": invert}, {"type": "mmdet.PackDetInputs"}]
        item = Pictures(str(tmp_path), "train", steps)[0]
        rows, columns = np.nonzero(sign * (item["inputs"][0].numpy() - 128.0) > 60)
        echo = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
        np.testing.assert_allclose(item["data_samples"].gt_instances.bboxes.tensor[0], echo, atol=1)
        np.testing.assert_allclose(echo, (48, 38.4, 80, 64), atol=1)
