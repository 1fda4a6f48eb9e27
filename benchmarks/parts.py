"""`gpr detect --model magnet` beside Ultralytics' YOLO26n on the same pictures, each as a whole process.

usage: python benchmarks/parts.py PYTHON_WITH_ULTRALYTICS

The peer has random weights, sees the pictures at 256 pixels as we do, and writes only its count of boxes.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from detect import GPR
from PIL import Image, ImageDraw
from processing import whole_process

#: The number of pictures, and their width and height.
CASES = ((1, (400, 300)), (1000, (400, 300)), (30, (4000, 3000)))
PEER = """
import os, sys, torch
os.environ["YOLO_OFFLINE"] = "true"
from ultralytics import YOLO
model = YOLO("yolo26n.yaml")
model.add_callback("on_predict_start", lambda predictor: torch.set_num_threads(os.cpu_count()))
results = model.predict(sys.argv[1], imgsz=256, batch=8, stream=True, verbose=False)
open(sys.argv[2], "w").write(str(sum(map(len, results))))
"""


def write_parts(folder: Path, count: int, size: tuple[int, int]) -> None:
    """Ground surfaces, one in five with a hole."""
    rng, (width, height) = np.random.default_rng(0), size
    folder.mkdir()
    for number in range(count):
        levels = 110 + 4 * rng.standard_normal(width) + rng.integers(-2, 3, (height, width))
        picture = Image.fromarray(levels.astype(np.uint8))
        if number % 5 == 0:
            ImageDraw.Draw(picture).ellipse((np.array([0.4, 0.4, 0.43, 0.44]) * (size * 2)).tolist(), fill=50)
        picture.save(folder / f"{number}.jpg", quality=90)


def main(peer_python: str) -> None:
    print("| Pictures | Pixels | gpr-toolkit | YOLO26n | Times as fast |\n|---|---|---|---|---|")
    for count, size in CASES:
        with TemporaryDirectory() as work:
            parts, out, counted = (Path(work, name) for name in ("parts", "out", "count.txt"))
            write_parts(parts, count, size)
            ours = whole_process([*GPR, parts, "--model", "magnet", "-o", out], out / "report.html", 2)
            peers = whole_process([peer_python, "-c", PEER, parts, counted], counted, 2)
        cells = (f"{seconds:.1f} s, {memory}" for seconds, memory in (ours, peers))
        print(f"| {count:,} | {size[0]:,} x {size[1]:,} | {' | '.join(cells)} | {peers[0] / ours[0]:.1f} |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
