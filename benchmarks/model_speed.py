"""The packaged detector beside its teacher's network and YOLO26n, in ONNX Runtime on one core.

usage: python benchmarks/model_speed.py PYTHON_WITH_ULTRALYTICS

The other two have random weights, which take as long as trained ones. All get batches of the same tiles.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from detection.cost import median_times_ms
from detection.export import export_onnx
from detection.runtime.predictor import Session
from detection.training.loading import build_detector, load_config
from detection.weights import write_safetensors
from gpr.packaged import PACKAGED
from gpr.training.finetune import CONFIGS

SHAPE = (4, 96, 256, 3)
PEER = f"""
import sys, torch
from ultralytics.nn.tasks import DetectionModel
model = DetectionModel("yolo26n.yaml", nc=5, verbose=False).eval().fuse(verbose=False)
model.model[-1].export, model.model[-1].format = True, "onnx"
example = torch.zeros{SHAPE}.permute(0, 3, 1, 2)
torch.onnx.export(model, (example,), sys.argv[1], dynamo=False, input_names=["pictures"])
"""


def main(peer_python: str) -> None:
    tiles = np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8)
    with TemporaryDirectory() as folder:
        teacher, peer = Path(folder, "teacher.onnx"), Path(folder, "yolo26n.onnx")
        config = load_config(CONFIGS / "teacher.py")
        write_safetensors(build_detector(config).state_dict(), teacher.with_suffix(".safetensors"))
        export_onnx(config, teacher.with_suffix(".safetensors"), teacher)
        subprocess.run([peer_python, "-c", PEER, peer], check=True, capture_output=True)
        runs = {
            "tunnel": (Session(PACKAGED / "tunnel.onnx", 1), tiles),
            "YOLOv5-master": (Session(teacher, 1), tiles),
            "YOLO26n": (
                Session(peer, 1),
                np.ascontiguousarray(tiles.transpose(0, 3, 1, 2) / np.float32(255)),
            ),
        }
    times_ms = median_times_ms([partial(session.run, batch) for session, batch in runs.values()])
    ms = {name: time / SHAPE[0] for name, time in zip(runs, times_ms, strict=True)}
    print("| Network | ms a tile | Times ours |\n|---|---|---|")
    for name in runs:
        print(f"| {name} | {ms[name]:.2f} | {ms[name] / ms['tunnel']:.1f} |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
