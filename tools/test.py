"""Score a checkpoint, or an exported .onnx, on a config's test data."""

import json
from pathlib import Path

from detection.cli import config_parser, configured
from detection.training.run import evaluate

if __name__ == "__main__":
    parser = config_parser(__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--work-dir", help="folder for the log")
    args = parser.parse_args()
    with configured(args) as config:
        print(json.dumps(evaluate(config, args.checkpoint), indent=2))
