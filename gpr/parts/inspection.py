"""The whole job on images of parts: files in, verdicts and their report out."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date
from importlib.metadata import version
from pathlib import Path

from gpr.errors import InputError, MistakesError
from gpr.inputs import find_files
from gpr.monitor import Monitor
from gpr.parts import tables
from gpr.parts.batch import InspectedPart, judge_all
from gpr.parts.discovery import find_part_images
from gpr.parts.judging import NOT_JUDGED, PASS, REJECT, Inspector, PartVerdict
from gpr.parts.page import write_report
from gpr.parts.record import NAME as RECORD
from gpr.parts.record import PartsRecord
from gpr.results import Report
from gpr.web.pages import PAGE


def inspect_parts(
    inputs: Sequence[str],
    inspector: Inspector,
    out: Path,
    jobs: int,
    language: str | None,
    monitor: Monitor,
    cluster: str | None = None,
) -> Report:
    items = find_files(inputs, out, named=_regular_file, chosen=find_part_images, kind="image")
    outputs = [out / name for name in (PAGE, RECORD, *tables.NAMES)]
    if (out / "thickness.csv").exists():
        raise MistakesError(f"{out} holds a tunnel's report; choose another output folder")
    read = {item.path.resolve() for item in items}
    if clashes := [path for path in outputs if path.resolve() in read]:
        raise MistakesError(f"the output {clashes[0]} would overwrite an input; choose another output folder")

    parts: dict[str, InspectedPart] = {}
    out.mkdir(parents=True, exist_ok=True)
    judged = judge_all(
        inspector, [item.path for item in items if not item.problem], jobs, cluster, monitor.note
    )
    with monitor.progress("Inspecting", len(items)) as advance, closing(judged):
        for item in items:
            parts[item.name] = (
                InspectedPart(PartVerdict(problem=item.problem)) if item.problem else next(judged)
            )
            advance(1, ())
    verdicts = {name: part.judgement for name, part in parts.items()}
    errors = {name: verdict.problem for name, verdict in verdicts.items() if not verdict.shape}
    for name, verdict in verdicts.items():
        if name in errors:
            monitor.problem(name, error=verdict.problem)
        elif verdict.problem:
            monitor.problem(name, [verdict.problem])
    # A mistyped name must not replace an earlier report with an empty one.
    if len(errors) == len(verdicts) and any(path.exists() for path in outputs):
        return Report(errors)
    card = inspector.predictor.card
    model = (inspector.name, card.classes, card.harmless, card.trained_on, inspector.threshold)
    return _publish(
        PartsRecord(parts, *model, language or "en", date.today().isoformat(), version("gpr-toolkit")), out
    )


def holds_parts(out: Path) -> bool:
    """Whether an output folder is that of an inspection of parts."""
    return (
        any((out / name).exists() for name in (RECORD, tables.NAMES[1]))
        and not (out / "thickness.csv").exists()
    )


def rewrite_parts_report(out: Path, language: str | None) -> Report:
    """The page and the tables again, from the folder alone."""
    record = PartsRecord.load(out)
    return _publish(replace(record, language=language or record.language), out)


def _publish(record: PartsRecord, out: Path) -> Report:
    verdicts = {name: part.judgement for name, part in record.parts.items()}
    record.save(out)
    tables.write_tables(verdicts, record.classes, out)
    write_report(record, out / PAGE)
    errors = {name: verdict.problem for name, verdict in verdicts.items() if not verdict.shape}
    counts = Counter(verdict.verdict for verdict in verdicts.values())
    unjudged = f", {counts[NOT_JUDGED]:,} not judged" if counts[NOT_JUDGED] else ""
    summary = f"{counts[PASS]:,} passed, {counts[REJECT]:,} rejected{unjudged}"
    return Report(
        errors, summary, out / PAGE, {Path(name).stem: out / name for name in tables.NAMES}, parts=verdicts
    )


def _regular_file(path: Path) -> Path:
    """Opening a pipe or a device could wait for ever."""
    if not path.is_file():
        raise InputError("there is no such file")
    return path
