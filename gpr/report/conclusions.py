"""The survey in a few figures and sentences."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple

from gpr.acceptance import Acceptance
from gpr.acceptance.drilling import by_severity
from gpr.acceptance.pours import pooled_shares
from gpr.report.acceptance_tables import reservations
from gpr.report.naming import Naming
from gpr.report.table import DASH, Estimate, cell_text, estimate, per_cent_text
from gpr.survey.grading.antennas import best_sections, by_position
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.sections import Section
from gpr.survey.grading.thickness import Shares


def headline_figures(results: Results, naming: Naming) -> list[tuple[str, str]]:
    """Each value with what it is."""
    words, lines, measured = naming.words, results.lines, _measured(results)
    length_m, shares = sum(line.length for line in measured), _shares(results)
    count, assessed = sum(len(line.defects) for line in lines), sum(line.assessed for line in lines)
    # A share of what is partly of unknown length would flatter.
    is_partial = 0 < len(measured) < len(lines)
    surveyed = words(
        "surveyed_partly" if is_partial else "surveyed", measured=len(measured), count=len(lines)
    )
    figures = [
        (f"{length_m:,.0f} m" if length_m else None, surveyed),
        (
            per_cent_text(assessed / length_m) if length_m and not is_partial else None,
            words("assessed_share"),
        ),
        (f"{count:,}" if count or assessed else None, words("defects_found")),
        (per_cent_text(shares.measured) if length_m else None, words("measured_share")),
        (None if shares.passed is None else per_cent_text(shares.passed), words("pass_share")),
    ]
    return [(value or DASH, text) for value, text in figures]


def conclusions(results: Results, acceptance: Acceptance, naming: Naming) -> list[str]:
    if not results.files:
        return [naming.words("nothing_assessed")]
    topics = (
        _pours(results, acceptance, naming),
        _defects(results, naming),
        _thickness(results, naming),
        _steel(results, naming),
        _grout(acceptance, naming),
        _coverage(results, naming),
    )
    return [text for sentences in topics if (text := naming.words("space").join(sentences))]


def _measured(results: Results) -> list[LineResult]:
    return [line for line in results.lines if line.has_metres and line.extent]


def _sections(results: Results) -> list[Section]:
    """Where several antennas ran over a position, each quantity is from the one that sees it best."""
    lines, survey = _measured(results), results.record.survey
    shared = [own for own in by_position(lines).values() if len(own) > 1]
    sections = [s for line in lines if not any(line in own for own in shared) for s in line.sections]
    for own in shared:
        edges = sorted({end for line in own for s in line.sections for end in (s.start, s.end)})
        sections += best_sections(own, edges, survey)
    return sections


def _shares(results: Results) -> Shares:
    return pooled_shares([(section.shares, section.end - section.start) for section in _sections(results)])


def _pours(results: Results, acceptance: Acceptance, naming: Naming) -> Iterator[str]:
    words, survey = naming.words, results.record.survey
    if not (acceptance.pours and survey.tunnel.pours):
        return
    counts = Counter(pour.verdict for pour in acceptance.pours)
    values = {verdict: counts[verdict] for verdict in ("accepted", "rejected", "undecided")}
    yield words(f"said_{survey.tunnel.pours.kind}s", count=counts.total(), **values)
    if counts["rejected"]:
        yield words(
            "said_rejected",
            numbers=naming.listed(p.number for p in acceptance.pours if p.verdict == "rejected"),
        )
    if named := [naming.position(position) for position in acceptance.pours[0].positions if position]:
        yield words("said_positions", lines=naming.listed(named))
    if not survey.rules.name:
        yield words("said_example_rules")


def _defects(results: Results, naming: Naming) -> Iterator[str]:
    words, ranked = naming.words, by_severity(results)
    if not ranked:
        yield words("none_found" if any(line.assessed for line in results.lines) else "none_assessed")
        return
    counts = Counter(defect.label for _, defect in ranked)
    classes = (words("class_count", label=naming.label(label), count=n) for label, n in counts.most_common())
    yield words("said_defects", count=f"{len(ranked):,}", classes=naming.listed(classes))
    line, worst = ranked[0]
    if worst.grade is not None:
        start, end = naming.defect_ends(line, worst)
        place = {"line": naming.line(line), "start": start, "end": end}
        grade = naming.grades[worst.grade]
        yield words("said_worst", number=worst.number, label=naming.label(worst.label), grade=grade, **place)
        yield words("grade_order", mildest=naming.grades[0], worst=naming.grades[-1])


def _thickness(results: Results, naming: Naming) -> Iterator[str]:
    words, (measured, passed, failed, undecided) = naming.words, astuple(_shares(results))
    if not _measured(results):
        return
    yield words("said_measured", share=per_cent_text(measured))
    if passed is None or failed is None or undecided is None:
        yield words("said_no_rate")
    else:
        shares = {"passed": per_cent_text(passed), "failed": f"{failed:.1%}", "undecided": f"{undecided:.1%}"}
        yield words("said_rate", **shares)
    if thin := [(line, stretch) for line in results.lines for stretch in line.thin]:
        line, worst = min(thin, key=lambda pair: pair[1].least_m / pair[1].design_m)
        start, end = naming.ends(line, worst.start_m, worst.end_m)
        least, bounds = cell_text(estimate(worst.least_m, worst.least_range_m, 100), 1)
        sizes = {"least": least, "range": bounds, "design": f"{100 * worst.design_m:.1f}"}
        sizes["length"] = f"{results.record.survey.rules.least_thin_m:g}"
        yield words("said_thin", count=len(thin), line=naming.line(line), start=start, end=end, **sizes)


def _steel(results: Results, naming: Naming) -> Iterator[str]:
    sections = _sections(results)
    for kind in ("rebar", "arches"):
        counts = [getattr(section, kind) for section in sections]
        if verdicts := Counter(count.verdict for count in counts if count.design_spacing_m):
            values = {verdict: verdicts[verdict] for verdict in ("as_designed", "too_few", "not_counted")}
            yield naming.words(f"said_{kind}", count=verdicts.total(), **values)


def _grout(acceptance: Acceptance, naming: Naming) -> Iterator[str]:
    if (grout := acceptance.grout) and grout.volume_m3:
        yield naming.words("said_grout", volume=cell_text(Estimate(None, *grout.volume_m3), 2)[0])
        yield from reservations(grout, naming)


def _coverage(results: Results, naming: Naming) -> Iterator[str]:
    measured = _measured(results)
    length_m = sum(line.length for line in measured)
    if (unassessed_m := length_m - sum(line.assessed for line in measured)) >= 0.05:
        yield naming.words("said_unassessed", length=f"{unassessed_m:,.1f}", whole=f"{length_m:,.1f}")
    if failed := sum(bool(file.error) for file in results.record.files):
        yield naming.words("said_failed", count=failed)
