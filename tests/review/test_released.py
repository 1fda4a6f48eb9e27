"""A review of format version 1, with an issued revision, on the demo's crown.

In it a void is rejected; a gap across both files is drilled, has a note and is lengthened by a drawn box; a
stretch is checked; the back is corrected; and a drawn defect was deleted after revision 1 was issued.
"""

import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gpr.review import Review


def test_it_opens_whole_and_goes_on(tmp_path):
    def version():
        with closing(sqlite3.connect(tmp_path / "review.sqlite")) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]

    def rows(number):
        with (tmp_path / f"issued/revision-{number}/defects.csv").open(encoding="utf-8-sig") as file:
            names = "class", "start", "end", "top_ns", "review", "origin", "note"
            return [[row[name] for name in names] for row in csv.DictReader(file)]

    shutil.unpack_archive(Path(__file__).parents[1] / "released/review/out.zip", tmp_path)
    review, issued = Review(tmp_path), rows(1)
    assert [(f.label, f.verdict, f.note, len(f.parts)) for f in review.findings()] == [
        ("KD", "rejected", "", 1),
        ("TK", "drilling", "钻孔 9 cm", 2),
        ("TK", "eye", "", 1),
    ]
    (line,) = review.lines
    assert (line.marked.tolist(), line.corrected.tolist()) == ([[12_380, 12_410]], [[12_388, 12_391]])
    assert line.thickness.back.time[line.thickness.back.at == 12_390] == pytest.approx([9])
    assert version() == 1

    assert review.undo()  # the deletion, from the released program's history
    assert (review.issue().name, version()) == ("revision-2", 2)
    assert rows(2) == rows(1) == issued and len(issued) == 2
    review.reject(review.findings()[-1])
    assert [f.verdict for f in review.findings()[-2:]] == ["drilling", "rejected"]
