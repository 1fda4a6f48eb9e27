"""`gpr finetune`."""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path

import click

from gpr.cli.training import needing_the_extra
from gpr.errors import InputError


@click.command()
@click.argument("dataset", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-o", "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="A new .onnx file."
)
@click.option("--steps", type=click.IntRange(1, 1_000_000), default=600, show_default=True)
@click.option(
    "--teacher",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Weights of YOLOv5-master, to learn the data first and then teach it.",
)
def finetune(dataset: Path, out: Path, steps: int, teacher: Path | None) -> None:
    """Fine-tune the packaged model on a data set from `gpr dataset`, and write a file for --model."""
    from detection.errors import DetectionError

    if out.suffix != ".onnx":
        raise click.BadParameter("its name must end in .onnx", param_hint="-o")
    if out.exists():
        raise click.BadParameter(f"{out} exists, and earlier reports may rest on it", param_hint="-o")
    with needing_the_extra():
        tuning = import_module("gpr.training.finetune")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        old, new = tuning.finetune(dataset, out, steps, teacher, partial(click.echo, file=sys.stdout))
    except (DetectionError, InputError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"\n{'On the held-back images':<26}{'Packaged':>9}{'New':>6}")
    for name in ("found", "right_class", "missed", "false"):
        click.echo(f"{name.replace('_', ' ').capitalize():<26}{getattr(old, name):>9}{getattr(new, name):>6}")
    if new.missed + new.false >= old.missed + old.false:
        click.echo(f"\nWrote {out}, but it is no better there. Keep the packaged model, or check more.")
    else:
        click.echo(f"\nWrote {out}. Use it on this site with: gpr detect ... --model {out}")
