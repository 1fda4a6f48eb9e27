"""`gpr detect` on pictures of parts."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from gpr.cli.inputs import Input, named_apart
from gpr.cli.output import refuse, writing
from gpr.cores import all_cores
from gpr.errors import reason
from gpr.io.discovery import files_under
from gpr.pages import PAGE
from gpr.parts import tables
from gpr.parts.batch import Part, judge_all
from gpr.parts.finding import part_pictures
from gpr.parts.judging import NOT_JUDGED, PASS, REJECT, Inspector, Judgement
from gpr.parts.page import write_report
from gpr.phrases import Words


def inspect_parts(
    inputs: Sequence[str], inspector: Inspector, out: Path, jobs: int | None, language: str | None
) -> None:
    found: dict[Path, Input] = {}
    for given in inputs:
        for item in _pictures(given, out):
            found.setdefault(item.path.resolve(), item)
    items = named_apart(list(found.values()))
    outputs = [out / name for name in (PAGE, *tables.NAMES)]
    if (out / "thickness.csv").exists():
        refuse([f"{out} holds a tunnel's report; choose another output folder"])
    if clashes := [path for path in outputs if path.resolve() in found]:
        refuse([f"the output {clashes[0]} would overwrite an input; choose another output folder"])

    parts: dict[str, Part] = {}
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        judged = judge_all(inspector, [item.path for item in items if not item.problem], jobs or all_cores())
        with click.progressbar(items, label="Inspecting", hidden=not sys.stdout.isatty()) as bar:
            for item in bar:
                parts[item.name] = Part(Judgement(problem=item.problem)) if item.problem else next(judged)
        judgements = {name: part.judgement for name, part in parts.items()}
        for name, judgement in judgements.items():
            if judgement.problem:
                click.echo(
                    f"{'warning' if judgement.shape else 'error'}: {name}: {judgement.problem}", err=True
                )
        is_read = [judgement.shape is not None for judgement in judgements.values()]
        # A mistyped name must not replace an earlier report with an empty one.
        if any(is_read) or not any(path.exists() for path in outputs):
            tables.write_tables(judgements, inspector.predictor.card.classes, out)
            write_report(parts, inspector, Words(language or "en"), out / PAGE)
            counts = Counter(judgement.verdict for judgement in judgements.values())
            unjudged = f", {counts[NOT_JUDGED]:,} not judged" if counts[NOT_JUDGED] else ""
            click.echo(
                f"{counts[PASS]:,} passed, {counts[REJECT]:,} rejected{unjudged}. The report is {out / PAGE}"
            )
    if not all(is_read):
        raise click.exceptions.Exit(1)


def _pictures(given: str, out: Path) -> list[Input]:
    path = Path(given)
    try:
        if not path.is_dir():
            # Opening a pipe or a device could wait for ever.
            return [Input(path, given, problem=None if path.is_file() else "there is no such file")]
        files, errors = files_under(path, out)
    except OSError as error:
        return [Input(path, given, problem=reason(error, path))]
    items = [Input(p, p.relative_to(path).as_posix()) for p in part_pictures(files)]
    items += [Input(Path(e.filename), str(e.filename), problem=reason(e, Path(e.filename))) for e in errors]
    return items or [Input(path, given, problem="there is no picture in this folder")]
