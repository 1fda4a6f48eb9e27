import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from detection.compat import read_checkpoint
from detection.engine import BoxMAP, MuonAdamW
from detection.engine.autoanchor import fit_anchors
from detection.engine.muon import orthogonalise
from detection.engine.run import evaluate, train
from detection.errors import DetectionError

ROOT = Path(__file__).parents[3]
EXAMPLE = str(ROOT / "tests/detection/shapes_yolov5.py")
SHORT = {
    "val_cfg": None,
    "val_dataloader": None,
    "val_evaluator": None,
    "train_dataloader__dataset__length": 60,
}


def test_the_example_learns_to_find_bars(trained):
    metrics = evaluate(*trained)
    assert metrics["box/mAP50"] > 0.6
    assert metrics["box/mAP50"] == pytest.approx((metrics["box/AP50_bright"] + metrics["box/AP50_dark"]) / 2)


def test_fitted_anchors_reach_the_checkpoint_through_the_average(trained):
    checkpoint = read_checkpoint(trained[1])
    anchors = checkpoint["state_dict"]["bbox_head.anchors"]
    assert torch.equal(anchors, checkpoint["ema_state_dict"]["module.bbox_head.anchors"])
    assert anchors.min() >= 8 and anchors[..., 0].max() < 48 and anchors[..., 1].max() < 21  # as the bars


def test_loaded_anchors_are_not_refitted(trained, example, tmp_path):
    larger = {"train_dataloader__dataset__size": (128, 128), "train_dataloader__batch_size": 2}
    runner = train(example(tmp_path, load_from=str(trained[1]), train_cfg__max_iters=1, **larger, **SHORT))
    saved = read_checkpoint(trained[1])["state_dict"]["bbox_head.anchors"]
    assert torch.equal(runner.model.bbox_head.anchors, saved)


def test_a_resumed_run_ends_as_an_unbroken_one_and_replays_nothing(example, tmp_path):
    config = example(tmp_path, train_cfg__max_iters=4, default_hooks__checkpoint__interval=2, **SHORT)
    train(config)
    unbroken = read_checkpoint(tmp_path / "iter_4.pth")["state_dict"]
    with pytest.raises(DetectionError, match="--resume"):
        train(config)
    (tmp_path / "last_checkpoint").write_text("/before/a/move/iter_2.pth")
    assert len(train(config, resume=True).train_dataloader.dataset.served) == 2 * 8
    torch.testing.assert_close(read_checkpoint(tmp_path / "iter_4.pth")["state_dict"], unbroken)


@pytest.mark.parametrize(("optimizer", "mixed"), [("AdamW", False), ("SGD", True)])
def test_other_optimisers_and_mixed_precision(example, build, optimizer, mixed):
    from mmengine.dataset import pseudo_collate
    from mmengine.optim import build_optim_wrapper
    from shapes import Shapes

    torch.manual_seed(0)
    model, seen = build(), []
    config = example(
        optim_wrapper__optimizer__type=optimizer, optim_wrapper__type="Amp" * mixed + "OptimWrapper"
    )
    if optimizer == "SGD":  # the defaults are Muon's, at which plain SGD hardly moves
        config.optim_wrapper.optimizer.update(momentum=0.9, weight_decay=5e-4)
    wrapper = build_optim_wrapper(model, config.optim_wrapper)
    model.neck.register_forward_hook(lambda layer, inputs, maps: seen.append(maps[0].dtype))
    batch = pseudo_collate([Shapes(2, 0)[i] for i in range(2)])
    losses = [model.train_step(batch, wrapper)["loss"].item() for _ in range(16)]
    assert min(losses[-4:]) < 0.95 * losses[0]
    assert seen[0] == (torch.bfloat16 if mixed else torch.float32)


def test_mmdet_apis_take_the_checkpoint(trained, tmp_path):
    from mmdet.apis import inference_detector, init_detector

    model = init_detector(trained[0].filename, str(trained[1]), device="cpu")
    picture = np.full((60, 90, 3), 128, np.uint8)
    picture[8:22, 30:60] = (15, 25, 35)
    Image.fromarray(picture).save(tmp_path / "bar.png")
    # The file goes first: given an array, inference_detector changes the config's loader for good.
    from_file = inference_detector(model, str(tmp_path / "bar.png")).pred_instances
    from_array = inference_detector(model, picture[..., ::-1]).pred_instances
    assert model.dataset_meta["classes"][from_array.labels[0]] == "dark"
    assert from_array.bboxes[0].tolist() == pytest.approx([30, 8, 60, 22], abs=7)
    assert torch.equal(from_array.scores, from_file.scores)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.py"], "no such config"),
        ([EXAMPLE, "--cfg-options", "model.neck.type=MDFNP"], "MDFNP is not in"),
        ([EXAMPLE, "--cfg-options", "model.neck.repaets=2"], "repaets"),
        ([EXAMPLE, "--cfg-options", "train_dataloader.batchsize=2"], "batchsize"),
        ([EXAMPLE, "--cfg-options", "load_from=foreign.pth"], "no tensor of this model"),
        ([EXAMPLE, "--cfg-options", "optim_wrapper.optimizer.lr=1e30"], "not finite"),
    ],
)
def test_a_script_ends_a_mistake_with_one_line(monkeypatch, tmp_path, arguments, cause):
    monkeypatch.chdir(tmp_path)
    torch.save({"model.0.conv.weight": torch.zeros(1)}, "foreign.pth")
    monkeypatch.setattr("detection.engine.cpu.tune_process", lambda: None)  # it would outlast this test
    monkeypatch.setattr(sys, "argv", ["train.py", *arguments])
    with pytest.raises(SystemExit, match=f"^Error: .*{cause}.*$"):
        runpy.run_path(ROOT / "tools/train.py", run_name="__main__")


