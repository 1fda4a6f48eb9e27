"""The report as one HTML file that opens offline."""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from gpr.io.atomic import atomic_path
from gpr.lining.model import Model
from gpr.report import panels
from gpr.report.results import LineResult

#: Each class's meaning, and a colour that stands out on grey and to colour-blind eyes.
CLASS_KEY = {
    "BM": ("Incompact", "#f0e442"),
    "YBM": ("Severely incompact", "#ff9d00"),
    "TK": ("Separation (thin air gap)", "#ff8ad8"),
    "KD": ("Void", "#ff4b3e"),
    "CS": ("Water-filled", "#3fc5ff"),
}


def write_page(
    results: Sequence[LineResult], model: Model, threshold: float, is_permittivity_given: bool, path: Path
) -> None:
    environment = Environment(
        loader=PackageLoader("gpr.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    card = model.predictor.card
    page = environment.get_template("report.html").stream(
        results=results,
        counts=Counter(f.label for r in results if r.examined for f in r.examined.assessment.findings),
        classes={label: CLASS_KEY.get(label, ("", "#7dff9b")) for label in card.classes},
        model_name=model.name,
        trained_on=card.trained_on,
        threshold=threshold,
        is_permittivity_given=is_permittivity_given,
        version=version("gpr-toolkit"),
        width=panels.WIDTH,
        height=panels.HEIGHT,
    )
    with atomic_path(path) as partial:
        page.dump(str(partial), "utf-8", errors="replace")
