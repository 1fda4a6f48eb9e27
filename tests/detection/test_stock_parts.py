"""MMDetection's own parts mix with ours."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from detection.deploy.export import export_onnx
from detection.deploy.weights import write_safetensors
from detection.engine.loading import build_detector, load_config, load_detector
from detection.engine.run import evaluate, train
from detection.errors import DetectionError
from detection.runtime import Predictor
from detection.runtime.pictures import read_picture
from detection.runtime.whole import detect

ROOT = Path(__file__).parents[2]
LOAD = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]
FRAME, PACK = dict(type="FrameImage", tile_size=(64, 96)), dict(type="PackDetInputs")
STEP = dict(train_cfg__max_iters=1, train_dataloader__batch_size=2, custom_hooks=[])
STEP |= dict.fromkeys(["val_cfg", "val_dataloader", "val_evaluator"])


def loss_of(config):
    return train(config).message_hub.get_scalar("train/loss").current()


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize("wrapper", ["Repeat", "Concat", "ClassBalanced", "MultiImageMix"])
def test_stock_wrappers_take_our_data_sets(bars, example, tmp_path, wrapper, mixed):
    from mmdet.registry import DATASETS

    steps = [*LOAD, FRAME] + [PACK] * (wrapper != "MultiImageMix")
    ours = dict(type="Pictures", folder=bars, split="train", pipeline=steps)
    ours = dict(type="Mixture", datasets=[ours]) if mixed else ours
    settings, length = {
        "Repeat": (dict(dataset=ours, times=3), 48),
        "Concat": (dict(datasets=[ours, ours]), 32),
        "ClassBalanced": (dict(dataset=ours, oversample_thr=0.5), 18),  # the rare one sqrt(8) times
        "MultiImageMix": (dict(dataset=ours, pipeline=[dict(type="Mosaic", img_scale=(64, 64)), PACK]), 16),
    }[wrapper]
    config = example(tmp_path, **STEP)
    config.train_dataloader.dataset = dict(settings, type=f"{wrapper}Dataset")
    assert len(DATASETS.build(config.train_dataloader.dataset)) == length
    assert 0 < loss_of(config) < np.inf


@pytest.mark.parametrize("with_file", [False, True])
def test_coco_metric_agrees_with_ours_on_tiled_images(trained, example, tmp_path, with_file):
    from shapes import Shapes

    images, boxes = [], []
    for n in range(6):
        item = Shapes(6, 3, (64, 160))[n]
        Image.fromarray(item["inputs"].permute(1, 2, 0).numpy()).save(tmp_path / f"{n}.png")
        images.append(dict(id=70 - n, file_name=f"{n}.png", width=160, height=64))
        truth = item["data_samples"].gt_instances
        for (x0, y0, x1, y1), label in zip(truth.bboxes.tolist(), truth.labels.tolist(), strict=True):
            box = dict(bbox=[x0, y0, x1 - x0, y1 - y0], area=1, iscrowd=0, category_id=label + 1)
            boxes.append(dict(box, id=len(boxes) + 1, image_id=70 - n))
    categories = [dict(id=1, name="bright"), dict(id=2, name="dark")]
    (file := tmp_path / "val.json").write_text(
        json.dumps(dict(images=images, annotations=boxes, categories=categories))
    )
    config = example(tmp_path / "work")
    pipeline = [LOAD[0], dict(FRAME, mode="tiles"), PACK]
    config.test_dataloader.dataset = dict(
        type="Pictures", folder=str(tmp_path), split="val", pipeline=pipeline
    )
    config.test_evaluator = [
        dict(type="BoxMAP"),
        dict(type="CocoMetric", ann_file=str(file) if with_file else None),
    ]
    scores = evaluate(config, trained[1])
    assert scores["coco/bbox_mAP_50"] == pytest.approx(scores["box/mAP50"], abs=1e-3)
    assert scores["box/mAP50"] > 0.2


@pytest.mark.parametrize("name", ["magnet", "tunnel"])
def test_the_inferencers_run_the_packaged_students(name, tmp_path):
    from mmdet.apis import DetInferencer, inference_detector, init_detector

    config, weights = str(ROOT / f"configs/{name}/student.py"), str(ROOT / f"gpr/models/{name}.safetensors")
    rows, columns = np.mgrid[:200, :300]
    grey = np.random.default_rng(0).normal(120, 3, rows.shape)
    near = np.hypot(rows - 90, columns - 150)
    echo = rows - np.hypot(70, columns - 150)
    grey += (
        -80 * (near < 5)
        if name == "magnet"
        else 100 * np.sin(echo / 3) * np.exp(-((echo / 14) ** 2) - (near / 60) ** 2)
    )
    Image.fromarray(grey.astype(np.uint8)).save(path := tmp_path / "a.png")
    inferencer = DetInferencer(config, weights, "cpu", show_progress=False)
    (found,) = inferencer(str(path), out_dir=str(tmp_path / "out"))["predictions"]
    x0, y0, x1, y1 = found["bboxes"][0]
    assert x0 < 150 < x1 and y0 < 90 and y1 > 70
    assert (tmp_path / "out/vis/a.png").exists()
    same = inference_detector(init_detector(config, weights, device="cpu"), str(path)).pred_instances
    assert same.bboxes[0].tolist() == pytest.approx([x0, y0, x1, y1])
    if name == "magnet":
        assert detect(Predictor(ROOT / "gpr/models/magnet.onnx"), read_picture(path)).boxes[
            0
        ] == pytest.approx([x0, y0, x1, y1], abs=2)


@pytest.mark.parametrize("to_rgb", [True, False])
@pytest.mark.parametrize("resize", [FRAME, dict(type="Resize", scale=(96, 64))])
def test_an_export_sees_a_file_s_colours_as_training_did(trained, example, tmp_path, to_rgb, resize):
    from mmengine.dataset import Compose, pseudo_collate

    config = example(model__data_preprocessor__bgr_to_rgb=to_rgb)
    config.test_dataloader.dataset.pipeline = [LOAD[0], resize, PACK]
    detector = load_detector(*trained)[0]
    kernels = detector.backbone.stem.conv.weight.data
    kernels[:, 0], kernels[:, 1:] = kernels.sum(1), 0  # it sees its first channel alone
    write_safetensors(detector.state_dict(), weights := tmp_path / "w.safetensors")
    export_onnx(config, weights, tmp_path / "m.onnx")
    pixels = np.full((64, 96, 3), 128, np.uint8)
    pixels[10:24, 20:50] = (230, 128, 25)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    item = Compose(config.test_dataloader.dataset.pipeline)({"img_path": str(tmp_path / "a.png")})
    expected = load_detector(config, weights)[0].test_step(pseudo_collate([item]))[0].pred_instances
    (found,) = Predictor(tmp_path / "m.onnx", 1).predict(read_picture(tmp_path / "a.png")[None], 0.001)
    assert found.labels[0] == expected.labels[0] == (0 if to_rgb else 1)  # bright in red, and dark in blue
    assert found.scores[0] == pytest.approx(float(expected.scores[0]), rel=0.02)


def test_an_export_is_refused_if_the_pipeline_does_what_the_model_file_will_not(trained, example, tmp_path):
    config = example()
    config.test_dataloader.dataset.pipeline.insert(1, dict(type="Invert", prob=1))
    with pytest.raises(DetectionError, match="test pipeline"):
        export_onnx(config, trained[1], tmp_path / "m.onnx")


@pytest.mark.parametrize(
    "option", [{"score_thr": 0.2}, {"max_per_img": 3}, {"nms_pre": 5}, {"nms__iou_threshold": 0.05}]
)
def test_stock_test_cfg_keys_thin_the_boxes(trained, example, option):
    from mmengine.dataset import pseudo_collate
    from shapes import Shapes

    def count(**options):
        config = example(**{f"model__test_cfg__{key}": value for key, value in options.items()})
        found = load_detector(config, trained[1])[0].test_step(pseudo_collate([Shapes(1, 1)[0]]))
        return len(found[0].pred_instances)

    assert 0 < count(**option) < count()


@pytest.mark.parametrize(
    "options",
    [
        dict(model__neck=dict(_delete_=True, type="FPN", out_channels=16, num_outs=3)),
        dict(model__train_cfg=dict(max_anchor_ratio=3.0)),
        dict(optim_wrapper=dict(_delete_=True, type="AmpOptimWrapper", optimizer=dict(type="SGD", lr=0.01))),
        dict(model__neck__downsample="SPDConv"),
    ],
)
def test_stock_settings_train(example, tmp_path, options):
    assert 0 < loss_of(example(tmp_path, **STEP, **options)) < np.inf


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("tunnel/teacher.py", {"pictures.folder": "data"}, "pictures.folder has no effect"),
        ("magnet/student.py", {"data.folder": "data"}, "data has no effect"),
        ("magnet/student.py", {"train_dataloder.batch_size": 2}, "Did you mean train_dataloader"),
        ("magnet/student.py", {"distiller.teacher_config": "a.py"}, "distiller has no effect"),
        ("magnet/student.py", {"model_card.treshold": 0.5}, "Did you mean score_threshold"),
        ("magnet/student.py", {"train_cfg.max_epochs": 5}, "never ends"),
        ("magnet/stages.py", {"train_cfg.max_iters": 2}, "write options.train_cfg"),
        ("magnet/student.py", {"model.test_cfg.score_threshold": 0.5}, "Did you mean score_thr"),
        ("magnet/student.py", {"model.test_cfg.nms.type": "nms"}, "sigma has no effect"),
        ("magnet/student.py", {"model.train_cfg.assigner": {}}, "train_cfg.assigner has no effect"),
    ],
)
def test_a_key_with_no_effect_is_named(file, options, message):
    with pytest.raises(DetectionError, match=message):
        build_detector(load_config(ROOT / "configs" / file, options))


def test_a_pipeline_that_no_data_set_is_given_is_named(tmp_path):
    base = (ROOT / "configs/magnet/student.py").as_posix()
    (tmp_path / "mine.py").write_text(f'_base_ = "{base}"\ntrain_pipeline = []')
    with pytest.raises(DetectionError, match="train_pipeline has no effect"):
        load_config(tmp_path / "mine.py")


def test_roi_align_averages_bilinear_samples_and_has_their_gradient():
    from mmcv.ops import RoIAlign

    maps = torch.rand(2, 3, 12, 16, requires_grad=True)
    pooled = RoIAlign((2, 3), 0.5, 0)(maps, torch.tensor([[1.0, 3, 5, 21, 15]]))
    # The box is 9 x 5 cells, so each bin has 3 x 3 samples.
    x, y = 1.5 + (torch.arange(9) + 0.5), 2.5 + (torch.arange(6) + 0.5) * 5 / 6
    grid = torch.stack(torch.meshgrid(x / 8 - 1, y / 6 - 1, indexing="xy"), -1)[None]
    samples = torch.nn.functional.grid_sample(maps[1:], grid, align_corners=False)
    expected = torch.nn.functional.avg_pool2d(samples, 3)
    torch.testing.assert_close(pooled, expected)
    torch.testing.assert_close(*(torch.autograd.grad(x.square().sum(), maps) for x in (pooled, expected)))


def test_faster_r_cnn_trains_scores_and_teaches(example, tmp_path):
    small = {
        "model.backbone.base_channels": 4,
        "model.backbone.weights": None,
        "model.neck.in_channels": [8, 16, 32],
    }
    config = example(tmp_path / "teacher", **STEP, test_dataloader__dataset__length=2)
    config.model = load_config(
        ROOT / "configs/_base_/faster_rcnn.py", small | {"model.roi_head.bbox_head.num_classes": 2}
    ).model
    runner = train(config)
    assert runner.message_hub.get_scalar("train/loss_cls").current() > 0
    write_safetensors(runner.model.state_dict(), weights := tmp_path / "teacher.safetensors")
    assert 0 <= evaluate(config, weights)["box/mAP50"] <= 1

    config.dump(tmp_path / "teacher.py")
    student = example(tmp_path / "student", **STEP, runner_type="distill.DistillRunner")
    student.distiller = dict(teacher_config=str(tmp_path / "teacher.py"), teacher_checkpoint=str(weights))
    student.distiller.feature = dict(weight=1)
    assert train(student).message_hub.get_scalar("train/loss_feature").current() > 0
    student.work_dir, student.distiller.teacher_layers = str(tmp_path / "again"), ["backbone.layer2"]
    with pytest.raises(DetectionError, match=r"backbone.layer3 \(16/16\).* neck \(64/8, 64/16, 64/32\)"):
        train(student)


def test_no_loader_of_mmengine_s_own_is_left():
    from mmengine.runner import CheckpointLoader

    assert {loader.__module__ for loader in CheckpointLoader._schemes.values()} == {"detection.compat"}
