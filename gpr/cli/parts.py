"""`gpr detect` on pictures of parts."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from gpr.cli.output import refuse, tell, writing
from gpr.errors import InputError
from gpr.inputs import find_files
from gpr.parts import tables
from gpr.parts.batch import InspectedPart, judge_all
from gpr.parts.discovery import find_part_images
from gpr.parts.judging import NOT_JUDGED, PASS, REJECT, Inspector, PartVerdict
from gpr.parts.page import write_report
from gpr.phrases import Translator
from gpr.web.pages import PAGE
from gpr_utils.cpus import cpu_count


def inspect_parts(
    inputs: Sequence[str], inspector: Inspector, out: Path, jobs: int | None, language: str | None
) -> None:
    items = find_files(inputs, out, named=_regular_file, chosen=find_part_images, kind="picture")
    outputs = [out / name for name in (PAGE, *tables.NAMES)]
    if (out / "thickness.csv").exists():
        refuse([f"{out} holds a tunnel's report; choose another output folder"])
    read = {item.path.resolve() for item in items}
    if clashes := [path for path in outputs if path.resolve() in read]:
        refuse([f"the output {clashes[0]} would overwrite an input; choose another output folder"])

    parts: dict[str, InspectedPart] = {}
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        judged = judge_all(inspector, [item.path for item in items if not item.problem], jobs or cpu_count())
        with click.progressbar(items, label="Inspecting", hidden=not sys.stdout.isatty()) as bar:
            for item in bar:
                parts[item.name] = (
                    InspectedPart(PartVerdict(problem=item.problem)) if item.problem else next(judged)
                )
        judgements = {name: part.judgement for name, part in parts.items()}
        for name, judgement in judgements.items():
            if not judgement.shape:
                tell(name, error=judgement.problem)
            elif judgement.problem:
                tell(name, [judgement.problem])
        is_read = [judgement.shape is not None for judgement in judgements.values()]
        # A mistyped name must not replace an earlier report with an empty one.
        if any(is_read) or not any(path.exists() for path in outputs):
            tables.write_tables(judgements, inspector.predictor.card.classes, out)
            write_report(parts, inspector, Translator(language or "en"), out / PAGE)
            counts = Counter(judgement.verdict for judgement in judgements.values())
            unjudged = f", {counts[NOT_JUDGED]:,} not judged" if counts[NOT_JUDGED] else ""
            click.echo(
                f"{counts[PASS]:,} passed, {counts[REJECT]:,} rejected{unjudged}. The report is {out / PAGE}"
            )
    if not all(is_read):
        raise click.exceptions.Exit(1)


def _regular_file(path: Path) -> Path:
    """Opening a pipe or a device could wait for ever."""
    if not path.is_file():
        raise InputError("there is no such file")
    return path
