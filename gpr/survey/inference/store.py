"""What an output folder keeps beside the report, so that a run can go on and the report can be made again."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gpr.errors import InputError
from gpr.io.notices import decoding, naming_file
from gpr.io.stamp import check_version
from gpr.survey.inference.chunks import read_chunk, read_jpegs
from gpr.survey.inference.files import ModelInfo, SurveyFile
from gpr.survey.inference.predictions import Predictions, join_chunks
from gpr.survey.survey import Survey
from gpr_utils.atomic import atomic_path, remove_leftovers

VERSION = 2
#: Marks the folder of an issued revision.
REVISION_MANIFEST = "revision.json"


@dataclass(frozen=True)
class Record:
    """With the chunks, all that the report is made from. It needs neither the raw files nor the models."""

    survey: Survey
    files: tuple[SurveyFile, ...]
    model: ModelInfo
    program: str
    #: Where the output folder was. If it has moved together with the raw files, this says how they lay.
    out: Path


class Store:
    def __init__(self, out: Path) -> None:
        self.out = out
        # Hidden, so that a search of the survey's folder for inputs passes it over.
        self.folder = out / ".gpr"
        self.record_path = self.folder / "record.json"

    @contextmanager
    def locked(self, *, in_background: bool = False) -> Iterator[None]:
        """The lock is the system's, so a killed process does not leave it behind.

        A command is refused while another runs, but waits for a report that is being written `in_background`.
        """
        from filelock import FileLock, Timeout

        if (self.out / REVISION_MANIFEST).exists():
            raise InputError(f"{self.out} is an issued revision, which is never written again")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with (
                nullcontext() if in_background else FileLock(self.folder / "lock", timeout=0),
                FileLock(self.folder / "report-lock", timeout=0 if in_background else -1),
            ):
                yield
        except Timeout:
            raise InputError(f"another gpr command is writing to {self.out}; wait for it to end") from None

    def chunk_path(self, fingerprint: str, index: int) -> Path:
        return self.folder / "pieces" / f"{fingerprint}-{index}.npz"

    def has_chunk(self, fingerprint: str, index: int) -> bool:
        """Read to the end, since a power cut can leave a file that has its name and not its content."""
        path = self.chunk_path(fingerprint, index)
        try:
            return path.exists() and len(read_chunk(path).tiles[path]) == len(read_jpegs.__wrapped__(path))
        except InputError:
            return False

    def put_chunk(self, fingerprint: str, index: int, content: bytes) -> None:
        with atomic_path(self.chunk_path(fingerprint, index), flush=False) as partial:
            partial.write_bytes(content)

    def predictions(self, file: SurveyFile) -> Predictions:
        try:
            return join_chunks([read_chunk(path) for path in self._paths(file)])
        except InputError as error:
            raise InputError(f"{self.out} has a {error}; run `gpr detect` again") from None

    def save(self, record: Record) -> None:
        values = {"format_version": VERSION, **asdict(record)}
        values["runs"] = [_nested(file) for file in values.pop("files")]
        with atomic_path(self.record_path) as partial:
            partial.write_text(json.dumps(values, default=str), "ascii")

    def saved(self) -> tuple[int, ...]:
        """Differs after every save."""
        if not self.record_path.is_file():
            raise InputError(f"{self.out} is not an output folder of `gpr detect`")
        facts = self.record_path.stat()
        return facts.st_ino, facts.st_mtime_ns, facts.st_size

    def load(self) -> Record:
        from pydantic import TypeAdapter

        self.saved()
        with naming_file(self.record_path), decoding("record"):
            values = json.loads(self.record_path.read_bytes())
            check_version(values.pop("format_version"), VERSION)
            values["files"] = [_flat(run, values["model"]) for run in values.pop("runs")]
            return TypeAdapter(Record).validate_python(values)

    def tidy(self, record: Record) -> None:
        """Remove what a killed run left, and chunks that are outdated. A file that failed may come back."""
        for path in self.folder.rglob(".partial-*"):  # under the lock, nobody else writes there
            path.unlink()
        remove_leftovers(self.out)
        if not any(file.error for file in record.files):
            wanted = {path for file in record.files for path in self._paths(file)}
            for path in set((self.folder / "pieces").glob("*.npz")) - wanted:
                path.unlink()

    def _paths(self, file: SurveyFile) -> list[Path]:
        return [self.chunk_path(file.fingerprint, index) for index in range(len(file.chunks))]


def _nested(file: dict[str, Any]) -> dict[str, Any]:
    """A `SurveyFile`'s fields as the record groups them."""
    del file["stamp"]
    outer = {key: file.pop(key) for key in ("entry", "error", "warnings")}
    job = {key: file.pop(key) for key in ("path", "reading", "pace", "shape", "is_image", "model")}
    opened = {"job": job | {"sign": outer["entry"]["sign"]}, **file}
    return outer | {"opened": opened if file["placement"] else None}


def _flat(run: dict[str, Any], model: dict[str, Any]) -> dict[str, Any]:
    opened = run.pop("opened") or {"job": {"path": run["entry"]["path"], "model": model}}
    return opened.pop("job") | opened | run
