"""The whole job: files in, results and a report out.

Each job imports its own packages when it runs, so that images of parts do not wait for the radar side.
"""

import os
from collections.abc import Iterable
from dataclasses import fields, replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gpr.errors import MistakesError, OptionError, blaming
from gpr.monitor import Monitor
from gpr.options import LANGUAGES, LEAST_THRESHOLD, POLARITIES, WRAPS, ReadOptions
from gpr.phrases import Translator
from gpr.results import Report
from gpr_utils.cpus import cpu_count

if TYPE_CHECKING:
    from gpr.review.folder import OutputFolder
    from gpr.survey.inference.files import ModelInfo
    from gpr.survey.survey import Survey

AnyPath = str | os.PathLike[str]


def detect(
    inputs: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    model: AnyPath = "tunnel",
    threshold: float | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    language: str | None = None,
    rules: AnyPath | None = None,
    polarity: str | None = None,
    wrap: str | None = None,
    monitor: Monitor | None = None,
    **read_options: Any,
) -> Report:
    """Find defects, thickness and steel, or pass and reject images of parts, and write the report.

    Only what has changed since the last call on `out` is done again. A file that fails is warned of and
    listed in the result's `errors`; a mistake that stops the whole job raises `InputError`. Long surveys run
    in several processes, so a script calls this under `if __name__ == "__main__":`.

    inputs: radar files, images, folders of them, or a survey.toml.
    out: the folder for the report and the tables.
    model: `tunnel`, `magnet`, or a model file.
    threshold: the lowest score reported; by default, the model's.
    jobs: how many CPUs to use; by default, all.
    cluster: the address of a Dask scheduler whose workers do the inference.
    language: of the report, `en` or `zh`; by default, the survey's.
    rules: a rule file for the grades, in place of the survey's.
    polarity: `positive` or `negative`, the sign of the direct wave's main peak, if it is measured wrongly.
    wrap: `x` or `y`, the axis along which images show an unrolled cylinder.
    monitor: is told of progress and problems.
    read_options: those of `gpr.open_line`, such as `dx_m` and `permittivity`.

        report = gpr.detect("survey.toml", "out")
        for defect in report.defects:
            print(defect.label, defect.length_m, defect.top_m)
    """
    from gpr.models import load_predictor, model_path

    names = [os.fspath(one) for one in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    if not names:
        raise OptionError("there are no inputs; give radar files, folders or a survey.toml")
    if threshold is not None and not LEAST_THRESHOLD <= threshold <= 1:
        raise OptionError(f"threshold is {threshold}, but must be from {LEAST_THRESHOLD} to 1", "threshold")
    if jobs is not None and jobs < 1:
        raise OptionError(f"jobs is {jobs}, but must be at least 1", "jobs")
    _check_choice("language", language, LANGUAGES)
    _check_choice("polarity", polarity, POLARITIES)
    _check_choice("wrap", wrap, WRAPS)
    for name in read_options:
        _check_choice("a reading option", name, [field.name for field in fields(ReadOptions)])
    reading = ReadOptions(**read_options)
    reading = replace(reading, layout=Path(reading.layout) if reading.layout else None)
    out, jobs, monitor = Path(out), jobs or cpu_count(), monitor or Monitor()
    with blaming("model"):
        path = model_path(os.fspath(model))
        predictor = load_predictor(path, threads=1)

    if predictor.card.framing and "recipe" not in predictor.card.preprocessing:
        from gpr.parts.inspection import inspect_parts
        from gpr.parts.judging import Inspector

        if rules or polarity or reading != ReadOptions():
            raise OptionError(
                "Images of parts take only --threshold, --jobs, --cluster, --language and --wrap."
            )
        with blaming("model"):
            inspector = Inspector.of(path, predictor, threshold, wrap)
        return inspect_parts(names, inspector, out, jobs, language, monitor, cluster)

    from gpr.lining.model import Model
    from gpr.survey.from_inputs import survey_of
    from gpr.survey.inference.files import model_info

    if wrap:
        raise OptionError("--wrap is for a model that inspects images of parts.")
    with blaming("model"):
        info = model_info(os.fspath(model), Model.of(path, predictor, 1), threshold)
    rules = Path(rules) if rules else None
    survey, mistakes = survey_of(names, out, reading, info.classes, rules, language, polarity, monitor)
    return _inspect_tunnel(survey, mistakes, info, out, jobs, cluster, monitor)


def rewrite_report(
    out: AnyPath,
    *,
    language: str | None = None,
    rules: AnyPath | None = None,
    issue: bool = False,
    with_unreviewed: bool = False,
    to: Iterable[str] = (),
    template: AnyPath | None = None,
    monitor: Monitor | None = None,
) -> Report:
    """Write the report again from an output folder and its review, with no raw file and no model.

    language, rules: replace those that the folder holds.
    issue: also freeze the report as the next revision.
    with_unreviewed: issue it although some findings have no verdict.
    to: further formats to write, of `docx` and `dxf`.
    template: a Word template in place of the packaged one.
    """
    from gpr.parts.inspection import holds_parts, rewrite_parts_report
    from gpr.review import issuing
    from gpr.review.folder import OutputFolder
    from gpr.survey.inference.store import Store
    from gpr.survey.rules import load_rules

    _check_choice("language", language, LANGUAGES)
    if with_unreviewed and not issue:
        raise OptionError("--with-unreviewed goes with --issue.")
    to = (to,) if isinstance(to, str) else tuple(to)
    if template and not ("docx" in to or issue):
        raise OptionError("--template goes with --to docx or --issue.")
    if holds_parts(Path(out)):
        if rules or issue or to:
            raise OptionError("A report on parts takes only --language.")
        return rewrite_parts_report(Path(out), language)
    store, mistakes = Store(Path(out)), list[str]()
    with blaming("out"):
        store.load()  # before the lock, which would leave a folder in one that is not ours
    with store.locked():
        record = store.load()
        graded = load_rules(Path(rules), record.model.classes, mistakes) if rules else record.survey.rules
        if mistakes:
            raise MistakesError(*mistakes)
        survey = replace(record.survey, language=language or record.survey.language, rules=graded)
        store.save(record := replace(record, survey=survey))
        report = _publish(folder := OutputFolder(store.out, record), monitor or Monitor(), to, template)
        return replace(report, issued=issuing.issue(folder, with_unreviewed)) if issue else report


def _check_choice(name: str, value: str | None, known: Iterable[str]) -> None:
    if value is not None and value not in known:
        from gpr.io.user_text import suggestion

        raise OptionError(f"{name} cannot be {value!r}; {suggestion(str(value), known)}")


def _inspect_tunnel(
    survey: "Survey",
    mistakes: list[str],
    model: "ModelInfo",
    out: Path,
    jobs: int,
    cluster: str | None,
    monitor: Monitor,
) -> Report:
    from gpr.report.outputs import OUTPUT_NAMES
    from gpr.review.folder import OutputFolder
    from gpr.survey.grading.overlaps import overlap_mistakes
    from gpr.survey.inference.batch import infer_files
    from gpr.survey.inference.files import open_files
    from gpr.survey.inference.hyperbola_fits import with_hyperbola_fits
    from gpr.survey.inference.store import Record, Store

    outputs = [out / name for name in OUTPUT_NAMES]
    read = {path.resolve() for path in (*survey.sources, *(entry.path for entry in survey.entries))}
    clashes = [
        f"the output {path} would overwrite an input; choose another output folder"
        for path in outputs
        if path.resolve() in read
    ]
    for column in survey.design.columns:
        monitor.status(f"{survey.design.name}: {column.told(Translator())}")
    opened = open_files(survey, model, jobs)
    for file in opened:
        notices = [notice.told(Translator()) for notice in file.placement.notices] if file.placement else []
        monitor.problem(file.entry.label, (*file.warnings, *notices), file.error)
    mistakes = mistakes + overlap_mistakes(survey, opened)
    if mistakes or clashes:
        raise MistakesError(*mistakes, *clashes)
    store = Store(out)
    with store.locked():
        files = with_hyperbola_fits(survey, infer_files(opened, store, jobs, cluster, monitor), store)
        # A mistyped name must not replace an earlier report with an empty one.
        if all(file.error for file in files) and any(path.exists() for path in outputs):
            return Report({file.entry.label: file.error for file in files if file.error})
        store.save(record := Record(survey, files, model, version("gpr-toolkit"), out.absolute()))
        folder = OutputFolder(out, record)
        for file in folder.now().results.files.values():
            monitor.problem(
                file.entry.label, [w for w in file.predictions.warnings if w not in file.warnings]
            )
        report = _publish(folder, monitor)
        store.tidy(record)
    return report


def _publish(
    folder: "OutputFolder", monitor: Monitor, to: tuple[str, ...] = (), template: AnyPath | None = None
) -> Report:
    from gpr.report import csv_files
    from gpr.web.pages import PAGE

    state = folder.now()
    results = state.results
    words, written = Translator(), results.record.survey.alignment.written
    for result in results.cores:
        if result.remark:
            monitor.problem(f"the core at {written(result.core.at_m)}", [words(result.remark)])
    for name, notice in results.every_notice:
        monitor.problem(name, [notice.told(words)])
    folder.write_report(to, template)
    count = sum(len(line.defects) for line in results.lines)
    unassessed_m = sum(line.length - line.assessed for line in results.lines if line.has_metres)
    summary = f"{count:,} finding{'s' * (count != 1)}"
    if state.snapshot.edits:
        summary += f", {results.verdicts['unreviewed']:,} of them unreviewed"
    if unassessed_m >= 0.05:
        summary += f"; {unassessed_m:,.1f} m were not assessed"
    return Report(
        {file.entry.label: file.error for file in results.record.files if file.error},
        summary if results.files else "Nothing was assessed",
        folder.out / PAGE,
        {Path(name).stem: folder.out / name for name in csv_files.NAMES},
        results.lines,
    )
