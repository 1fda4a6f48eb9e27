"""The report of an inspection of parts, as a page that opens offline."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from importlib.metadata import version
from pathlib import Path

from detection.labels.contact_sheet import class_colour
from gpr.parts.batch import MOST_SHOWN, InspectedPart
from gpr.parts.judging import Inspector
from gpr.phrases import Translator
from gpr.web.pages import write_template


def write_report(
    parts: Mapping[str, InspectedPart], inspector: Inspector, words: Translator, path: Path
) -> None:
    groups: dict[str, list[tuple[str, InspectedPart]]] = {verdict: [] for verdict in MOST_SHOWN}
    for name, part in parts.items():
        groups[part.judgement.verdict].append((name, part))
    labels = [part.judgement.found.labels.tolist() for part in parts.values()]
    write_template(
        "gpr.parts",
        path,
        words=words,
        total=len(parts),
        groups=groups,
        most_shown=MOST_SHOWN,
        boxes=Counter(label for found in labels for label in found),
        pictures=Counter(label for found in labels for label in set(found)),
        inspector=inspector,
        card=inspector.predictor.card,
        colour=class_colour,
        today=date.today().isoformat(),
        program=version("gpr-toolkit"),
    )
