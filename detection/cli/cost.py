"""Count a model's parameters and FLOPs, and time its .onnx files."""

import json
from argparse import ArgumentError, ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmengine.config import Config


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("models", type=Path, nargs="*", help=".onnx files, to time side by side")
    parser.add_argument("--size", type=int, nargs=2, metavar=("HEIGHT", "WIDTH"), help="default: the tile's")
    parser.add_argument("--threads", type=int, default=1)


def run(config: "Config", args: Namespace) -> None:
    from detection.datasets.base import framing_step
    from detection.engine.loading import build_detector, scored_settings
    from detection.evaluation.cost import count_flops, count_parameters, latencies_ms

    framer = framing_step(scored_settings(config))
    size = args.size or config.get("model_card", {}).get("tile_size", framer and framer.tile_size)
    if not size or any(side < 32 or side % 32 for side in size):
        raise ArgumentError(None, "give --size, in multiples of 32")
    model = build_detector(config)
    costs = {
        "tile_size": size,
        "parameters": count_parameters(model),
        "gflops": count_flops(model, size) / 1e9,
    }
    for path, ms in zip(args.models, latencies_ms(args.models, size, args.threads), strict=True):
        costs[str(path)] = {"mb": path.stat().st_size / 1e6, "ms": round(ms, 3)}
    print(json.dumps(costs, indent=2))
