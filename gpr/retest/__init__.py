"""The re-test: what grouting has cured, and what it has not."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from gpr.errors import InputError
from gpr.io.user_text import as_choice
from gpr.options import LANGUAGES
from gpr.retest.changes import STATUSES, Change, changes_between
from gpr.retest.outputs import TABLE, ComparisonPage, write_table
from gpr.review.folder import OutputFolder
from gpr.survey.inference.store import REVISION_MANIFEST, Store
from gpr.web.pages import PAGE

__all__ = ["STATUSES", "Change", "Comparison", "compare"]

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    page: Path
    table: Path

    @property
    def summary(self) -> str:
        counts = Counter(change.status for change in self.changes)
        return ", ".join(f"{counts[status]:,} {status.replace('_', ' ')}" for status in STATUSES)


def compare(before: AnyPath, after: AnyPath, out: AnyPath, *, language: str | None = None) -> Comparison:
    """Say of each defect of a first survey whether a second one finds it cured, and write the report of that.

    before, after: output folders of `gpr.detect`. Their reviews count, and the raw files are not needed.
    out: the folder for `changes.csv` and `report.html`.
    language: `en` or `zh`; by default, the first survey's.

        for change in compare("gpr-demo", "gpr-demo/retest", "changes").changes:
            print(change.number, change.status)
    """
    before, after, out = Path(before), Path(after), Path(out)
    language = language and as_choice({code: code for code in LANGUAGES})(language)
    if before.resolve() == after.resolve():
        raise InputError(f"{before} is given twice; run `gpr detect` on the re-test into a folder of its own")
    if Store(out).record_path.exists() or (out / REVISION_MANIFEST).exists():
        raise InputError(f"{out} holds a survey's report, which this would overwrite; choose another folder")
    first, second = (OutputFolder(folder).now().results for folder in (before, after))
    changes = changes_between(first, second)
    ComparisonPage(first, second, language).write(changes, out / PAGE)
    write_table(changes, first, second, out / TABLE)
    return Comparison(changes, out / PAGE, out / TABLE)
