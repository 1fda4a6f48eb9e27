"""The judgements that stand for a defect, before and after a person has changed it."""

from dataclasses import replace

from gpr.review.edits import Box, Edit, Judgement, Source, new_key
from gpr.review.overlay import patches_of
from gpr.review.placing import box_of, keys_of
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult
from gpr.survey.verdicts import CONFIRMED


def judgements_of(edits: dict[str, Edit], line: LineResult, defect: Defect) -> dict[str, Judgement]:
    """Those that the review holds of a defect, or else a first one that says what the model said."""
    keys = keys_of(defect)
    if defect.is_held:
        return {key: edit for key in keys if isinstance(edit := edits[key], Judgement)}
    boxes = tuple(map(box_of, defect.parts))
    own = [patch for part in defect.parts for patch in patches_of(part.source, [part.finding])]
    spares = tuple(
        box_of(part)
        for other in line.defects
        if other is not defect
        and not other.is_held
        and other.start <= defect.end
        and other.end >= defect.start
        for part in other.parts
        if any(patch.meets(*patches_of(part.source, [part.finding])) for patch in own)
    )
    key = new_key() if keys[0] in edits else keys[0]
    return {key: Judgement(defect.label, defect.score, boxes, answers=boxes, spares=spares)}


def relabelled(judgement: Judgement, label: str) -> Judgement:
    return replace(_confirmed(judgement, is_changed=label != judgement.label), label=label)


def resized(
    judgements: dict[str, Judgement], defect: Defect, boxes: tuple[Box, ...]
) -> dict[str, Edit | None]:
    """The first judgement takes the place of them all. It keeps their boxes in files that are absent now."""
    (key, first), every = next(iter(judgements.items())), judgements.values()
    present = {Source.of(part.source).key for part in defect.parts}
    whole = replace(
        first,
        verdict=defect.verdict,
        note=defect.note,
        boxes=boxes + tuple(box for j in every for box in j.boxes if box.source.key not in present),
        answers=tuple(box for j in every for box in j.answers),
        spares=tuple(box for j in every for box in j.spares),
    )
    return dict.fromkeys(judgements) | {key: _confirmed(whole, is_changed=True)}


def _confirmed(judgement: Judgement, is_changed: bool) -> Judgement:
    return replace(
        judgement,
        verdict=judgement.verdict if judgement.verdict in CONFIRMED else "eye",
        origin="changed" if is_changed and judgement.origin == "model" else judgement.origin,
    )
