"""Findings against the truth of simulated lines, at the model's threshold or at several.

usage: python benchmarks/lining.py FOLDER [MODEL [THRESHOLD...]]

FOLDER holds NAME.DZT and NAME.truth.json, as `gpr simulate --dzt` writes them. A finding matches a defect
if their IoU along the line is at least 0.3 and their tops are within 0.2 m. Every other finding is false,
repeats included. Choose a threshold on validation lines only.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median
from typing import Any

import gpr
from gpr.lining.findings import Finding, find_defects
from gpr.lining.model import load_model

Defect = dict[str, Any]
Line = tuple[dict[str, Any], list[Finding]]


def _iou(finding: Finding, defect: Defect) -> float:
    assert finding.start_m is not None and finding.end_m is not None
    starts, ends = (finding.start_m, defect["start_m"]), (finding.end_m, defect["end_m"])
    return (min(ends) - max(starts)) / (max(ends) - min(starts))


def matches(findings: list[Finding], defects: list[Defect]) -> Iterator[tuple[Finding, Defect]]:
    """Surer findings choose first."""
    unmatched = list(defects)
    for finding in sorted(findings, key=lambda f: -f.score):
        level = [d for d in unmatched if finding.top_m is not None and abs(finding.top_m - d["top_m"]) <= 0.2]
        best = max(level, key=lambda d: _iou(finding, d), default=None)
        if best and _iou(finding, best) >= 0.3:
            unmatched.remove(best)
            yield finding, best


def table_row(name: str, lines: list[Line]) -> str:
    pairs = [pair for truth, findings in lines for pair in matches(findings, truth["defects"])]
    n_defects = sum(len(truth["defects"]) for truth, _ in lines)
    length_m = sum(truth["length_m"] for truth, _ in lines)
    n_false = sum(len(findings) for _, findings in lines) - len(pairs)
    cells = [name, f"{length_m:.0f}", str(n_defects), f"{len(pairs) / max(n_defects, 1):.3f}"]
    cells.append(f"{100 * n_false / length_m:.2f}")
    if pairs:
        lengths = [((f.end_m or 0) - (f.start_m or 0)) / (d["end_m"] - d["start_m"]) for f, d in pairs]
        cells.append(f"{mean(f.label == d['class'] for f, d in pairs):.3f}")
        cells.append(f"{median(abs(ratio - 1) for ratio in lengths):.3f}")
        cells.append(f"{median(abs(f.top_m - d['top_m']) for f, d in pairs):.3f}")
    return f"| {' | '.join(cells)} |"


def main(folder: str, model_name: str = "tunnel", *thresholds: str) -> None:
    model = load_model(model_name)
    truths = {
        path.with_name(path.name.replace(".truth.json", ".DZT")): json.loads(path.read_text("utf-8"))
        for path in sorted(Path(folder).glob("*.truth.json"))
    }
    print(
        "| Lines | Metres | Defects | Found | False per 100 m | Right class | Length error | Top error, m |"
    )
    print("|---" * 8 + "|")
    for threshold in map(float, thresholds or [model.predictor.card.score_threshold]):
        lines = [
            (t, find_defects(gpr.read(path), model, threshold=threshold).findings)
            for path, t in truths.items()
        ]
        print(table_row(f"All, threshold {threshold}", lines))
    if len(thresholds) < 2:
        for mhz in sorted({truth["antenna_mhz"] for truth, _ in lines}):
            print(table_row(f"{mhz:g} MHz", [line for line in lines if line[0]["antenna_mhz"] == mhz]))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