def test_map_worked_by_hand():
    def instances(boxes, labels, **more):
        return {"bboxes": torch.tensor(boxes), "labels": torch.tensor(labels), **more}

    metric = BoxMAP()
    metric.dataset_meta = {"classes": ("a", "b", "absent")}
    truth = instances([[0, 0, 100, 10], [0, 50, 10, 60]], [0, 1])
    # Class a is found with IoU 0.72, which passes 5 of the 10 thresholds. Class b comes after a false box.
    found = instances(
        [[0, 0, 72, 10], [30, 30, 40, 40], [0, 50, 10, 60]], [0, 1, 1], scores=torch.tensor([0.9, 0.8, 0.7])
    )
    metric.process(None, [{"gt_instances": truth, "pred_instances": found}])
    expected = {
        "mAP50": 0.75,
        "mAP50_95": 0.5,
        "F1": 0.8,
        "F1_threshold": 0.35,
        "AP50_a": 1,
        "AP50_b": 0.5,
        "AP50_95_a": 0.5,
        "AP50_95_b": 0.5,
    }
    assert metric.compute_metrics(metric.results) == pytest.approx(expected)


def test_anchors_find_the_sizes_in_the_data():
    sizes = torch.tensor([[200.0, 30.0], [5.0, 9.0], [40.0, 12.0]])
    torch.testing.assert_close(fit_anchors(sizes.repeat(5, 1), 3), sizes[[1, 2, 0]], rtol=0.02, atol=0)
    assert fit_anchors(sizes[:1], 9).shape == (9, 2)


def test_the_rate_rises_for_a_tenth_of_a_short_run_and_then_falls(trained):
    log = read_checkpoint(trained[1])["message_hub"]["log_scalars"]
    rates = log["train/lr"].data[0] / 0.008
    assert rates.argmax() == 11 and rates[[0, 11, 119]] == pytest.approx([0.01, 1 - 0.98 * 11 / 119, 0.02])


def test_a_resumed_run_follows_a_new_length(example, tmp_path):
    train(example(tmp_path, train_cfg__max_iters=3, **SHORT))
    runner = train(example(tmp_path, train_cfg__max_iters=5, **SHORT), resume=True)
    rates = runner.message_hub.get_scalar("train/lr").data[0] / 0.008
    assert rates == pytest.approx([1, 0.51, 0.02, 1 - 0.98 * 3 / 4, 0.02])


@pytest.mark.parametrize("shape", [(16, 144), (48, 16)])
def test_orthogonalising_keeps_directions_and_evens_their_strengths(shape):
    u, _, vh = torch.linalg.svd(torch.randn(2, *shape), full_matrices=False)
    strengths = torch.cat([torch.logspace(0, -2, 12), torch.zeros(4)])
    result = u.mT @ orthogonalise(u * strengths @ vh) @ vh.mT
    torch.testing.assert_close(result, torch.diag(strengths.sign()).expand(2, -1, -1), atol=0.35, rtol=0)


def test_muon_moves_a_kernel_against_its_gradient_and_the_rest_as_adamw():
    torch.manual_seed(0)
    kernel = torch.zeros(8, 4, 3, 3).to(memory_format=torch.channels_last)
    bias, reference = torch.ones(5), torch.ones(5)
    kernel.grad, bias.grad = torch.randn(8, 4, 3, 3), torch.randn(5)
    reference.grad = bias.grad
    MuonAdamW([{"params": [kernel], "hidden": True}, {"params": [bias]}], lr=0.1, weight_decay=0.1).step()
    torch.optim.AdamW([reference], lr=0.1, weight_decay=0.1).step()
    torch.testing.assert_close(bias, reference)
    assert torch.cosine_similarity(kernel.flatten(), kernel.grad.flatten(), 0) < -0.9
    assert kernel.square().mean().sqrt() == pytest.approx(0.2 * 0.1, rel=0.3)
