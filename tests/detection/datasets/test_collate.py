import numpy as np
import pytest
import torch

from detection.datasets import joined_collate
from detection.engine.loading import build_detector

# isort: split
from mmdet.datasets.transforms import PackDetInputs
from mmdet.structures.bbox import HorizontalBoxes


def items(widths=(64, 64, 64)):
    rng, boxes = np.random.default_rng(0), ([[4, 6, 30, 20], [30, 30, 60, 50]], [], [[10, 10, 22, 40]])
    return [
        PackDetInputs(["gt_rows"])(
            dict(
                img=rng.integers(0, 256, (64, width, 3), np.uint8),
                gt_bboxes=HorizontalBoxes(own, dtype=torch.float32),
                gt_bboxes_labels=np.arange(len(own)),
                gt_rows=np.full((1, 2), len(own)),
            )
        )
        for width, own in zip(widths, boxes, strict=True)
    ]


def test_a_joined_batch_has_the_loss_of_a_plain_one(example):
    detector = build_detector(example())
    plain = {key: [item[key] for item in items()] for key in ("inputs", "data_samples")}
    joined = joined_collate(items())
    assert joined["data_samples"][0].gt_instances.image_index.tolist() == [0, 0, 2]
    assert joined["data_samples"][0].gt_rows.tolist() == [[2, 2], [0, 0], [1, 1]]
    losses = [detector(**detector.data_preprocessor(batch, True), mode="loss") for batch in (plain, joined)]
    torch.testing.assert_close(*losses)


@pytest.mark.parametrize("odd", ["size", "unlabelled"])
def test_pictures_that_cannot_be_joined_keep_their_samples(odd):
    batch = items((64, 96, 64) if odd == "size" else (64, 64, 64))
    if odd == "unlabelled":
        del batch[1]["data_samples"].gt_instances
    assert joined_collate(batch)["data_samples"] == [item["data_samples"] for item in batch]
