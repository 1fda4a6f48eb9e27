"""`gpr convert`: process radar files and save them in another format."""

from pathlib import Path

import click

from gpr.cli.outcomes import exit_if_failed, run_each
from gpr.cli.parameters import OUT_FOLDER, reading_options
from gpr.errors import InputError
from gpr.inputs import Input, expand
from gpr.options import ReadOptions


def _list_steps(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    from gpr.processing import DEFAULT_CHAIN, STEPS
    from gpr.processing.chain import step_text

    for _name, step in sorted(STEPS.items()):
        text = click.wrap_text(" ".join(str(step.__doc__).split()), 100, "    ", "    ")
        click.echo(f"{step.usage}\n{text}\n")
    click.echo(f"default\n    {', '.join(map(step_text, DEFAULT_CHAIN))}")
    ctx.exit()


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("-o", "--out", required=True, type=OUT_FOLDER, help="The output folder.")
@click.option(
    "--to",
    required=True,
    type=click.Choice(["png", "h5", "sgy", "npy", "csv", "dzt"], case_sensitive=False),
    help="The output format.",
)
@click.option(
    "--step",
    "typed",
    multiple=True,
    metavar="NAME[:key=value,...]",
    help="A processing step. Repeat it; steps run in order, after the recipe's.",
)
@click.option(
    "--recipe",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file of steps, or an earlier output whose history is replayed.",
)
@click.option("--raw", is_flag=True, help="Draw a PNG without the default chain.")
@click.option("--bare", is_flag=True, help="Draw a PNG without axes, one pixel to a sample, for labelling.")
@click.option(
    "--list-steps",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list_steps,
    help="Show every step with its arguments, and exit.",
)
@reading_options
def convert(
    inputs: tuple[str, ...],
    out: Path,
    to: str,
    typed: tuple[str, ...],
    recipe: Path | None,
    raw: bool,
    bare: bool,
    reading: ReadOptions,
) -> None:
    """Process radar files, or all those in a folder, and save them in another format.

    With no step and no recipe, the samples are saved unchanged, but a PNG of an unprocessed line goes
    through the default chain.
    """
    from gpr.io import write
    from gpr.processing import DEFAULT_CHAIN, check_steps, process, read_recipe

    try:
        steps = check_steps([*(read_recipe(recipe) if recipe else ()), *typed])
    except InputError as error:
        raise click.UsageError(str(error)) from None
    if raw and steps:
        raise click.UsageError("--raw means no processing; leave out either it or the steps.")
    if bare and to != "png":
        raise click.UsageError("--bare goes with --to png.")

    def convert_one(item: Input) -> None:
        path, line, chain = item.output(out, f".{to}"), item.open(), steps
        untouched = not (line.header.is_processed or line.header.is_image)
        if to == "png" and not (steps or raw) and untouched and line.header.dt_ns:
            chain = DEFAULT_CHAIN
        result = process(line, chain)
        write(result, path, axes=not bare)
        measured = any(step.step == "permittivity" and not step.arguments["value"] for step in chain)
        click.echo(f"{path} (permittivity {result.header.permittivity:.2f})" if measured else path)

    exit_if_failed(run_each(expand(inputs, reading, out), convert_one))
