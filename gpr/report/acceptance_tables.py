"""The tables of pours, of bodies, of grout and of where to drill."""

from collections.abc import Iterator, Sequence

from gpr.acceptance import Acceptance
from gpr.acceptance.bodies import LEAST_WIDTH_M, Body, Quantity
from gpr.acceptance.pours import Pour, Reason
from gpr.report.naming import Naming
from gpr.report.table import PLACE, Cell, Estimate, Table, Tag, estimate, hundredfold, per_cent, per_cent_text
from gpr.report.tables import SHARE_COLUMNS, share_cells
from gpr.survey.survey import Survey
from gpr.survey.tunnel import USUAL_ANGLES_DEG

POUR_TONES = {"accepted": "good", "rejected": "bad", "undecided": "unknown"}
_SPAN: dict[str, int | None] = {"from": PLACE, "to": PLACE}
_QUANTITY: dict[str, int | None] = {"area_m2": 1, "volume_m3": 2, "remark": None}


def reasons_told(pour: Pour, naming: Naming) -> str:
    """Why it is rejected, or else why it is undecided. Lines with the same reason are named together."""
    words, told = naming.words, []
    lines: dict[str, dict[str, None]] = {}
    for reason in pour.reasons:
        if reason.rejects == (pour.verdict == "rejected"):
            lines.setdefault(_reason_told(reason, naming), {})[reason.position] = None
    for text, alike in lines.items():
        named = [naming.position(position) for position in alike if position]
        positions = words("all_lines") if len(named) == len(pour.positions) > 1 else naming.listed(named)
        told.append(words("on_lines", text=text, lines=positions) if positions else text)
    return words("semicolon").join(told)


def _reason_told(reason: Reason, naming: Naming) -> str:
    values: dict[str, object] = {}
    if defect := reason.defect:
        grade = "" if defect.grade is None else naming.grades[defect.grade]
        values = {"number": defect.number, "label": defect.label, "grade": grade}
    for name, value in (("value", reason.value), ("limit", reason.limit)):
        if value is not None:
            values |= {
                name: f"{value:g}",
                f"{name}_cm": f"{100 * value:.1f}",
                f"{name}_pc": per_cent_text(value),
            }
    return naming.words(f"pour_{reason.key}", **values)


def reservations(quantity: Quantity, naming: Naming) -> Iterator[str]:
    """Why its upper bound may be too low."""
    if not quantity.is_bounded:
        yield naming.words("most_assumed")
    if quantity.unmeasured:
        yield naming.words("no_height", numbers=naming.listed(quantity.unmeasured))


class AcceptanceTables:
    def __init__(self, acceptance: Acceptance, survey: Survey, naming: Naming) -> None:
        self._acceptance, self._tunnel, self._naming, self._words = (
            acceptance,
            survey.tunnel,
            naming,
            naming.words,
        )
        #: `pour` or `ring`, as the phrases' keys have it.
        self.kind = survey.tunnel.pours.kind if survey.tunnel.pours else "pour"

    def _span(self, stretch: Pour | Body) -> tuple[Cell, Cell]:
        return self._naming.chainage(stretch.start), self._naming.chainage(stretch.end, is_end=True)

    def verdicts(self) -> Table:
        rows = [
            (
                pour.number,
                *self._span(pour),
                Tag(self._words(f"pour_{pour.verdict}"), POUR_TONES[pour.verdict]),
                reasons_told(pour, self._naming),
            )
            for pour in self._acceptance.pours
        ]
        columns = {f"{self.kind}_no": 0, **_SPAN, "verdict": PLACE, "why": None}
        return Table.of(self._words, f"{self.kind}_verdicts", columns, rows, self._words("pours_help"))

    def measures(self) -> Table:
        rows = [
            (
                pour.number,
                per_cent(pour.assessed_share, 0),
                self._naming.listed(defect.number for defect in pour.defects) or None,
                self._naming.grade_tag(pour.worst_grade),
                *map(hundredfold, (pour.design_m, pour.mean_m, pour.least_m)),
                *share_cells(pour.shares),
                *map(hundredfold, (pour.rebar.spacing_m, pour.rebar.cover_m, pour.arches.spacing_m)),
            )
            for pour in self._acceptance.pours
        ]
        columns = {f"{self.kind}_no": 0, "assessed_pc": 0, "defect_numbers": None, "worst_grade": PLACE}
        columns |= {"design_cm": 1, "mean_cm": 1, "least_cm": 1, **SHARE_COLUMNS}
        columns |= {"rebar_spacing_cm": 0, "cover_cm": 1, "arch_spacing_cm": 0}
        return Table.of(self._words, f"{self.kind}_measures", columns, rows, self._words("measures_help"))

    def bodies(self) -> Table:
        def row(body: Body) -> Sequence[Cell]:
            members, naming = body.members, self._naming
            return (
                f"B{body.number}",
                naming.listed(member.defect.number for member in members),
                naming.listed(dict.fromkeys(member.defect.label for member in members)),
                naming.listed(
                    dict.fromkeys(naming.position(member.line.track.position) for member in members)
                ),
                *self._span(body),
                Estimate(
                    None,
                    members[-1].least_arc_m[1] - members[0].least_arc_m[0],
                    members[-1].most_arc_m[1] - members[0].most_arc_m[0],
                ),
                *self._quantity(Quantity.of(members)),
            )

        columns = {"body": PLACE, "defect_numbers": None, "class": PLACE, "line": None, **_SPAN, "width_m": 1}
        rows = map(row, self._acceptance.bodies)
        return Table.of(self._words, "bodies", columns | _QUANTITY, rows, self.assumptions())

    def assumptions(self) -> str:
        tunnel, told = self._tunnel, self._words("bodies_help", least=f"{LEAST_WIDTH_M:g}")
        if tunnel.radius_m and USUAL_ANGLES_DEG.keys() - tunnel.arcs_m.keys():
            told += self._words("space") + self._words("usual_angles", radius=f"{tunnel.radius_m:g}")
        return told

    def grout(self) -> Table:
        rows: list[Sequence[Cell]] = [
            (str(pour.number), *self._span(pour), *self._quantity(pour.grout))
            for pour in self._acceptance.pours
            if pour.grout
        ]
        if rows and (total := self._acceptance.grout):
            rows.append((self._words("whole_survey"), "", "", *self._quantity(total)))
        columns = {f"{self.kind}_no": PLACE, **_SPAN, **_QUANTITY}
        return Table.of(self._words, "grout", columns, rows, self._words("grout_help"))

    def _quantity(self, quantity: Quantity) -> tuple[Cell, ...]:
        volume = quantity.volume_m3 and Estimate(None, *quantity.volume_m3)
        return (
            Estimate(None, *quantity.area_m2),
            volume,
            self._words("space").join(reservations(quantity, self._naming)),
        )

    def drilling(self) -> Table:
        rows = [
            (
                defect.number,
                self._naming.line(hole.line),
                self._naming.place(hole.line, hole.at, digits=2),
                self._naming.class_tag(defect.label),
                self._naming.grade_tag(defect.grade),
                estimate(defect.top_m, (defect.least_top_m, defect.most_top_m)),
                None if defect.origin == "drawn" else defect.score,
                self._words(f"drill_{hole.why}"),
            )
            for hole in self._acceptance.holes
            for defect in [hole.defect]
        ]
        columns = {"no": 0, "line": None, "at": PLACE, "class": None, "grade": PLACE, "top_m": 2, "score": 2}
        return Table.of(self._words, "drilling", columns | {"why": None}, rows, self._words("drilling_help"))
