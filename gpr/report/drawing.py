"""The unrolled plan as a DXF, in metres: x is the chainage, and y the arc to the left of the crown."""

import io
import re
from collections.abc import Sequence

import ezdxf
import numpy as np
from ezdxf import zoom
from ezdxf.enums import TextEntityAlignment
from PIL import ImageColor

from gpr.plot.axes import round_step
from gpr.report.charts import COLOURS, plan_lines
from gpr.report.content import Content
from gpr.report.word_markup import legal
from gpr.survey.grading.coverage import blind_spans, doubtful_spans
from gpr.survey.grading.results import LineResult

#: Lines lie this far apart where the survey gives no section. The drawing says so.
_LANE_M = 3.0
#: The width at which what was found on a line is drawn, and the height of text.
_BAND_M, _TEXT_M = 0.3, 0.35
#: Those with no colour are black on white, and white on black.
_LAYERS = {
    "LINES": None, "CHAINAGE": COLOURS["unassessed"], "POURS": COLOURS["measured"], "TEXT": None,
    "DRILL": None, "UNASSESSED": COLOURS["unassessed"], "DOUBTFUL": "#c99a2e",
    "THIN": COLOURS["under_design"], "BODIES": None,
}  # fmt: skip
_MEANINGS = {"UNASSESSED": "unassessed", "DOUBTFUL": "doubtful", "THIN": "under_design", "DRILL": "drilling"}
_MOST_TICKS = 2000


def plan_drawing(content: Content) -> bytes:
    plan = _Plan(content)
    notes = [content.cover.get("title", content.words("title"))]
    notes += [content.cover[key] for key in ("tunnel", "number", "status") if key in content.cover]
    plan.draw(notes)
    text = io.StringIO()
    plan.document.write(text)
    return plan.document.encode(text.getvalue())


def _literal(text: str) -> str:
    """CAD programs read `%%d`, `^J` and `\\U+00B0` as codes."""
    text = " ".join(legal(text).split()).replace("^", "^ ")
    text = re.sub("%{2,}", lambda found: "%%%" * len(found[0]), text)
    return re.sub(r"\\(?=[UM]\+)", r"\\U+005C", text, flags=re.IGNORECASE)


