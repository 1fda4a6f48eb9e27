"""Finding the raw file of a result again."""

import ntpath
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from gpr.errors import InputError
from gpr.survey.inference.files import SurveyFile, file_digest
from gpr.survey.inference.store import Record


def relocated(file: SurveyFile, record: Record, out: Path) -> SurveyFile:
    """With its path where it was, or where it is if it has moved together with the output folder.

    The file must have the bytes that were examined: on any other, the edits would lie on the wrong echoes.
    """
    present = _present(file.path, record, out)
    for path in present:
        if file_digest(path) == file.digest:
            layout = file.reading.layout
            layout = layout and next(iter(_present(layout, record, out)), layout)
            return replace(file, path=path, reading=replace(file.reading, layout=layout))
    path = (present or candidate_paths(file.path, record, out))[0]
    problem = "has changed since it was examined" if present else "is missing"
    raise InputError(f"{path} {problem}; put it back, or run `gpr detect` on its new place")


def candidate_paths(path: Path, record: Record, out: Path) -> list[Path]:
    """Where a file is if it has moved together with the output folder, and where it was."""
    found = [path]
    with suppress(ValueError):  # on another drive
        # Windows' rules read both kinds of path, and the folder may come from another system.
        steps = PureWindowsPath(ntpath.relpath(path, record.out)).parts
        found.insert(0, Path(os.path.normpath(out.absolute().joinpath(*steps))))
    return list(dict.fromkeys(found))


def _present(path: Path, record: Record, out: Path) -> list[Path]:
    return [candidate for candidate in candidate_paths(path, record, out) if candidate.is_file()]
