"""Check that our YOLOv5s and the `yolov5` package's give the same outputs from the same weights.

    pip install --no-deps --target PEER yolov5==7.0.14
    python benchmarks/yolov5_parity.py PEER

The peer stays in a folder of its own, and only its model is run.
"""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import torch
from packaging.version import Version

from detection.engine.loading import load_config, load_detector

TOLERANCE = 1e-4
CONFIG = Path(__file__).parents[1] / "configs/_base_/yolov5.py"
# The peer imports these for plots, downloads and its own NMS. Building and running its model uses none.
UNUSED_BY_MODEL = (
    "pandas",
    "psutil",
    "seaborn",
    "torchvision",
    "torchvision.transforms",
    "torchvision.transforms.functional",
    "ultralytics",
    "ultralytics.utils",
    "ultralytics.utils.checks",
    "ultralytics.utils.plotting",
    "yolov5.helpers",
)


def peer_model(folder: Path, pictures: torch.Tensor) -> Any:
    """The peer's YOLOv5s with random weights and random batch-norm statistics."""
    sys.path.append(str(folder))
    sys.modules.update({name: MagicMock() for name in UNUSED_BY_MODEL})
    sys.modules["pkg_resources"] = MagicMock(parse_version=Version)  # gone from current setuptools
    yolo = importlib.import_module("yolov5.models.yolo")
    model = yolo.DetectionModel(str(folder / "yolov5/models/yolov5s.yaml"))
    norms = [m for m in model.modules() if isinstance(m, torch.nn.BatchNorm2d)]
    # With arbitrary statistics the signal dies out in a few layers, and any two networks would agree.
    # So they are measured on the pictures, and then scattered.
    for norm in norms:
        norm.momentum = 1.0
        norm.weight.uniform_(0.3, 0.7)
        norm.bias.normal_(0, 0.5)
    model.train()(pictures)
    for norm in norms:
        assert norm.running_mean is not None and norm.running_var is not None
        norm.running_mean += 0.05 * norm.running_var.sqrt() * torch.randn_like(norm.bias)
        norm.running_var *= torch.empty_like(norm.bias).uniform_(0.9, 1.1)
    return model.eval()


@torch.no_grad()
def main(folder: Path) -> None:
    torch.manual_seed(0)
    pictures = torch.rand(2, 3, 128, 256)
    peer = peer_model(folder, pictures)
    scaling = {"model.data_preprocessor.mean": [0] * 3, "model.data_preprocessor.std": [255] * 3}
    with tempfile.TemporaryDirectory() as scratch:
        torch.save(peer.state_dict(), Path(scratch, "peer.pt"))
        ours, _ = load_detector(load_config(CONFIG, scaling), Path(scratch, "peer.pt"))

    peer_decoded, peer_levels = peer(pictures)
    levels = ours(pictures)
    # The peer orders candidates by anchor, row and column; we go by row, column and anchor.
    expected = torch.cat([x.permute(0, 2, 3, 1, 4).flatten(1, 3) for x in peer_levels], 1)
    order = torch.arange(peer_decoded.shape[1]).split([x[0, ..., 0].numel() for x in peer_levels])
    centre_size = peer_decoded[:, torch.cat([i.reshape(3, -1).T.flatten() for i in order]), :4]
    centre, half = centre_size[..., :2], centre_size[..., 2:] / 2
    boxes = ours.bbox_head.decode(levels)[..., :4]
    box_difference = (boxes - torch.cat([centre - half, centre + half], -1)).abs().max().item()
    difference = (ours.bbox_head.flatten(levels) - expected).abs().max().item()

    print(f"Parameters: {sum(p.numel() for p in ours.parameters()):,}")
    print(f"Raw outputs differ by at most {difference:.1e}")
    print(f"Between the two pictures they differ by {(expected[0] - expected[1]).std():.2f} (RMS)")
    print(f"Boxes differ by at most {box_difference:.1e} px")
    if not difference <= TOLERANCE:
        sys.exit(f"That is more than {TOLERANCE}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", type=Path, help="folder that holds the yolov5 package")
    main(parser.parse_args().peer)
