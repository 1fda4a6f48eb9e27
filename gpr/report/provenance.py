"""The tables of where every figure came from: the cover, the files, the model and the rules."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import get_args

from gpr.phrases import Translator
from gpr.report.naming import Naming
from gpr.report.table import Cell, Table
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.results import Results
from gpr.survey.verdicts import Verdict

SIGNERS = ("inspector", "checker", "approver")
_MOST_NAMED = 12


def cover_facts(results: Results, naming: Naming) -> dict[str, str]:
    """By their phrases' keys."""
    ends = [end for line in results.lines if line.track.unit == "chainage" for end in line.extent or ()]
    written = naming.alignment.written
    extent = {"extent": f"{written(min(ends))} \N{EN DASH} {written(max(ends), is_end=True)}"} if ends else {}
    cover = results.record.survey.cover
    status = {"status": naming.words("draft")}
    if revision := results.revision:
        status = {"status": naming.words("revision", number=revision.number, date=revision.date)}
    return {key: cover[key] for key in ("tunnel",) if key in cover} | extent | cover | status


def cautions(results: Results, naming: Naming) -> list[str]:
    words = naming.words
    lines = [
        line for line in results.lines if any(file.permittivity.source == "header" for file in line.owned)
    ]
    names = [
        *map(naming.line, lines[:_MOST_NAMED]),
        *["\N{HORIZONTAL ELLIPSIS}"] * (len(lines) > _MOST_NAMED),
    ]
    verdicts = results.verdicts
    is_touched = verdicts.total() > verdicts["unreviewed"] or any(len(line.marked) for line in results.lines)
    counts = {verdict: f"{verdicts[verdict]:,}" for verdict in get_args(Verdict)}
    return [
        words("caution_reviewed", **counts) if is_touched else words("caution"),
        *[words("uncalibrated_help", lines=words("separator").join(names))] * bool(lines),
    ]


def notices(results: Results, words: Translator) -> Table:
    rows: list[Sequence[Cell]] = []
    for index, run in enumerate(results.record.files):
        told = [words("failed", error=run.error)] if run.error else []
        told += [notice.told(words) for notice in run.placement.notices] if run.placement else []
        told += run.warnings + (results.files[index].predictions.warnings if index in results.files else ())
        rows += [(run.entry.label, text) for text in dict.fromkeys(told)]
    rows += [(file, notice.told(words)) for file, notice in results.notices]
    return Table.of(words, "notices", {"file": None, "remark": None}, rows)


def files(results: Results, naming: Naming) -> Table:
    rows: list[Sequence[Cell]] = []
    for line in results.lines:
        for index in line.track.indices:
            file, one = results.record.files[index], results.files.get(index)
            facts = _facts(one, naming.words) if one else (None, naming.words("gap_failed"), None, None, None)
            rows.append((file.entry.label, naming.line(line) if line.track.position else "", *facts))
    columns = {
        "file": None,
        "line": None,
        "traces": 0,
        "antenna": None,
        "distance": None,
        "permittivity": None,
    }
    return Table.of(naming.words, "files", columns | {"reach": None}, rows)


def _facts(file: FileResult, words: Translator) -> tuple[Cell, ...]:
    entry, assessment = file.entry, file.assessment
    distance = words(f"spacing_{file.placement.source}", step=f"{file.placement.step:.3g}")
    distance += words("reversed") * entry.is_reversed
    if not (timing := assessment.timing):
        return file.shape[1], words("image"), distance, None, None
    antenna = words(
        "antenna_stated" if file.antenna_mhz else "antenna_estimated", mhz=f"{timing.antenna_mhz:g}"
    )
    is_usual = file.antenna_offset_m is None
    antenna += words("offset_usual" if is_usual else "offset_stated", offset=f"{timing.antenna_offset_m:.2f}")
    antenna += words("polarity_given") * bool(entry.sign)
    value = file.permittivity.value or file.header_permittivity or 0
    reach = f"{timing.time_ns(assessment.last_sample):.1f} ns"
    if file.permittivity.value:
        reach += f" ({file.depth_m(assessment.last_sample):.2f}\N{NO-BREAK SPACE}m)"
    permittivity = words(f"permittivity_{file.permittivity.source}", value=f"{value:.3g}")
    return file.shape[1], antenna, distance, permittivity, reach


def method(results: Results, naming: Naming) -> Table:
    words, record = naming.words, results.record
    survey, model, rules = record.survey, record.model, record.survey.rules

    def listed(values: Iterable[object]) -> str:
        return words("separator").join(map(str, values))

    grades, written = listed(rules.grades), naming.alignment.written
    rows: list[tuple[str, str]] = [
        (words("program"), f"gpr-toolkit {record.program}"),
        (words("model"), f"{model.name} ({model.digest[:12]})"),
        (words("trained_on"), model.trained_on),
        (words("threshold"), f"{model.threshold:g}"),
        (words("processing"), words("processing_steps")),
        (words("survey_file"), survey.sources[0].name if survey.sources else ""),
        (words("design_table"), survey.design.name),
    ]
    for _, after in pairwise(naming.alignment.stretches):
        rows.append((words("break"), f"{written(after.from_m, is_end=True)} = {written(after.from_m)}"))
    rows.append((words("rules"), rules.name or words("example_rules")))
    for limits_m in dict.fromkeys(rules.length_m.values()):
        labels = listed(label for label, own in rules.length_m.items() if own == limits_m)
        limits = listed(f"{limit_m:g}" for limit_m in limits_m)
        rows.append(
            (words("length_rule", label=labels), words("length_limits", grades=grades, limits=limits))
        )
    ratio, *ratios = (f"{100 * value:g}%" for value in (rules.pass_ratio, *rules.thickness_ratios))
    thickness = words(
        "thickness_rule", ratio=ratio, length=f"{rules.least_thin_m:g}", grades=grades, limits=listed(ratios)
    )
    rows += [
        (words("thickness"), thickness),
        (words("steel"), words("steel_rule", share=f"{100 * rules.steel_tolerance:g}%")),
    ]
    return Table.of(words, "method", {"setting": None, "value": None}, (row for row in rows if row[1]))