class _Plan:
    def __init__(self, content: Content) -> None:
        self._content, self._naming, self._words = content, content.naming, content.words
        self.document = ezdxf.new("R2010", units=ezdxf.units.M)
        self.document.styles.get("Standard").dxf.font = (
            "simhei.ttf" if self._words.language == "zh" else "arial.ttf"
        )
        self._space = self.document.modelspace()
        self._class_layers: dict[str, str] = {}
        for name, colour in _LAYERS.items():
            self._add_layer(name, colour)
        for label in self._naming.classes:
            name = re.sub(r"[^\w-]", "_", label)[:200]
            while name in self.document.layers:
                name += "_"
            self._add_layer(name, self._naming.colour(label))
            self._class_layers[label] = name

    def _add_layer(self, name: str, colour: str | None) -> None:
        layer = self.document.layers.add(name)
        if colour:
            layer.rgb = ImageColor.getrgb(colour)[:3]

    def draw(self, notes: list[str]) -> None:
        results, words = self._content.results, self._words
        tunnel, placed = results.record.survey.tunnel, plan_lines(results, "chainage")
        arcs_m = [tunnel.arc_m(line.track.position) for line in placed]
        is_to_scale = bool(placed) and None not in arcs_m
        ys = [-arc_m if is_to_scale and arc_m is not None else -_LANE_M * i for i, arc_m in enumerate(arcs_m)]
        left = min((line.extent[0] for line in placed if line.extent), default=0.0)
        top = max(ys, default=0) + _LANE_M / 2
        if placed:
            self._sheet(placed, ys, 0.0)
            self._pours(top, min(ys) - _LANE_M / 2)
        if is_to_scale:
            self._bodies()
        if unplaced := plan_lines(results, "metres"):
            first = min(ys, default=2 * _LANE_M) - 2 * _LANE_M
            self._sheet(unplaced, [first - _LANE_M * i for i in range(len(unplaced))], left)
        notes.append(words("drawing_to_scale" if is_to_scale else "drawing_along", width=f"{_BAND_M:g}"))
        if left_out := plan_lines(results, "traces"):
            notes.append(
                words("drawing_left_out", lines=self._naming.listed(map(self._naming.line, left_out)))
            )
        notes.append(self._naming.listed(map(self._naming.label, self._naming.classes)))
        notes.append(self._naming.listed(f"{layer}: {words(key)}" for layer, key in _MEANINGS.items()))
        for index, note in enumerate(reversed(notes)):
            self._text(note, left, top + 2 + 2 * _TEXT_M * index, "TEXT", TextEntityAlignment.BOTTOM_LEFT)
        zoom.center(self._space, (left + 20, top - 8), (60, 40))

    def _sheet(self, lines: Sequence[LineResult], ys: Sequence[float], origin: float) -> None:
        ends = [end for line in lines for end in line.extent or ()]
        low, high, top, bottom = min(ends), max(ends), max(ys) + _LANE_M / 2, min(ys) - _LANE_M / 2
        step_m = max(round_step(high - low, _MOST_TICKS), min(round_step(high - low, 8), 10))
        shifts_m = {s.shift_m: (s.from_m, s.to_m) for s in self._naming.alignment.stretches}
        for shift_m, (from_m, to_m) in (
            shifts_m if lines[0].track.unit == "chainage" else {0.0: (low, high)}
        ).items():
            first, last = (max(low, from_m) + shift_m) / step_m, (min(high, to_m) + shift_m) / step_m
            for at_m in (np.arange(np.ceil(first), np.floor(last) + 1) * step_m - shift_m).tolist():
                self._line((origin + at_m, bottom), (origin + at_m, bottom - _TEXT_M), "CHAINAGE")
                written = self._naming.place(lines[0], at_m, at_m == to_m, digits=int(step_m < 1)) or ""
                self._text(
                    written, origin + at_m, bottom - 1.5 * _TEXT_M, "CHAINAGE", TextEntityAlignment.TOP_CENTER
                )
        self._box(origin + low, origin + high, bottom, top, "CHAINAGE")
        for index, (line, y) in enumerate(zip(lines, ys, strict=True)):
            # A second antenna's line is drawn beside the first, and its defects where they lie.
            beside = y - 2 * _BAND_M * ys[:index].count(y)
            name = self._naming.line(line)
            self._text(name, origin + low - _TEXT_M, beside, "LINES", TextEntityAlignment.MIDDLE_RIGHT)
            self._lane(line, origin, beside)
            self._defects(line, origin, y)

    def _lane(self, line: LineResult, origin: float, y: float) -> None:
        (low, high), half = line.extent or (0, 0), _BAND_M / 2
        self._line((origin + low, y), (origin + high, y), "LINES")
        for layer, spans in (("UNASSESSED", blind_spans(line.gaps)), ("DOUBTFUL", doubtful_spans(line.gaps))):
            for start, end in (origin + spans).tolist():
                self._box(start, end, y - half, y + half, layer, "ANSI31")
        for thin in line.thin:
            self._box(
                origin + thin.start_m, origin + thin.end_m, y - half - 0.15, y - half - 0.05, "THIN", "SOLID"
            )

    def _defects(self, line: LineResult, origin: float, y: float) -> None:
        half = _BAND_M / 2
        for defect in (defect for defect in line.defects if defect.is_placed):
            layer, start, end = self._class_layers[defect.label], origin + defect.start, origin + defect.end
            grade = "" if defect.grade is None else self._naming.grades[defect.grade]
            self._box(start, end, y - half, y + half, layer, "SOLID")
            self._text(f"{defect.number} {defect.label} {grade}", (start + end) / 2, y + half + 0.1, layer)
        for hole in (hole for hole in self._content.acceptance.holes if hole.line is line):
            self._space.add_circle((origin + hole.at, y), 0.8 * half, {"layer": "DRILL"})

    def _pours(self, top: float, bottom: float) -> None:
        for pour in self._content.acceptance.pours:
            self._box(pour.start, pour.end, bottom, top, "POURS")
            middle, verdict = (pour.start + pour.end) / 2, self._words(f"pour_{pour.verdict}")
            height_m = min(_TEXT_M, (pour.end - pour.start) / 9)
            self._text(str(pour.number), middle, top + 0.2 + 1.5 * height_m, "POURS")
            self._text(verdict, middle, top + 0.15, "POURS", height_m=height_m)

    def _bodies(self) -> None:
        """Each at its least width."""
        for body in self._content.acceptance.bodies:
            if len(body.members) > 1:
                for member in body.members:
                    left_m, right_m = member.least_arc_m
                    self._box(member.defect.start, member.defect.end, -right_m, -left_m, "BODIES")
                first = body.members[0]
                middle = (first.defect.start + first.defect.end) / 2
                self._text(f"B{body.number}", middle, 0.1 - first.least_arc_m[1], "BODIES")

    def _line(self, start: tuple[float, float], end: tuple[float, float], layer: str) -> None:
        self._space.add_line(start, end, {"layer": layer})

    def _box(self, left: float, right: float, bottom: float, top: float, layer: str, fill: str = "") -> None:
        corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
        self._space.add_lwpolyline(corners, close=True, dxfattribs={"layer": layer})
        if fill:
            hatch = self._space.add_hatch(ezdxf.const.BYLAYER, {"layer": layer})
            hatch.paths.add_polyline_path(corners)
            if fill != "SOLID":
                hatch.set_pattern_fill(fill, ezdxf.const.BYLAYER, scale=0.04)

    def _text(
        self,
        text: str,
        x: float,
        y: float,
        layer: str,
        align: TextEntityAlignment = TextEntityAlignment.BOTTOM_CENTER,
        height_m: float = _TEXT_M,
    ) -> None:
        # That colour is black on a white ground. The classes' own are too pale to read.
        entity = self._space.add_text(
            _literal(text), height=height_m, dxfattribs={"layer": layer, "color": ezdxf.colors.WHITE}
        )
        entity.set_placement((x, y), align=align)
