"""How the report names lines, places, classes and grades."""

from collections.abc import Iterable
from dataclasses import dataclass

from gpr.phrases import Translator
from gpr.report.table import Tag
from gpr.survey.chainage import Alignment
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.positions import position_title

#: They stand out on grey, and apart to colour-blind eyes.
_COLOURS = {"BM": "#f0d722", "YBM": "#ff9d00", "TK": "#f07fd0", "KD": "#ff4b3e", "CS": "#2fb8f5"}
#: For the classes of a user's own model, in turn.
_MORE_COLOURS = ("#b5f03c", "#9d8cff", "#3ff0e0", "#ffc9a3", "#ff6f9c", "#d6b36b", "#a8c8ff")
_MOST_LISTED = 12


@dataclass(frozen=True)
class Naming:
    words: Translator
    alignment: Alignment
    classes: tuple[str, ...]
    #: From the mildest to the worst.
    grades: tuple[str, ...]

    @classmethod
    def of(cls, results: Results, language: str | None = None) -> "Naming":
        survey = results.record.survey
        words = Translator(language or survey.language)
        return cls(words, survey.alignment, results.classes, survey.rules.grades)

    def colour(self, label: str) -> str:
        others = [name for name in self.classes if name not in _COLOURS]
        return _COLOURS.get(label) or _MORE_COLOURS[others.index(label) % len(_MORE_COLOURS)]

    def position(self, name: str) -> str:
        return position_title(name, self.words.language)

    def line_parts(self, line: LineResult) -> list[str]:
        position, detail = self.position(line.track.position), line.track.told(self.words)
        return [position, f"({detail})"] if position and detail else [position or detail]

    def line(self, line: LineResult) -> str:
        return " ".join(self.line_parts(line))

    def label(self, label: str) -> str:
        return f"{label} {self.words.class_name(label)}".strip()

    def class_tag(self, label: str) -> Tag:
        return Tag(self.label(label), colour=self.colour(label))

    def grade_tag(self, grade: int | None) -> Tag | None:
        if grade is None:
            return None
        return Tag(self.grades[grade], f"grade{round(3 * grade / max(len(self.grades) - 1, 1))}")

    def listed(self, values: Iterable[object]) -> str:
        """Cut short if they are many."""
        texts = list(map(str, values))
        more = ["\N{HORIZONTAL ELLIPSIS}"] * (len(texts) > _MOST_LISTED)
        return self.words("separator").join([*texts[:_MOST_LISTED], *more])

    def chainage(self, at_m: float, is_end: bool = False, digits: int = 1) -> str:
        return self.alignment.written(at_m, digits, is_end, self.words)

    def place(self, line: LineResult, at: float | None, is_end: bool = False, digits: int = 1) -> str | None:
        if at is None:
            return None
        if line.track.unit == "chainage":
            return self.chainage(at, is_end, digits)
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
