"""Ultralytics at work. Its networks have random weights, which take as long as trained ones."""

import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.speed.laps import BATCH, Laps
from benchmarks.speed.stopwatch import Work, report

_TILE, _OVERLAP, _TILES_PER_BATCH = 640, 128, 4


def _model(name: str) -> Any:
    import torch
    from ultralytics import YOLO

    model = YOLO(f"{name}.yaml")
    for event in ("on_predict_start", "on_train_start"):  # by itself it leaves a core idle
        model.add_callback(event, lambda _: torch.set_num_threads(int(os.environ["OMP_NUM_THREADS"])))
    return model


def _with_our_classes(name: str) -> Any:
    from ultralytics.nn.tasks import DetectionModel

    model, network = _model(name), DetectionModel(f"{name}.yaml", nc=5, verbose=False)
    network.args, network.task = model.model.args, model.task
    model.model, model.ckpt = network, {}
    return model


def _predictor() -> Any:
    model = _with_our_classes("yolo26n")
    model.predict(np.zeros((32, 32, 3), np.uint8), imgsz=32, device="cpu", verbose=False)  # sets it up
    return model


def detect_line(path: str) -> Work:
    """What a user would otherwise assemble. It makes no report, and reads neither thickness nor steel."""
    from impdar.lib.load import load

    from benchmarks.speed.peers.impdar_steps import filter_line

    model = _predictor()

    def work() -> list:
        (line,) = load("gssi", [path])
        line.data = line.data.astype(np.float32)
        filter_line(line)
        grey = (128 + 127 * line.data / np.abs(line.data[:, ::50]).max()).clip(0, 255).astype(np.uint8)
        starts, boxes = range(0, line.tnum - _OVERLAP, _TILE - _OVERLAP), []
        for first in range(0, len(starts), _TILES_PER_BATCH):
            tiles = [np.dstack([grey[:, at : at + _TILE]] * 3) for at in starts[first:][:_TILES_PER_BATCH]]
            found = model.predict(tiles, imgsz=_TILE, device="cpu", verbose=False)
            boxes += [result.boxes.data.tolist() for result in found]
        return boxes

    return work


def detect_pictures(folder: str) -> Work:
    model = _predictor()
    return lambda: sum(map(len, model.predict(folder, imgsz=256, batch=8, stream=True, verbose=False)))


def export(name: str, tile_size: list[int], batch: int, out: str) -> Work:
    import onnx

    model = _with_our_classes(name)

    def work() -> None:
        exported = onnx.load(model.export(format="onnx", imgsz=tile_size, batch=batch, simplify=False))
        renamed = onnx.helper.make_node("Identity", ["pictures"], ["images"])  # as our runtime names it
        exported.graph.node.insert(0, renamed)
        exported.graph.input[0].name = "pictures"
        onnx.save(exported, out)

    return work


def load_batches(folder: str, side_px: int) -> Work:
    from ultralytics.cfg import get_cfg
    from ultralytics.data import build_dataloader, build_yolo_dataset
    from ultralytics.data.utils import check_det_dataset

    data = check_det_dataset(f"{folder}/data.yaml")
    settings = get_cfg(overrides={"imgsz": side_px, "cache": "ram"})
    loader = build_dataloader(build_yolo_dataset(settings, data["train"], BATCH, data), BATCH, workers=0)
    return lambda: sum(1 for _ in loader)


def _gflops(network: Any, side_px: int) -> float:
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network(torch.zeros(2, 3, side_px, side_px))
    return counter.get_total_flops() / 2e9


def train(name: str, teacher: str | None, folder: str, side_px: int, steps: int) -> None:
    """Its default optimiser and augmentation, from pictures cached in memory."""
    model, laps, options = _model(name), Laps(steps), {}
    if teacher:
        _with_our_classes(teacher).save("teacher.pt")
        options["distill_model"] = "teacher.pt"

    def after_step(trainer: Any) -> None:
        if laps.take():
            network = trainer.model
            networks = [network.student_model, network.teacher_model] if teacher else [network]
            laps.report(gflops=[_gflops(each, side_px) for each in networks])
            sys.exit()

    model.add_callback("on_train_batch_end", after_step)
    model.train(
        data=f"{folder}/data.yaml", imgsz=side_px, batch=BATCH, device="cpu", workers=0, cache="ram",
        pretrained=False, val=False, plots=False, amp=False, warmup_epochs=0, project=Path.cwd(), **options,
    )  # fmt: skip


def race(folder: str, side_px: int, epochs: int, epochs_per_score: int) -> None:
    """Its defaults, on one core. Every few epochs the clock stops, and its averaged weights predict."""
    from copy import deepcopy
    from time import process_time

    model, laps, paused_s = _model("yolo26n"), [], [0.0]

    def after_epoch(trainer: Any) -> None:
        if (trainer.epoch + 1) % epochs_per_score:
            return
        now_s, judge = process_time(), _model("yolo26n")
        judge.model = deepcopy(trainer.ema.ema)
        results = judge.predict(f"{folder}/images/val", imgsz=side_px, conf=0.001, max_det=100, verbose=False)
        found = {Path(result.path).stem: result.boxes.data.tolist() for result in results}
        laps.append((now_s - paused_s[0], found))
        paused_s[0] += process_time() - now_s
        report({}, laps=laps)

    model.add_callback("on_train_epoch_end", after_epoch)
    model.train(
        data=f"{folder}/data.yaml", imgsz=side_px, epochs=epochs, batch=BATCH, device="cpu", workers=0,
        cache="ram", pretrained=False, val=False, plots=False, amp=False, project=Path.cwd(),
    )  # fmt: skip
