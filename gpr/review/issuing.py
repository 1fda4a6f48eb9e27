"""Issued revisions: whole copies of the report that nothing writes to again."""

import json
import re
import shutil
import stat
from dataclasses import replace
from datetime import date
from pathlib import Path

from gpr.errors import InputError
from gpr.report.outputs import write_revision
from gpr.review.folder import OutputFolder
from gpr.survey.grading.results import Revision
from gpr.survey.inference.files import file_digest
from gpr.survey.inference.store import REVISION_MANIFEST
from gpr_utils.atomic import atomic_path

ISSUED = "issued"
VERSION = 1


def revisions(out: Path) -> dict[int, Path]:
    named = ((re.fullmatch(r"revision-([0-9]+)", path.name), path) for path in (out / ISSUED).glob("*"))
    return dict(sorted((int(name[1]), path) for name, path in named if name))


def next_revision(folder: OutputFolder) -> int:
    """The journal remembers a number whose folder was moved away, so none is given twice."""
    return max([folder.journal.last_revision(), *revisions(folder.out)]) + 1


def issue(folder: OutputFolder, with_unreviewed: bool) -> Path:
    """The revision is whole, on the disk and read-only before it has its name. The caller holds the lock."""
    state = folder.now()
    if (count := state.results.verdicts["unreviewed"]) and not with_unreviewed:
        raise InputError(
            f"nobody has reviewed {count:,} of the findings; do that with `gpr review`, or issue the report "
            "--with-unreviewed"
        )
    revision = Revision(next_revision(folder), date.today().isoformat())
    target = folder.out / ISSUED / f"revision-{revision.number}"
    with atomic_path(target) as draft:
        write_revision(replace(state.reported, revision=revision), folder.out, draft)
        _seal(draft, revision)
    try:
        folder.journal.add_revision(revision.number, state.snapshot.step, revision.date)
    except InputError:  # the user is told that it failed, so none may be left to be sent
        _remove(target)
        raise
    return target


def _seal(draft: Path, revision: Revision) -> None:
    paths = sorted(path for path in draft.rglob("*") if path.is_file())
    manifest = {
        "format_version": VERSION,
        "revision": revision.number,
        "date": revision.date,
        "sha256": {path.relative_to(draft).as_posix(): file_digest(path) for path in paths},
    }
    (draft / REVISION_MANIFEST).write_text(json.dumps(manifest, indent=2), "ascii")
    for path in (*paths, draft / REVISION_MANIFEST):
        path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))


def _remove(revision: Path) -> None:
    for path in revision.rglob("*"):  # Windows removes no read-only file
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
    shutil.rmtree(revision)
