"""What is written on request, and what people go on to edit: the Word report, its template, the DXF.

Once written, each follows the review as the page does. One that a person has changed is theirs: it is never
written over, and is moved aside when it is asked for again.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from gpr.errors import InputError, OptionError, reason
from gpr.io.limits import read_whole
from gpr.io.notices import decoding
from gpr.io.stamp import check_version
from gpr.io.user_text import suggestion
from gpr.report.content import Content
from gpr.survey.inference.store import Store
from gpr_utils.atomic import atomic_path

VERSION = 1
#: By the values of `--to`.
NAMES = {"docx": "report.docx", "dxf": "plan.dxf", "template": "template.docx"}
#: As the value of `--template`, it goes back to the packaged one.
DEFAULT_TEMPLATE = "default"


def packaged_template(language: str) -> Path:
    return Path(__file__).with_name("templates") / f"report-{language}.docx"


class Documents:
    """Those of one output folder, which remembers the firm's template and what was last written."""

    def __init__(self, content: Content, out: Path, template: str | os.PathLike[str] | None = None) -> None:
        self._content, self._out, self._given = content, out, template
        self._kept, self._digests = (Store(out).folder / name for name in ("template.docx", "documents.json"))
        self._default = packaged_template(content.words.language)

    def made(self, kind: str) -> bytes:
        if kind == "template":
            return self._default.read_bytes()
        if kind == "dxf":
            from gpr.report.drawing import plan_drawing

            return plan_drawing(self._content)
        from gpr.report.word import MOST_TEMPLATE_BYTES, word_report

        path = self._template()
        try:
            return word_report(self._content, read_whole(path, MOST_TEMPLATE_BYTES), self._default)
        except (InputError, OSError) as error:
            raise OptionError(f"{path}: {reason(error, path)}", "template") from None

    def write(self, to: Iterable[str]) -> None:
        """Those asked for, and those there that nobody has changed. A bad template changes nothing."""
        asked, digests = set(to), self._written()
        for kind in asked - NAMES.keys():
            raise OptionError(f"{kind!r} is unknown; {suggestion(kind, NAMES)}", "to")
        ours = {
            kind for kind, name in NAMES.items() if name in digests and self._digest(name) == digests[name]
        }
        is_checked = self._given is not None  # by filling it in, even if only a revision is to use it
        made = {
            kind: self.made(kind) for kind in NAMES if kind in asked | ours or (is_checked and kind == "docx")
        }
        if self._template() == self._default:
            self._kept.unlink(missing_ok=True)
        elif is_checked:
            _write(self._kept, self._template().read_bytes())
        for kind in sorted(asked | ours):
            path = self._out / NAMES[kind]
            if path.exists() and kind not in ours:
                aside = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
                path.rename(next(name for name in aside if not name.exists()))
            _write(path, made[kind])
            digests[path.name] = hashlib.sha256(made[kind]).hexdigest()
            _write(self._digests, json.dumps({"format_version": VERSION, "sha256": digests}).encode())

    def _template(self) -> Path:
        if self._given is None:
            return self._kept if self._kept.exists() else self._default
        return self._default if self._given == DEFAULT_TEMPLATE else Path(self._given)

    def _digest(self, name: str) -> str | None:
        path = self._out / name
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None

    def _written(self) -> dict[str, str]:
        if not self._digests.exists():
            return {}
        with decoding(self._digests.name):
            stored = json.loads(self._digests.read_bytes())
            check_version(stored["format_version"], VERSION)
            return dict(stored["sha256"])


def _write(path: Path, data: bytes) -> None:
    with atomic_path(path) as partial:
        partial.write_bytes(data)
