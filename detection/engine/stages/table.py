"""The stages' figures side by side, in Markdown."""

from collections.abc import Sequence
from pathlib import Path

from detection.engine.stages.running import MODEL, Result
from detection.evaluation.cost import latencies_ms

#: Each figure's heading and format.
_COLUMNS = {
    "steps": ("Steps", ",.0f"),
    "images": ("Images", ",.0f"),
    "minutes": ("Minutes", ".1f"),
    "box/mAP50": ("mAP@0.5", ".3f"),
    "box/mAP50_95": ("mAP@0.5:0.95", ".3f"),
    "coco/bbox_mAP_50": ("COCO mAP@0.5", ".3f"),
    "verdict/precision": ("Precision", ".2f"),
    "verdict/recall": ("Recall", ".2f"),
    "verdict/A_D": ("A_D", ".1%"),
    "verdict/sound_rejected": ("Sound rejected", ".1%"),
    "verdict/cv_A_D": ("A_D, cross-validated", ".1%"),
    "verdict/cv_sound_rejected": ("Sound rejected, cross-validated", ".1%"),
    "verdict/AUC": ("AUC", ".3f"),
    "verdict/A_D_at_5pc": ("A_D at 5%", ".1%"),
    "parameters": ("Parameters", ",.0f"),
    "gflops": ("GFLOPs", ".2f"),
    "mb": ("MB", ".2f"),
    "ms": ("ms", ".1f"),
}


def _cell(figures: dict, key: str, form: str) -> str:
    if key not in figures:
        return ""
    interval = (
        f" ({figures[f'{key}_low']:{form}} to {figures[f'{key}_high']:{form}})"
        if f"{key}_low" in figures
        else ""
    )
    return f"{figures[key]:{form}}{interval}"


def write_table(results: Sequence[Result], path: Path) -> str:
    """The models are timed now, in turns, on one thread."""
    files = [result.folder / MODEL for result in results if "mb" in result.figures]
    timed = {
        file.parent: {"ms": ms} for file, ms in zip(files, latencies_ms(files, None, threads=1), strict=True)
    }
    rows = [result.figures | timed.get(result.folder, {}) for result in results]
    columns = {key: column for key, column in _COLUMNS.items() if any(key in row for row in rows)}
    lines = [["Stage", *(heading for heading, _ in columns.values())], ["---"] * (1 + len(columns))]
    for result, row in zip(results, rows, strict=True):
        choice = (f"{key.split('.')[-1]} {value}" for key, value in result.choice.items())
        lines.append(
            [
                ", ".join([result.stage, *choice]),
                *(_cell(row, k, form) for k, (_, form) in columns.items()),
            ]
        )
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
    path.write_text(table, "utf-8")
    return table
