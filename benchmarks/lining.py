"""Findings, thickness and steel against the truth of simulated lines.

usage: python benchmarks/lining.py FOLDER [MODEL [THRESHOLD...]]

FOLDER holds NAME.DZT and NAME.truth.json, as `gpr simulate --dzt` writes them. docs/model-card.md defines the
figures. Choose a threshold on validation lines only.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

import gpr
from gpr.lining.assessment import Assessment, assess
from gpr.lining.model import load_model
from gpr.lining.structure import Points

Defect = dict[str, Any]
#: How far a piece of steel may be from the truth, along the line and in depth.
_REACH_M = {"rebar": (0.05, 0.04), "arch": (0.15, 0.1)}


@dataclass(frozen=True)
class Line:
    truth: dict[str, Any]
    assessment: Assessment

    def depth_m(self, sample: Any) -> np.ndarray:
        assert self.assessment.timing
        return self.assessment.timing.depth_m(sample, self.truth["permittivity"])

    def places_m(self, points: Points) -> np.ndarray:
        return np.column_stack([points.traces * self.truth["dx_m"], self.depth_m(points.samples)])

    def is_clear(self, at_m: np.ndarray) -> np.ndarray:
        ends_m = np.reshape([(d["start_m"] - 0.3, d["end_m"] + 0.3) for d in self.truth["defects"]], (-1, 2))
        return np.sum((at_m[:, None] >= ends_m[:, 0]) & (at_m[:, None] <= ends_m[:, 1]), axis=1) == 0

    def matches(self) -> Iterator[tuple[Defect, Defect]]:
        """Pairs of a finding and its defect. Surer findings choose first."""
        unmatched, dx_m = list(self.truth["defects"]), self.truth["dx_m"]
        for f in sorted(self.assessment.findings, key=lambda f: -f.score):
            found = {"class": f.label, "start_m": f.x0 * dx_m, "end_m": f.x1 * dx_m}
            found["top_m"] = float(self.depth_m(f.top))
            level = [d for d in unmatched if abs(found["top_m"] - d["top_m"]) <= 0.2]
            best = max(level, key=lambda d: _iou(found, d), default=None)
            if best and _iou(found, best) >= 0.3:
                unmatched.remove(best)
                yield found, best

    def count_thickness(self) -> Counter:
        at_m, found_m = self.places_m(self.assessment.structure.back).T
        back_m = self.truth["lining_depth_m"]
        true_m = np.interp(at_m / self.truth["dx_m"], np.arange(len(back_m)), back_m)
        error = np.abs(found_m / true_m - 1)[self.is_clear(at_m)]
        return Counter(
            points=len(error), given=np.sum(error >= 0), pc5=np.sum(error <= 0.05), pc10=np.sum(error <= 0.1)
        )

    def count_steel(self, kind: str, points: Points) -> Counter:
        true = np.reshape(
            [(s["at_m"], s["depth_m"]) for s in self.truth["steel"] if s["kind"] == kind], (-1, 2)
        )
        found = self.places_m(points)
        if kind == "rebar":
            true = true[true[:, 1] < np.mean(self.truth["lining_depth_m"]) / 2]
        else:
            true, found = true[self.is_clear(true[:, 0])], found[self.is_clear(found[:, 0])]
        is_near = (np.abs(true[:, None] - found) <= _REACH_M[kind]).all(axis=2)
        n_matched = min(is_near.any(axis=0).sum(), is_near.any(axis=1).sum())
        return Counter({kind: 2 * n_matched, f"{kind} total": len(true) + len(found)})


def _iou(a: Defect, b: Defect) -> float:
    starts, ends = (a["start_m"], b["start_m"]), (a["end_m"], b["end_m"])
    return (min(ends) - max(starts)) / (max(ends) - min(starts))


def defect_figures(lines: list[Line]) -> dict[str, str]:
    pairs = [pair for line in lines for pair in line.matches()]
    n_defects = sum(len(line.truth["defects"]) for line in lines)
    length_m = sum(line.truth["length_m"] for line in lines)
    n_false = sum(len(line.assessment.findings) for line in lines) - len(pairs)
    ratios = [(f["end_m"] - f["start_m"]) / (d["end_m"] - d["start_m"]) for f, d in pairs]
    return {
        "Metres": f"{length_m:.0f}",
        "Defects": str(n_defects),
        "Found": f"{len(pairs) / n_defects:.3f}" if n_defects else "",
        "False per 100 m": f"{100 * n_false / length_m:.2f}",
        "Right class": f"{mean(f['class'] == d['class'] for f, d in pairs):.3f}" if pairs else "",
        "Length error": f"{median(abs(ratio - 1) for ratio in ratios):.3f}" if pairs else "",
        "Top error, m": f"{median(abs(f['top_m'] - d['top_m']) for f, d in pairs):.3f}" if pairs else "",
    }


def structure_figures(lines: list[Line]) -> dict[str, str]:
    n: Counter = Counter()
    for line in lines:
        structure = line.assessment.structure
        n += line.count_thickness()
        n += line.count_steel("rebar", structure.rebar) + line.count_steel("arch", structure.arches)
    shares = {
        "Back given": ("given", "points"),
        "Within 5%, of all": ("pc5", "points"),
        "Within 10%, of given": ("pc10", "given"),
        "Rebar F1": ("rebar", "rebar total"),
        "Arch F1": ("arch", "arch total"),
    }
    return {name: f"{n[part] / n[whole]:.3f}" if n[whole] else "" for name, (part, whole) in shares.items()}


def print_table(rows: dict[str, dict[str, str]]) -> None:
    columns = ["Lines", *next(iter(rows.values()))]
    for cells in (columns, ["---"] * len(columns), *([name, *row.values()] for name, row in rows.items())):
        print(f"| {' | '.join(cells)} |")
    print()


def main(folder: str, model_name: str = "tunnel", *thresholds: str) -> None:
    model = load_model(model_name, threads=1)
    truths = {
        path.with_name(path.name.replace(".truth.json", ".DZT")): json.loads(path.read_text("utf-8"))
        for path in sorted(Path(folder).glob("*.truth.json"))
    }
    groups = {}
    for threshold in map(float, thresholds or [model.predictor.card.score_threshold]):
        lines = [Line(t, assess(gpr.read(path), model, threshold=threshold)) for path, t in truths.items()]
        groups[f"All, threshold {threshold}"] = lines
    if len(thresholds) < 2:
        for mhz in sorted({truth["antenna_mhz"] for truth in truths.values()}):
            groups[f"{mhz:g} MHz"] = [line for line in lines if line.truth["antenna_mhz"] == mhz]
    for figures in (defect_figures, structure_figures):
        print_table({name: figures(group) for name, group in groups.items()})


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
