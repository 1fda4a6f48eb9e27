"""The file `review.sqlite`: making it, opening it, and its rolling copies."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gpr.io.notices import naming_file
from gpr.io.stamp import check_version
from gpr.web.errors import UnavailableError
from gpr_utils.atomic import atomic_path

NAME, COPIES = "review.sqlite", "review-copies"
#: Version 2 adds edits of steel and the heights of boxes, so a file of version 1 is read as it is.
VERSION = 2
MOST_COPIES = 24
_WAIT_S = 30
#: A small file is copied after every edit, a larger one at a rate that adds little to a run of edits.
_SMALL_BYTES, _COPIED_BYTES_A_SECOND = 100_000, 500_000
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE edits (key TEXT NOT NULL UNIQUE, content TEXT NOT NULL);
    CREATE TABLE steps (
        number INTEGER PRIMARY KEY, request TEXT NOT NULL UNIQUE, author TEXT NOT NULL, action TEXT NOT NULL,
        time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP);
    CREATE TABLE changes (step INTEGER NOT NULL REFERENCES steps, key TEXT NOT NULL, old TEXT, new TEXT);
    CREATE INDEX changes_by_step ON changes (step);
    CREATE TABLE revisions (number INTEGER PRIMARY KEY, step INTEGER NOT NULL, date TEXT NOT NULL);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class Database:
    """It is made by the first edit. SQLite's default journal keeps it one file, which is safe to copy."""

    def __init__(self, out: Path) -> None:
        self.path, self._copies = out / NAME, out / COPIES

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection | None]:
        """`None` where nothing was reviewed yet."""
        if self._is_unmade():
            yield None
            return
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and one writer at a time."""
        if self._is_unmade():
            self._make()
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db
            if db.total_changes:
                db.execute(f"PRAGMA user_version = {VERSION}")

    def keep_copy(self, *, in_passing: bool = False) -> None:
        """Bring this hour's copy up to date, and drop the oldest hours.

        `in_passing`, after an edit, it does not wait for the disk, and a large file is copied less often.
        """
        if self._is_unmade():
            return
        if in_passing and (copies := self._kept()):
            rest_s = (self.path.stat().st_size - _SMALL_BYTES) / _COPIED_BYTES_A_SECOND
            if abs(time.time() - copies[-1].stat().st_mtime) < rest_s:
                return
        target = self._copies / time.strftime("review-%Y-%m-%d-%Hh.sqlite")
        with (
            self._transaction("BEGIN") as db,
            atomic_path(target, flush=not in_passing) as partial,
            closing(sqlite3.connect(partial)) as copy,
        ):
            copy.execute("PRAGMA synchronous = OFF")
            db.backup(copy)
        for path in self._kept()[:-MOST_COPIES]:
            path.unlink(missing_ok=True)

    def _kept(self) -> list[Path]:
        return sorted(self._copies.glob("review-*.sqlite"))

    def _is_unmade(self) -> bool:
        copies = [] if self.path.exists() else self._kept()
        if self.path.exists():  # again, since a first edit and its copy may have come in between
            return False
        if copies:
            raise self._lost("it is missing")
        return True

    def _make(self) -> None:
        """Whole or not at all, so that an empty file is always a damaged one."""
        from filelock import FileLock

        with self._told(), FileLock(self.path.parent / ".gpr/review-lock"):
            if not self.path.exists():
                with atomic_path(self.path) as partial, closing(sqlite3.connect(partial)) as db:
                    db.executescript(_SCHEMA)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._told(), closing(sqlite3.connect(self.path, timeout=_WAIT_S, isolation_level=None)) as db:
            db.execute(begin)
            if not (version := db.execute("PRAGMA user_version").fetchone()[0]):
                raise self._lost("it is empty")
            with naming_file(self.path):
                check_version(version, VERSION)
            yield db
            db.execute("COMMIT")

    @contextmanager
    def _told(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise UnavailableError(f"the review {self.path} cannot be used: {error}") from None
        except sqlite3.Error as error:
            raise self._lost(str(error)) from None

    def _lost(self, cause: str) -> UnavailableError:
        copies = self._kept()
        remedy = f"copy {copies[-1]} to that name" if copies else "put a copy of it back"
        anew = f"remove it and the folder {COPIES}" if copies else "remove it"
        return UnavailableError(
            f"the review {self.path} cannot be used: {cause}; {remedy}, or {anew} to begin the review again"
        )
