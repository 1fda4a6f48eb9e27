"""The tables of where every figure came from: the cover, the files, the model and the rules."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import get_args

from gpr.phrases import Translator
from gpr.report.naming import Naming
from gpr.report.table import Cell, Table
from gpr.survey.criteria import Criteria
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.results import Results
from gpr.survey.verdicts import Verdict

SIGNERS = ("inspector", "checker", "approver")


def cover_facts(results: Results, naming: Naming) -> dict[str, str]:
    """By their phrases' keys."""
    ends = [end for line in results.lines if line.track.unit == "chainage" for end in line.extent or ()]
    written = naming.chainage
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
    verdicts = results.verdicts
    is_touched = verdicts.total() > verdicts["unreviewed"] or any(len(line.marked) for line in results.lines)
    counts = {verdict: f"{verdicts[verdict]:,}" for verdict in get_args(Verdict)}
    return [
        words("caution_reviewed", **counts) if is_touched else words("caution"),
        *[words("uncalibrated_help", lines=naming.listed(map(naming.line, lines)))] * bool(lines),
    ]


def notices(results: Results, words: Translator) -> Table:
    rows: list[Sequence[Cell]] = []
    for index, file in enumerate(results.record.files):
        told = [words("failed", error=words.message(file.error))] if file.error else []
        told += [notice.told(words) for notice in file.placement.notices] if file.placement else []
        warnings = file.warnings + (
            results.files[index].predictions.warnings if index in results.files else ()
        )
        rows += [
            (file.entry.told(words), text) for text in dict.fromkeys([*told, *map(words.message, warnings)])
        ]
    rows += [(words.file_names(file), notice.told(words)) for file, notice in results.every_notice]
    return Table.of(words, "notices", {"file": None, "remark": None}, rows)


def method_told(results: Results, naming: Naming) -> list[str]:
    """How the survey was made and read, in sentences. The tables `files` and `method` have the details."""
    words, files = naming.words, results.files.values()
    frequencies = sorted({timing.antenna_mhz for file in files if (timing := file.assessment.timing)})
    survey = words("told_survey", files=len(results.record.files), lines=len(results.lines))
    antennas = words("told_antennas", mhz=naming.listed(f"{mhz:g}" for mhz in frequencies)) * bool(
        frequencies
    )
    values = [file.permittivity.value for file in files if file.permittivity.value]
    ends = dict.fromkeys(f"{end(values):.3g}" for end in (min, max) if values)
    depth = words("told_depth", values="\N{EN DASH}".join(ends)) if values else words("told_no_depth")
    return [words("space").join(filter(None, (survey, antennas, words("told_processing")))), depth]


def files(results: Results, naming: Naming) -> Table:
    rows: list[Sequence[Cell]] = []
    for line in results.lines:
        for index in line.track.indices:
            file, one = results.record.files[index], results.files.get(index)
            facts = _facts(one, naming.words) if one else (None, naming.words("gap_failed"), None, None, None)
            rows.append(
                (file.entry.told(naming.words), naming.line(line) if line.track.position else "", *facts)
            )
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
    if not (timing := file.timing):
        return file.shape[1], words("image"), distance, None, None
    antenna = words(
        "antenna_stated" if file.antenna_mhz else "antenna_estimated", mhz=f"{timing.antenna_mhz:g}"
    )
    is_usual = file.antenna_offset_m is None
    antenna += words("offset_usual" if is_usual else "offset_stated", offset=f"{timing.antenna_offset_m:.2f}")
    antenna += words("polarity_given") * bool(entry.sign)
    antenna = words("timed_image") if file.is_image else antenna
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

    grades, written = listed(rules.grades), naming.chainage
    rows: list[tuple[str, str]] = [
        (words("program"), f"gpr-toolkit {record.program}"),
        (words("model"), f"{model.name} ({model.digest[:12]})"),
        (words("trained_on"), words.description(model.trained_on)),
        (words("threshold"), f"{model.threshold:g}"),
        (words("processing"), words("processing_steps")),
        (words("survey_file"), survey.sources[0].name if survey.sources else ""),
        (words("design_table"), survey.design.name),
    ]
    rows += [(words("design_column"), column.told(words)) for column in survey.design.columns]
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
    if survey.tunnel.pours:
        rows.append((words("acceptance_rule"), _criteria_told(rules.criteria, naming)))
    return Table.of(words, "method", {"setting": None, "value": None}, (row for row in rows if row[1]))


def _criteria_told(criteria: Criteria, naming: Naming) -> str:
    shares = {name: f"{100 * value:g}%" for name, value in asdict(criteria).items()}
    grade = naming.grades[min(criteria.worst_grade, len(naming.grades) - 1)]
    defects = naming.words("no_defect" if criteria.worst_grade < 0 else "no_defect_over", grade=grade)
    return naming.words("criteria", **shares, cover=f"{100 * criteria.least_cover_m:g}", defects=defects)
