"""The review on disk: the edits as they stand, and every step that led to them."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

from gpr.io.notices import decoding, naming_file
from gpr.review.database import Database
from gpr.review.edits import Edit
from gpr.web.errors import StaleError, UnavailableError


class Conflict(StaleError):
    """An edit was not made, because what it refers to has changed since its author saw it."""

    def __init__(self) -> None:
        super().__init__("that finding has changed in the meantime; look at it again")


@dataclass(frozen=True)
class Snapshot:
    #: The last step's number, and its name, which also tells one review from another.
    step: int = 0
    request: str = ""
    #: By key, oldest first.
    edits: dict[str, Edit] = field(default_factory=dict)
    #: The keys of those that have changed since the snapshot that it was read on from, if it was.
    changed: frozenset[str] | None = None


class Journal:
    def __init__(self, out: Path) -> None:
        self.database = Database(out)

    def read(self, known: Snapshot) -> Snapshot:
        """`known` itself, if nothing has happened since. Otherwise only what has happened is read."""
        with self.database.reading() as db:
            last = db and db.execute("SELECT number, request FROM steps ORDER BY 1 DESC LIMIT 1").fetchone()
            if (last or (0, "")) == (known.step, known.request):
                return known
            if not (db and last):
                return Snapshot()
            query = "SELECT 1 FROM steps WHERE number = ? AND request = ?"
            if is_sequel := db.execute(query, (known.step, known.request)).fetchone():
                query = "SELECT key, new FROM changes WHERE step > ? ORDER BY step, rowid"
                rows = db.execute(query, (known.step,)).fetchall()
            else:
                rows = db.execute("SELECT key, content FROM edits ORDER BY rowid").fetchall()
        edits = dict(known.edits) if is_sequel else {}
        with naming_file(self.database.path), decoding("review"):
            for key, content in rows:
                if content is None:
                    del edits[key]
                else:
                    edits[key] = _parsed(content)
        return Snapshot(last[0], last[1], edits, frozenset(key for key, _ in rows) if is_sequel else None)

    def history(self, author: str) -> tuple[list[int], list[int]]:
        """The author's steps that can be undone, and those that can be redone. The next comes last."""
        with self.database.reading() as db:
            return _history(db, author) if db else ([], [])

    def last_revision(self) -> int:
        with self.database.reading() as db:
            return db.execute("SELECT coalesce(max(number), 0) FROM revisions").fetchone()[0] if db else 0

    def add_revision(self, number: int, step: int, date: str) -> None:
        with self._writing() as db:
            db.execute("INSERT INTO revisions VALUES (?, ?, ?)", (number, step, date))

    def take_step(
        self,
        author: str,
        request: str,
        action: str,
        seen: int | None,
        changes: Callable[[], Mapping[str, Edit | None]],
    ) -> None:
        """Store what `changes` gives, all or nothing. Nobody else can write while it is worked out.

        A request that is repeated, because its answer was lost, is done once. `seen` is the last step that
        its author knew of.
        """
        with self._writing() as db:
            if _is_known(db, request):
                return
            new = {
                key: json.dumps(asdict(edit), allow_nan=False) if edit else None
                for key, edit in changes().items()
            }
            if seen is not None:
                query = "SELECT key FROM changes JOIN steps ON step = number WHERE step > ? AND author != ?"
                if any(key in new for (key,) in db.execute(query, (seen, author)).fetchall()):
                    raise Conflict
            rows = [(key, old, text) for key, text in new.items() if (old := _content(db, key)) != text]
            if rows:
                _apply(db, author, request, action, rows)

    def revert(self, author: str, request: str, is_redo: bool) -> list[Edit]:
        """Undo or redo the author's last step, and give the edits that it touched."""
        with self._writing() as db:
            steps = _history(db, author)[is_redo]
            if _is_known(db, request) or not steps:
                return []
            query = "SELECT key, new, old FROM changes WHERE step = ? ORDER BY rowid"
            rows = db.execute(query, steps[-1:]).fetchall()
            is_safe = all(_content(db, key) == new for key, new, _ in rows)
            # One that another author has built on is passed over, so that it does not block those before it.
            action = ("redo" if is_redo else "undo") + ("" if is_safe else " refused")
            _apply(db, author, request, action, rows if is_safe else [])
        if not is_safe:
            raise Conflict
        return [_parsed(old or new) for _, new, old in rows]

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self.database.writing() as db:
            yield db
        # The edit is stored, and must not be called lost. Writing the report tells of copies that fail.
        with suppress(UnavailableError, OSError):
            self.database.keep_copy(in_passing=True)


def _is_known(db: sqlite3.Connection, request: str) -> bool:
    return bool(db.execute("SELECT 1 FROM steps WHERE request = ?", (request,)).fetchone())


def _content(db: sqlite3.Connection, key: str) -> str | None:
    row = db.execute("SELECT content FROM edits WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def _apply(
    db: sqlite3.Connection,
    author: str,
    request: str,
    action: str,
    rows: Iterable[tuple[str, str | None, str | None]],
) -> None:
    insert = "INSERT INTO steps (request, author, action) VALUES (?, ?, ?)"
    step = db.execute(insert, (request, author, action)).lastrowid
    for key, old, new in rows:
        db.execute("INSERT INTO changes VALUES (?, ?, ?, ?)", (step, key, old, new))
        if new is None:
            db.execute("DELETE FROM edits WHERE key = ?", (key,))
        else:
            upsert = (
                "INSERT INTO edits VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET content = excluded.content"
            )
            db.execute(upsert, (key, new))


def _history(db: sqlite3.Connection, author: str) -> tuple[list[int], list[int]]:
    done, undone = list[int](), list[int]()
    query = "SELECT number, action FROM steps WHERE author = ? ORDER BY number"
    for number, action in db.execute(query, (author,)).fetchall():
        if action.startswith(("undo", "redo")):
            source, target = (done, undone) if action.startswith("undo") else (undone, done)
            source.pop()
            target += [] if action.endswith("refused") else [number]
        else:
            done.append(number)
            undone.clear()
    return done, undone


@cache
def _parser() -> Callable[[str], Edit]:
    from pydantic import TypeAdapter

    return TypeAdapter[Edit](Edit).validate_json


def _parsed(content: str) -> Edit:
    return _parser()(content)
