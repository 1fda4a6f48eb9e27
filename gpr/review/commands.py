"""An edit as the page sends it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from gpr.review.edits import Edit, SteelKind
from gpr.review.folder import OutputFolder
from gpr.review.lookup import FindingKey
from gpr.review.review import Review

_Name = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$")]
_Pair = tuple[float, float]


class Command(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    action: Literal[
        "accept", "drill", "reject", "relabel", "note", "resize", "reset", "draw", "check", "uncheck",
        "correct_back", "hide_back", "restore_back", "add_steel", "move_steel", "delete_steel", "fill_steel",
        "restore_steel", "carry_over", "discard_unused", "undo", "redo",
    ]  # fmt: skip
    tab: _Name
    request: _Name
    #: The record and the step that the tab showed when the edit was made.
    stamp: str
    seen: int = Field(ge=0, lt=1 << 62)
    line: int
    key: str = ""
    #: A class, a note or a file's name.
    text: str = ""
    span: _Pair = (0, 0)
    times: _Pair = (0, 0)
    points: list[_Pair] = []
    steel: SteelKind = "rebar"
    spacing: float = 0
    may_recalibrate: bool = False

    def carry_out(self, folder: OutputFolder) -> list[Edit]:
        """Gives what an undo or a redo has touched."""
        review = Review(
            folder, self.tab, seen=self.seen, stamp=self.stamp, request=self.request,
            may_recalibrate=self.may_recalibrate,
        )  # fmt: skip
        finding, (first, last) = FindingKey(self.line, self.key), zip(self.span, self.times, strict=True)
        match self.action:
            case "undo":
                return review.undo()
            case "redo":
                return review.redo()
            case "accept" | "drill":
                review.accept(finding, drilled=self.action == "drill")
            case "reject" | "reset":
                getattr(review, self.action)(finding)
            case "relabel" | "note":
                getattr(review, self.action)(finding, self.text)
            case "resize":
                review.resize(finding, *self.span, *self.times)
            case "draw":
                review.draw(self.line, self.text, *self.span, *self.times)
            case "correct_back":
                review.correct_back(self.line, self.points)
            case "carry_over" | "discard_unused":
                getattr(review, self.action)(self.text)
            case "check" | "uncheck" | "hide_back" | "restore_back":
                getattr(review, self.action)(self.line, *self.span)
            case "add_steel":
                review.add_steel(self.line, self.steel, *last)
            case "move_steel":
                review.move_steel(self.line, self.steel, first[0], *last)
            case "fill_steel":
                review.fill_steel(self.line, self.steel, first, last, self.spacing)
            case "delete_steel" | "restore_steel":
                getattr(review, self.action)(self.line, self.steel, *self.span)
        return []
