"""The commands that work on a config, for the scripts in tools/ and for an application's own command line.

Each is a module here with `add_arguments` and `run`. Nothing loads torch until a command runs, so help is
quick and needs no `train` extra. They use argparse, since --cfg-options takes any number of values.
"""

import argparse
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from detection.errors import DetectionError

if TYPE_CHECKING:
    from mmengine.config import Config


def main(
    name: str, arguments: Sequence[str] | None = None, prog: str | None = None, packaged: Sequence[Path] = ()
) -> None:
    """Run a command. A user's mistake ends it with one line.

    A config or weights file that is not where its path says is looked for in the folders `packaged`.
    """
    command = import_module(f"detection.cli.{name}")
    parser = argparse.ArgumentParser(prog, description=command.__doc__)
    parser.add_argument(
        "config", type=Path, help="a config file" + ", or a packaged one's name" * bool(packaged)
    )
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="override config entries",
    )
    command.add_arguments(parser)
    args = parser.parse_args(arguments, argparse.Namespace(packaged=packaged))
    try:
        command.run(_config(args), args)
    except argparse.ArgumentError as error:
        parser.error(str(error))
    except (DetectionError, OSError) as error:
        sys.exit(f"Error: {error}")
    except (KeyError, TypeError) as error:
        # These mean an unknown type or a wrong argument in the config.
        is_registry = traceback.extract_tb(error.__traceback__)[-1].name == "build_from_cfg"
        if not is_registry and "unexpected keyword argument" not in str(error):
            raise
        sys.exit(f"Error: {args.config}: {str(error.args[0]).split('. Please')[0]}")


def _config(args: argparse.Namespace) -> "Config":
    from detection.engine.cpu import tune_process
    from detection.engine.loading import load_config, located

    tune_process()
    config = load_config(located(args.config, args.packaged), dict(map(_setting, args.cfg_options)))
    if getattr(args, "work_dir", None):
        config.work_dir = args.work_dir
    if "checkpoint" in args:
        args.checkpoint = located(args.checkpoint, args.packaged)
    elif config.get("load_from"):
        config.load_from = located(Path(config.load_from), args.packaged).as_posix()
    return config


def _setting(pair: str) -> tuple[str, Any]:
    """As MMEngine reads KEY=VALUE, except that text keeps its spaces, as a path must."""
    from mmengine.config import DictAction

    key, equals, text = pair.partition("=")
    if not equals or any(text.count(opening) != text.count(closing) for opening, closing in ("()", "[]")):
        raise argparse.ArgumentError(None, f"--cfg-options takes KEY=VALUE with paired brackets, not {pair}")
    parsed = argparse.Namespace(values=None)
    DictAction([], "values")(argparse.ArgumentParser(), parsed, [pair])
    value = parsed.values[key]
    return key, text.strip("'\"") if isinstance(value, str) else value
