"""The judgement that stands for a finding, before and after a person has changed it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from gpr.review.edits import Box, Edit, Judgement, Source, new_key
from gpr.review.matching import placed
from gpr.review.placing import box_of
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult
from gpr.survey.verdicts import CONFIRMED

Changes = Mapping[str, Edit | None]


def judged(
    edits: Mapping[str, Edit],
    line: LineResult,
    finding: Defect,
    change: Callable[[Judgement], Judgement | None],
) -> Changes:
    """The changes that make `change` to this finding and to no other. What says nothing is not kept."""
    own, rest = _parted(edits, finding)
    new = change(own)
    if new and (new.boxes != own.boxes or not finding.judgement):
        new = sparing(edits, line, new, finding.key)
    return {**rest, finding.key: None if new and new.verdict == "unreviewed" and not new.note else new}


def _parted(edits: Mapping[str, Edit], finding: Defect) -> tuple[Judgement, Changes]:
    """Its own judgement, or a first one that says what the model said.

    A new survey can move the files of one judgement apart. The part that is not on the screen then becomes a
    judgement of its own.
    """
    key = finding.judgement or finding.key
    sources = {Source.of(part.source).key for part in finding.parts}
    held = edits.get(key)
    if not isinstance(held, Judgement) or sources.isdisjoint(source.key for source in held.sources):
        boxes = tuple(box_of(part) for part in sorted(finding.parts, key=lambda part: part.key))
        # One that was carried over to other bytes of the file gives the key back.
        return Judgement(finding.label, finding.score, boxes, answers=boxes), {
            new_key(): held
        } if held else {}
    if not (others := {box.source.key for box in held.boxes} - sources):
        return held, {}
    own, rest = held.without(others), held.without({b.source.key for b in held.claims + held.boxes} - others)
    if key != finding.key:
        return _by_key(own), {key: rest}
    rest = _by_key(rest)
    return own, {new_key() if rest.boxes[0].key in edits else rest.boxes[0].key: rest}


def _by_key(judgement: Judgement) -> Judgement:
    """The first box bears the judgement's key, which is the least of its boxes' until it has one."""
    return replace(judgement, boxes=tuple(sorted(judgement.boxes, key=lambda box: box.key)))


def sparing(edits: Mapping[str, Edit], line: LineResult, judgement: Judgement, key: str) -> Judgement:
    """With every other finding that it overlaps noted as one that it does not stand for."""
    (own,) = placed(line.owned, [judgement.boxes + judgement.answers])
    start, end = min(patch.start for patch in own), max(patch.end for patch in own)
    others = list(_boxes_near(edits, line, start, end, key))
    met = (
        box
        for box, patches in zip(others, placed(line.owned, [[box] for box in others]), strict=True)
        if any(patch.meets(other) for patch in own for other in patches)
    )
    return replace(judgement, spares=tuple(dict.fromkeys([*judgement.spares, *met])))


def _boxes_near(
    edits: Mapping[str, Edit], line: LineResult, start: float, end: float, key: str
) -> Iterator[Box]:
    """Of the other findings, with the model's box of each changed one, which a reset brings back."""
    for defect in (*line.seen, *line.rejected):
        if defect.start <= end and defect.end >= start:
            yield from (box_of(p) for finding in defect.findings if finding.key != key for p in finding.parts)
    for name, edit in edits.items():
        if name != key and isinstance(edit, Judgement) and edit.origin == "changed":
            yield from edit.answers


def relabelled(judgement: Judgement, label: str) -> Judgement:
    """The model's height holds only for the model's class, since it depends on what fills the gap."""
    if label == judgement.label:
        return _confirmed(judgement, is_changed=False)
    boxes = tuple(replace(box, heights_m=(None, None, None)) for box in judgement.boxes)
    return replace(_confirmed(judgement, is_changed=True), label=label, boxes=boxes)


def resized(judgement: Judgement, boxes: tuple[Box, ...]) -> Judgement:
    """A box keeps the model's height while it holds the echo that this was read from."""

    def with_height(new: Box) -> Box:
        for old in judgement.boxes:
            if (
                old.source.key == new.source.key
                and new.y0 <= old.top <= new.y1
                and old.x0 < new.x1
                and new.x0 < old.x1
            ):
                return replace(new, heights_m=old.heights_m)
        return new

    in_order = sorted(boxes, key=lambda box: box.source.key != judgement.boxes[0].source.key)
    return replace(_confirmed(judgement, is_changed=True), boxes=tuple(map(with_height, in_order)))


def _confirmed(judgement: Judgement, is_changed: bool) -> Judgement:
    return replace(
        judgement,
        verdict=judgement.verdict if judgement.verdict in CONFIRMED else "eye",
        origin="changed" if is_changed and judgement.origin == "model" else judgement.origin,
    )
