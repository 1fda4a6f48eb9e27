"""`gpr configs`."""

import shutil
from pathlib import Path

import click

from gpr.cli.parameters import OUT_FOLDER


@click.command()
@click.option(
    "-o", "--out", type=OUT_FOLDER, help="Copy them to this new folder, to edit or to inherit from."
)
def configs(out: Path | None) -> None:
    """List the packaged configs by the names that `gpr train` takes."""
    from gpr.models import CONFIGS

    if out is None:
        for path in sorted(CONFIGS.rglob("*.py")):
            name = path.relative_to(CONFIGS)
            if not any(part.startswith("_") for part in name.parts):  # those are only inherited
                summary = path.read_text("utf-8").partition("\n")[0].removeprefix("# ")
                click.echo(f"{name.as_posix()}\n    {summary}")
        return
    if out.exists():
        raise click.UsageError(f"{out} exists, and is left as it is. Name a new folder with -o.")
    try:
        shutil.copytree(CONFIGS, out, ignore=shutil.ignore_patterns("__pycache__"))
    except OSError as error:
        raise click.ClickException(f"cannot write {out}: {error.strerror or error}") from None
    click.echo(f"The configs are in {out}")
