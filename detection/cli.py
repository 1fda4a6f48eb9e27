"""What the scripts in tools/ share."""

import argparse
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mmengine.config import Config, DictAction

from detection.errors import DetectionError
from detection.training.cpu import tune_process
from detection.training.loading import load_config


def config_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser for CONFIG and --cfg-options, to which a script adds its own arguments."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("config", type=Path)
    parser.add_argument(
        "--cfg-options", nargs="+", action=DictAction, metavar="KEY=VALUE", help="override config entries"
    )
    return parser


@contextmanager
def configured(args: argparse.Namespace) -> Iterator[Config]:
    """The config that the arguments describe. A user's mistake ends the script with one line."""
    tune_process()
    try:
        config = load_config(args.config, args.cfg_options)
        if getattr(args, "work_dir", None):
            config.work_dir = args.work_dir
        yield config
    except (DetectionError, OSError) as error:
        sys.exit(f"Error: {error}")
    except (KeyError, TypeError) as error:
        # Raised by the registry itself, these mean an unknown type or a wrong argument in the config.
        if traceback.extract_tb(error.__traceback__)[-1].name != "build_from_cfg":
            raise
        sys.exit(f"Error: {args.config}: {str(error.args[0]).split('. Please')[0]}")
