"""`gpr survey`."""

from dataclasses import replace
from pathlib import Path

import click

from gpr.options import LANGUAGES


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="Default: survey.toml in the folder."
)
@click.option(
    "--language",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    default=LANGUAGES[0],
    help="Of the draft's comments, and of the report. Default: en.",
)
def survey(folder: Path, out: Path | None, language: str) -> None:
    """Draft a survey.toml that lists a folder's radar files, and a rule file beside it."""
    from gpr.inputs import expand
    from gpr.survey.draft import draft
    from gpr.survey.from_inputs import entry_of
    from gpr.survey.rules import EXAMPLE_RULES
    from gpr_utils.atomic import atomic_path

    out = out or folder / "survey.toml"
    if out.suffix.lower() != ".toml" or out.name.lower() == EXAMPLE_RULES.name:
        raise click.BadParameter(
            f"a survey's name ends in .toml, and is not {EXAMPLE_RULES.name}.", param_hint="--out"
        )
    if out.exists():
        raise click.UsageError(f"{out} exists, and is left as it is. Name another file with -o.")
    items = expand([folder])
    if all(item.problem for item in items):
        raise click.ClickException(f"{folder}: {items[0].problem}")
    entries = [
        replace(entry_of(item), name=_from(out.parent, item.path)) for item in items if not item.problem
    ]
    try:
        for path, text in (
            (out.with_name(EXAMPLE_RULES.name), EXAMPLE_RULES.read_text("utf-8")),
            (out, draft(entries, language)),
        ):
            if not path.exists():
                with atomic_path(path) as partial:
                    partial.write_text(text, "utf-8")
    except OSError as error:
        raise click.ClickException(f"cannot write {out}: {error.strerror}") from None
    click.echo(f"Wrote {out}, with {len(entries)} files. Fill it in, then run: gpr detect {out} -o out")


def _from(folder: Path, path: Path) -> str:
    folder, path = folder.resolve(), path.parent.resolve() / path.name
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
