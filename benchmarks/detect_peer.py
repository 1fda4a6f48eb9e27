"""What a user would otherwise assemble: ImpDAR's reader and filters, 640-pixel tiles, and YOLO26n.

usage: python detect_peer.py LINE.DZT BOXES.csv     (prints its seconds last, without its imports)

The network has random weights, which take as long as trained ones but give no boxes to sort out. It makes
no report, and reads neither thickness nor steel.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

TILE, OVERLAP, BATCH = 640, 128, 4


def main(source: str, target: str) -> None:
    os.environ["YOLO_OFFLINE"] = "true"
    import torch
    from impdar.lib.load import load
    from ultralytics import YOLO

    model = YOLO("yolo26n.yaml")
    model.predict(np.zeros((TILE, TILE, 3), np.uint8), device="cpu", verbose=False)
    torch.set_num_threads(os.cpu_count() or 1)  # Ultralytics leaves a core idle

    began = time.perf_counter()
    (line,) = load("gssi", [source])
    line.data = line.data.astype(np.float32)
    line.vertical_band_pass(100, 1000, order=3)
    line.hfilt("hfilt", bounds=(0, line.tnum))
    line.agc(window=125)
    grey = (128 + 127 * line.data / np.abs(line.data[:, ::50]).max()).clip(0, 255).astype(np.uint8)
    starts, rows = range(0, line.tnum - OVERLAP, TILE - OVERLAP), []
    for first in range(0, len(starts), BATCH):
        batch = starts[first : first + BATCH]
        tiles = [np.dstack([grey[:, start : start + TILE]] * 3) for start in batch]
        for start, found in zip(
            batch, model.predict(tiles, imgsz=TILE, device="cpu", verbose=False), strict=True
        ):
            rows += [",".join(map(str, (start, *box))) for box in found.boxes.data.tolist()]
    Path(target).write_text("\n".join(rows))
    print(f"\n{time.perf_counter() - began}")


if __name__ == "__main__":
    main(*sys.argv[1:])
