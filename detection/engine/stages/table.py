"""The stages' figures side by side, in Markdown."""

from collections.abc import Sequence
from pathlib import Path

from detection.engine.stages.running import MODEL, Result
from detection.evaluation.cost import latencies_ms

#: Each figure's heading and format.
_COLUMNS = {
    "pictures": ("Pictures", ",.0f"),
    "minutes": ("Minutes", ".1f"),
    "box/mAP50": ("mAP@0.5", ".3f"),
    "verdict/precision": ("Precision", ".2f"),
    "verdict/recall": ("Recall", ".2f"),
    "verdict/A_D": ("A_D", ".1%"),
    "verdict/sound_rejected": ("Sound rejected", ".1%"),
    "verdict/A_D_at_5pc": ("A_D at 5%", ".1%"),
    "parameters": ("Parameters", ",.0f"),
    "gflops": ("GFLOPs", ".2f"),
    "mb": ("MB", ".2f"),
    "ms": ("ms", ".1f"),
}


def write_table(results: Sequence[Result], path: Path) -> str:
    """The models are timed now, in turns, on one thread."""
    times_ms = latencies_ms([result.folder / MODEL for result in results], None, threads=1)
    rows = [result.figures | {"ms": ms} for result, ms in zip(results, times_ms, strict=True)]
    columns = {key: column for key, column in _COLUMNS.items() if all(key in row for row in rows)}
    lines = [["Stage", *(heading for heading, _ in columns.values())], ["---"] * (1 + len(columns))]
    for result, row in zip(results, rows, strict=True):
        choice = (f"{key.split('.')[-1]} {value}" for key, value in result.choice.items())
        lines.append(
            [", ".join([result.stage, *choice]), *(f"{row[k]:{form}}" for k, (_, form) in columns.items())]
        )
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
    path.write_text(table, "utf-8")
    return table
