"""Finding the raw file of a run again."""

import ntpath
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from gpr.errors import InputError
from gpr.survey.inference.files import Job, Opened, file_digest
from gpr.survey.inference.store import Record


def job_now(opened: Opened, record: Record, out: Path) -> Job:
    """With its file where it was, or where it is if it has moved together with the output folder.

    The file must have the bytes that were examined: on any other, the edits would lie on the wrong echoes.
    """

    def places(path: Path) -> list[Path]:
        found = [path]
        with suppress(ValueError):  # on another drive
            # Windows' rules read both kinds of path, and the folder may come from another system.
            steps = PureWindowsPath(ntpath.relpath(path, record.out)).parts
            found.insert(0, Path(os.path.normpath(out.absolute().joinpath(*steps))))
        return [place for place in dict.fromkeys(found) if place.is_file()]

    job = opened.job
    present = places(job.path)
    for path in present:
        if file_digest(path) == opened.digest:
            layout = job.reading.layout and next(iter(places(job.reading.layout)), job.reading.layout)
            return replace(job, path=path, reading=replace(job.reading, layout=layout))
    problem = "has changed since it was examined" if present else "is missing"
    raise InputError(f"{job.path} {problem}; put it back, or run `gpr detect` on its new place")
