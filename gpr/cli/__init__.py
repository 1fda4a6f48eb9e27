"""The `gpr` command. Each subcommand is a module here that imports its heavy libraries when it runs."""

import io
import sys
from importlib import import_module

import click

from gpr.cli import training

COMMANDS = (
    "demo",
    "info",
    "view",
    "convert",
    "slices",
    "survey",
    "detect",
    "review",
    "report",
    "compare",
    "simulate",
    "dataset",
    "finetune",
    "configs",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS, *training.NAMES]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in training.NAMES:
            return training.config_command(name)
        return getattr(import_module(f"gpr.cli.{name}"), name) if name in COMMANDS else None


@click.group(cls=_LazyGroup)
@click.version_option(package_name="gpr-toolkit")
def main() -> None:
    """Ground-penetrating radar: read, process, find tunnel lining defects, report."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot carry every file name
        sys.stdout.reconfigure(errors="backslashreplace")
