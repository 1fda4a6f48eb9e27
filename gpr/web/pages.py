"""Writing a report from its template. Users' text in it stays text."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gpr_utils.atomic import atomic_path

PAGE = "report.html"
STATIC = Path(__file__).parents[1] / "report/static"
VIEWER = Path(__file__).with_name("viewer")
_IMPORT = re.compile(r'^import .* from "(.+)";$', re.MULTILINE)


def write_template(package: str, path: Path, **values: object) -> None:
    """Fill in the `package`'s templates/report.html. There, `static(name)` is a file of `STATIC`."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template(PAGE).stream(
        static=lambda name: Markup(_joined(STATIC / name, set())), **values
    )
    with atomic_path(path) as partial:
        page.dump(str(partial), "utf-8", errors="replace")


def _joined(path: Path, seen: set[Path]) -> str:
    """With the modules that it imports in place of their imports: a page on disk may load none."""
    if (path := path.resolve()) in seen:
        return ""
    seen.add(path)
    return _IMPORT.sub(lambda match: _joined(path.parent / match[1], seen), path.read_text("utf-8"))
