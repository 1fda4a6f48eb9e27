"""What a person's review adds to the results of one file."""

from dataclasses import dataclass
from typing import Literal

from gpr.lining.findings import Finding

#: `eye` and `drilling` say how it was confirmed.
Verdict = Literal["unreviewed", "eye", "drilling", "rejected"]
#: `changed` is the model's finding with a person's class or box.
Origin = Literal["model", "changed", "drawn"]
CONFIRMED: tuple[Verdict, ...] = ("eye", "drilling")


@dataclass(frozen=True, kw_only=True)
class ReviewedFinding(Finding):
    """A finding that the review holds, and that no model can change any more."""

    #: Its own identity, and the judgement that it is a box of. They are the same for the first box.
    key: str
    judgement: str
    verdict: Verdict
    origin: Origin
    note: str


@dataclass(frozen=True)
class ReviewOverlay:
    rejected: tuple[ReviewedFinding, ...] = ()
    #: From trace to trace: what a person has looked over, and where the lining's back is theirs.
    checked: tuple[tuple[float, float], ...] = ()
    corrected: tuple[tuple[float, float], ...] = ()
    #: Where the bars and the arches are theirs.
    edited_rebar: tuple[tuple[float, float], ...] = ()
    edited_arches: tuple[tuple[float, float], ...] = ()
