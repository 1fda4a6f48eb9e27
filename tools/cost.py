"""Count the parameters and FLOPs of a config's model, and time exported models side by side."""

import json
from pathlib import Path

from detection.cli import config_parser, configured
from detection.cost import count_flops, count_parameters, latencies_ms
from detection.training.loading import build_detector, dataset_settings

if __name__ == "__main__":
    parser = config_parser(__doc__)
    parser.add_argument("models", type=Path, nargs="*", help=".onnx files")
    parser.add_argument("--size", type=int, nargs=2, metavar=("HEIGHT", "WIDTH"), help="default: the tile's")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    with configured(args) as config:
        size = args.size or {**dataset_settings(config, "test"), **config.get("model_card", {})}.get(
            "tile_size"
        )
        if not size or any(side < 32 or side % 32 for side in size):
            parser.error("give --size, in multiples of 32")
        model = build_detector(config)
        costs = {
            "tile_size": size,
            "parameters": count_parameters(model),
            "gflops": count_flops(model, size) / 1e9,
        }
        for path, ms in zip(args.models, latencies_ms(args.models, size, args.threads), strict=True):
            costs[str(path)] = {"mb": path.stat().st_size / 1e6, "ms": round(ms, 3)}
        print(json.dumps(costs, indent=2))
