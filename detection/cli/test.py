"""Score a checkpoint or an .onnx file on a config's test data."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmengine.config import Config


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--work-dir", help="folder for the log")


def run(config: "Config", args: Namespace) -> None:
    from detection.engine.run import evaluate

    print(json.dumps(evaluate(config, args.checkpoint), indent=2))
