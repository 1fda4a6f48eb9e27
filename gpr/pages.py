"""Writing a report from its template. Users' text in it stays text."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gpr.io.atomic import atomic_path

PAGE = "report.html"
STATIC = Path(__file__).parent / "report/static"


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
        static=lambda name: Markup((STATIC / name).read_text("utf-8")), **values
    )
    with atomic_path(path) as partial:
        page.dump(str(partial), "utf-8", errors="replace")
