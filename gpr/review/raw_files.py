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

    def places(path: Path) -> list[Path]:
        found = [path]
        with suppress(ValueError):  # on another drive
            # Windows' rules read both kinds of path, and the folder may come from another system.
            steps = PureWindowsPath(ntpath.relpath(path, record.out)).parts
            found.insert(0, Path(os.path.normpath(out.absolute().joinpath(*steps))))
        return [place for place in dict.fromkeys(found) if place.is_file()]

    present = places(file.path)
    for path in present:
        if file_digest(path) == file.digest:
            layout = file.reading.layout and next(iter(places(file.reading.layout)), file.reading.layout)
            return replace(file, path=path, reading=replace(file.reading, layout=layout))
    problem = "has changed since it was examined" if present else "is missing"
    raise InputError(f"{file.path} {problem}; put it back, or run `gpr detect` on its new place")
