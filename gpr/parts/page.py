"""The report of an inspection of parts, as a page that opens offline."""

from collections import Counter
from pathlib import Path

from detection.runtime.palette import class_colour
from gpr.parts.batch import MOST_SHOWN, InspectedPart
from gpr.parts.record import PartsRecord
from gpr.phrases import Translator
from gpr.web.pages import write_template


def write_report(record: PartsRecord, path: Path) -> None:
    groups: dict[str, list[tuple[str, InspectedPart]]] = {verdict: [] for verdict in MOST_SHOWN}
    for name, part in record.parts.items():
        groups[part.judgement.verdict].append((name, part))
    labels = [part.judgement.found.labels.tolist() for part in record.parts.values()]
    words = Translator(record.language)
    # Reasons and the model's description are stored in English.
    own = dict(zip(*(each.unfilled("parts_").values() for each in (Translator(), words)), strict=True))
    write_template(
        "gpr.parts",
        path,
        words=words,
        told=lambda text: own.get(text) or words.message(text),
        trained_on=own.get(record.trained_on, record.trained_on),
        record=record,
        names=[words.class_name(name) or name for name in record.classes],
        groups=groups,
        most_shown=MOST_SHOWN,
        boxes=Counter(label for found in labels for label in found),
        images=Counter(label for found in labels for label in set(found)),
        colour=class_colour,
    )
