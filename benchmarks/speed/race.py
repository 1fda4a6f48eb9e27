"""Training to a given mAP on `p-gpr`, beside YOLO26n: `python -m benchmarks.speed.race PEER_PYTHON FOLDER`.

Each run has one core, and prints its CPU seconds and mAP@0.5 on the validation images as it went. Scoring is
off the clock, and is pycocotools' on both sides. It takes about half an hour.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.bench import Bench
from benchmarks.speed.peers import yolo
from benchmarks.yolo26n import write_yolo
from detection.engine import BoxMAP
from detection.labels import read_labels
from detection.runtime import Detections

#: At its default of 640 pixels, the peer would end only a tenth of its 100 epochs in this time.
_PEER_SIDE_PX, _PEER_EPOCHS, _EPOCHS_PER_SCORE = 256, 60, 5


def theirs(bench: Bench, folder: str) -> list[tuple[float, float]]:
    labels, laps = read_labels(folder), []
    write_yolo(labels, bench.scratch)
    run = bench.peer(yolo.race, bench.scratch, _PEER_SIDE_PX, _PEER_EPOCHS, _EPOCHS_PER_SCORE)
    for seconds, found in run.facts["laps"]:
        images = []
        for number, image in enumerate(labels.part("val")):
            rows = np.reshape(found[str(number)], (-1, 6))
            truth = Detections(image.boxes, np.ones(len(image.boxes)), labels.labels(image))
            images.append((truth, Detections(rows[:, :4], rows[:, 4], rows[:, 5].astype(int))))
        laps.append((seconds, BoxMAP().score(images, labels.classes)["mAP50"]))
    return laps


def main(peer_python: str, folder: str) -> None:
    def show(title: str, laps: list[tuple[float, float]]) -> None:
        print(f"{title}:", ", ".join(f"{seconds:.0f} s {score:.3f}" for seconds, score in laps), flush=True)

    folder = str(Path(folder).absolute())
    with TemporaryDirectory() as scratch:
        bench = Bench(str(Path(peer_python).absolute()), Path(scratch), cpu_time=True)
        show("YOLO26n, from random weights", theirs(bench, folder))
        for start, is_pretrained in (("random", False), ("the packaged", True)):
            run = bench.with_torch("race", folder, is_pretrained)
            show(f"Ours, from {start} weights", run.facts["laps"])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
