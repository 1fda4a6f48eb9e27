"""The review's file cannot be made again, and an issued revision is never changed."""

import hashlib
import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from gpr.errors import InputError
from gpr.review import database, folder


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "it is empty"), (None, "it is missing"), (b"no database" * 100, "not a database")],
)
def test_a_lost_review_stops_every_command_and_its_copy_brings_it_back(site, content, cause):
    review, path = site.review, site.out / "review.sqlite"
    for finding in review.findings("crown"):
        review.reject(finding)
    table, (copy,) = (site.out / "defects.csv").read_bytes(), (site.out / "review-copies").iterdir()
    path.unlink() if content is None else path.write_bytes(content)

    for command in (
        ("report", site.out),
        ("review", site.out),
        ("detect", site.raw / "survey.toml", "-o", site.out, "--jobs", 1),
    ):
        result = site.run(*command)
        assert result.exit_code and cause in result.output and copy.name in result.output
    with pytest.raises(InputError, match=cause):
        review.check("crown")
    assert (site.out / "defects.csv").read_bytes() == table
    assert (path.read_bytes() if path.exists() else None) == content
    shutil.copy(copy, path)
    assert [verdict for *_, verdict in site.seen("crown")] == ["rejected"] * 2


def test_a_refused_first_edit_leaves_a_sound_folder(site):
    with pytest.raises(InputError):
        site.review.check("invert")
    assert len(site.review.findings()) == 6


def test_the_copies_of_the_latest_hours_are_kept(site):
    site.review.check("crown")
    for day in range(1, 31):
        (site.out / f"review-copies/review-2020-01-{day:02}-09h.sqlite").touch()
    site.review.uncheck("crown")
    names = sorted(path.name for path in (site.out / "review-copies").iterdir())
    assert (len(names), names[0]) == (24, "review-2020-01-08-09h.sqlite")


def test_a_review_of_a_later_format_is_refused(site):
    site.review.check("crown")
    with closing(sqlite3.connect(site.out / "review.sqlite")) as db:
        db.execute("PRAGMA user_version = 3")
    assert "format version is 3" in site.run("report", site.out).output
    assert site.run("review", site.out).exit_code == site.run("review", site.raw).exit_code == 2


def test_a_run_of_verdicts_does_not_work_the_line_out_after_each(site, monkeypatch):
    site.find({"crown-1.DZT": [("KD", x, x + 10, 30, 60) for x in range(0, 500, 25)]})
    findings, calls, lay_over = (review := site.review).findings(), [], folder.lay_over
    monkeypatch.setattr(folder, "lay_over", lambda *given: calls.append(1) or lay_over(*given))
    for finding in findings:
        review.accept(finding)
        review.note(finding, finding.key)
    assert len(calls) <= 1
    assert [(f.verdict, f.note) for f in review.findings()] == [("eye", f.key) for f in findings]


def test_an_issued_revision_is_frozen(site, tmp_path):
    def digests():
        return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in first.iterdir()}

    refused = site.run("report", site.out, "--issue")
    assert refused.exit_code == 1 and "nobody has reviewed 6" in refused.output
    review = site.review
    for finding in review.findings():
        review.accept(finding)
    first = review.issue()
    before = digests()
    assert json.loads((first / "revision.json").read_bytes())["sha256"].items() < before.items()
    assert {"report.html", "report.xlsx", "report.docx"} < before.keys()
    assert not any(path.stat().st_mode & 0o222 for path in first.iterdir())
    page = (first / "report.html").read_text("utf-8")
    assert "Revision 1, issued" in page and "Draft" not in page

    review.reject(review.findings()[0])
    site.detect("--language", "zh")
    assert site.run("detect", site.raw / "crown-2.DZT", "-o", first).exit_code == 1
    assert digests() == before and (len(site.rows(folder=first)), len(site.rows())) == (6, 5)
    shutil.move(first, tmp_path / "sent")
    assert review.issue().name == "revision-2"


@pytest.mark.parametrize("failing", ["flush", "commit"])
def test_a_full_disk_leaves_no_revision_and_spends_no_number(site, monkeypatch, failing):
    class Full(sqlite3.Connection):
        def execute(self, query, *values):
            if query == "COMMIT" and self.total_changes:
                raise sqlite3.OperationalError("database or disk is full")
            return super().execute(query, *values)

    def flush(_):
        raise OSError(28, "No space left on device")

    def write(_results, _out, draft):
        draft.mkdir()
        (draft / "report.html").write_text("report")

    monkeypatch.setattr("gpr.review.issuing.write_revision", write)
    with monkeypatch.context() as patch, pytest.raises((InputError, OSError), match=r"full|No space"):
        connect = sqlite3.connect
        if failing == "flush":
            patch.setattr(os, "fsync", flush)
        else:
            patch.setattr(database.sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Full))
        site.review.issue(with_unreviewed=True)
    assert not list((site.out / "issued").iterdir())
    assert site.review.issue(with_unreviewed=True).name == "revision-1"
