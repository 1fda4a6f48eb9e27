"""Edits on data that the survey no longer has: applying them to a file's new bytes, or discarding them."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from gpr.review.edits import Edit, Judgement, Source
from gpr.review.judging import Changes
from gpr.review.matching import is_same_echo
from gpr.review.placing import source_of
from gpr.survey.grading.lines import FileResult


def carried_over(edits: Mapping[str, Edit], old: Source, file: FileResult) -> Changes:
    """An echo that has been judged since keeps that verdict, and gains the earlier note."""
    new, changes = source_of(file), dict[str, Edit | None]()
    later = {
        key: edit for key, edit in edits.items() if isinstance(edit, Judgement) and _is_on(edit, {new.key})
    }
    for key, edit in edits.items():
        if (moved := edit.moved(old.key, new)) == edit:
            continue
        changes[key] = moved
        if not isinstance(moved, Judgement):
            continue
        for name, other in later.items():
            if name == key or not is_same_echo(file, moved, other):
                continue
            note = "\n".join(dict.fromkeys(filter(None, (moved.note, other.note))))
            if other.verdict == "unreviewed":  # a note alone overrules no verdict
                changes |= {name: _without(other, {new.key}), key: (moved := replace(moved, note=note))}
            else:
                later[name] = replace(other, note=note)
                changes |= {name: later[name], key: _without(moved, {new.key})}
    return changes


def discarded(edits: Mapping[str, Edit], sources: Collection[str]) -> Changes:
    return {
        key: _without(edit, sources) if isinstance(edit, Judgement) else None
        for key, edit in edits.items()
        if _is_on(edit, sources)
    }


def _is_on(edit: Edit, sources: Collection[str]) -> bool:
    return any(source.key in sources for source in edit.sources)


def _without(judgement: Judgement, sources: Collection[str]) -> Judgement | None:
    rest = judgement.without(sources)
    return rest if rest.boxes else None
