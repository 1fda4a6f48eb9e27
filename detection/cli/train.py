"""Train or distil the detector that a config describes."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmengine.config import Config


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--work-dir", help="folder for logs and checkpoints")
    parser.add_argument("--resume", action="store_true", help="go on from the folder's last checkpoint")
    parser.add_argument(
        "--launcher", choices=["none", "pytorch"], default="none", help="pytorch for torchrun"
    )


def run(config: "Config", args: Namespace) -> None:
    from detection.engine.run import train

    train(config, args.resume, args.launcher)
