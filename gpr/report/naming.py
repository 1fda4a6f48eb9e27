"""How the report names lines, places and classes."""

from dataclasses import dataclass

from gpr.phrases import Translator
from gpr.survey.chainage import Alignment
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.positions import position_title

#: They stand out on grey, and apart to colour-blind eyes.
_COLOURS = {"BM": "#f0d722", "YBM": "#ff9d00", "TK": "#f07fd0", "KD": "#ff4b3e", "CS": "#2fb8f5"}
#: For the classes of a user's own model, in turn.
_MORE_COLOURS = ("#b5f03c", "#9d8cff", "#3ff0e0", "#ffc9a3", "#ff6f9c", "#d6b36b", "#a8c8ff")


@dataclass(frozen=True)
class Naming:
    words: Translator
    alignment: Alignment
    classes: tuple[str, ...]

    @classmethod
    def of(cls, results: Results, language: str | None = None) -> "Naming":
        survey = results.record.survey
        return cls(Translator(language or survey.language), survey.alignment, results.classes)

    def colour(self, label: str) -> str:
        others = [name for name in self.classes if name not in _COLOURS]
        return _COLOURS.get(label) or _MORE_COLOURS[others.index(label) % len(_MORE_COLOURS)]

    def line_parts(self, line: LineResult) -> list[str]:
        position, detail = position_title(line.track.position, self.words.language), line.track.detail
        return [position, f"({detail})"] if position and detail else [position or detail]

    def line(self, line: LineResult) -> str:
        return " ".join(self.line_parts(line))

    def label(self, label: str) -> str:
        return f"{label} {self.words.class_name(label)}".strip()

    def place(self, line: LineResult, at: float | None, is_end: bool = False) -> str | None:
        if at is None:
            return None
        if line.track.unit == "chainage":
            return self.alignment.written(at, is_end=is_end)
        if line.has_metres:
            return f"{at:.2f} m"
        is_image = any(file.is_image for file in line.owned)
        return self.words("pixel_at" if is_image else "trace_at", trace=round(at))

    def ends(self, line: LineResult, start: float | None, end: float | None) -> tuple[str | None, str | None]:
        return self.place(line, start), self.place(line, end, is_end=True)

    def defect_ends(self, line: LineResult, defect: Defect) -> tuple[str | None, str | None]:
        if defect.is_placed:
            return self.ends(line, defect.start, defect.end)
        box = defect.parts[0].finding
        return self.words("trace_at", trace=round(box.x0)), self.words("trace_at", trace=round(box.x1))
