"""YOLO26n trained from scratch on a folder's own split on one core, and scored as ours are.

usage: python benchmarks/yolo26n.py PYTHON_WITH_ULTRALYTICS FOLDER WORK_DIR BUDGET SIDE_PX

BUDGET is `56min` or `150epochs`.
It has Ultralytics' default optimiser and augmentation. The score is that of its last weights, on validation.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from detection.engine import BoxMAP, Verdicts
from detection.labels import LabelSet, read_labels
from detection.runtime import Detections

PEER = """
import json, sys, time, torch
from pathlib import Path
from ultralytics import YOLO
work, budget, side = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
limit = {"time": float(budget[:-3]) / 60} if budget.endswith("min") else {"epochs": int(budget[:-6])}
model = YOLO("yolo26n.yaml")
model.add_callback("on_train_start", lambda trainer: torch.set_num_threads(1))
model.train(
    data=work / "data.yaml", imgsz=side, batch=16, device="cpu", workers=0, cache=True, seed=0, **limit,
    pretrained=False, val=False, plots=False, amp=False, project=work, name="run", exist_ok=True,
)
spent = {"epochs": model.trainer.epoch + 1, "cpu_minutes": time.process_time() / 60}
model = YOLO(work / "run/weights/last.pt")
results = model.predict(work / "images/val", imgsz=side, conf=0.001, max_det=100, stream=True, verbose=False)
found = {Path(result.path).stem: result.boxes.data.tolist() for result in results}
(work / "found.json").write_text(json.dumps({"spent": spent, "found": found}))
"""


def write_yolo(labels: LabelSet, work: Path) -> None:
    for split in ("train", "val"):
        for kind in ("images", "labels"):
            (work / kind / split).mkdir(parents=True, exist_ok=True)
        for number, picture in enumerate(labels.part(split)):
            shutil.copy(picture.path, work / "images" / split / f"{number}{picture.path.suffix}")
            corners = picture.boxes.reshape(-1, 2, 2) / (picture.width, picture.height)
            rows = np.c_[labels.labels(picture), corners.mean(1), np.ptp(corners, axis=1)]
            np.savetxt(work / "labels" / split / f"{number}.txt", rows, "%g")
    settings = {"path": str(work), "train": "images/train", "val": "images/val", "names": labels.classes}
    (work / "data.yaml").write_text(json.dumps(settings), "utf-8")


def main(peer_python: str, folder: str, work_dir: str, budget: str, side_px: str) -> None:
    labels, work = read_labels(folder), Path(work_dir).resolve()
    if not (work / "found.json").exists():
        write_yolo(labels, work)
        environment = os.environ | {"YOLO_OFFLINE": "true", "OMP_NUM_THREADS": "1"}
        subprocess.run([peer_python, "-c", PEER, work, budget, side_px], check=True, env=environment)
    peer, pictures = json.loads((work / "found.json").read_bytes()), []
    for number, picture in enumerate(labels.part("val")):
        rows = np.reshape(peer["found"][str(number)], (-1, 6))
        truth = Detections(picture.boxes, np.ones(len(picture.boxes)), labels.labels(picture))
        pictures.append((truth, Detections(rows[:, :4], rows[:, 4], rows[:, 5].astype(int))))
    scores = BoxMAP().score(pictures, labels.classes) | Verdicts().score(pictures, labels.classes)
    print(json.dumps(peer["spent"] | scores, indent=2))


if __name__ == "__main__":
    if len(sys.argv) != 6:
        sys.exit(__doc__)
    main(*sys.argv[1:])
