"""Findings, doubt, thickness and steel against the truth of simulated lines.

usage: python benchmarks/lining.py FOLDER [MODEL [THRESHOLD...]]

FOLDER holds the lines of `gpr simulate`. Each is recorded by several random instruments, with its defects and
as its sound twin. docs/model-card.md defines the figures. Choose a threshold on validation lines only.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

from gpr.lining.assessment import Assessment, assess
from gpr.lining.findings import Finding
from gpr.lining.model import Model, load_model
from gpr.lining.radar_bscan import RadarBScan
from gpr.lining.structure import Points
from gpr.simulate import store
from gpr.simulate.instrument import record
from gpr.simulate.truth import TrueDefect, Truth
from gpr.simulate.twins import spliced
from gpr.training.visibility import Visibility

INSTRUMENTS = 3
#: How far a piece of steel may be from the truth, along the line and in depth.
_REACH_M = {"rebar": (0.05, 0.04), "arch": (0.15, 0.1)}


@dataclass(frozen=True)
class ScoredLine:
    truth: Truth
    assessment: Assessment
    #: Those whose echo is at least as strong as the clutter round it.
    visible: list[TrueDefect]

    def depth_m(self, sample: Any) -> np.ndarray:
        assert self.assessment.timing
        return self.assessment.timing.depth_m(sample, self.truth.permittivity)

    def places_m(self, points: Points) -> np.ndarray:
        return np.column_stack([points.traces * self.truth.dx_m, self.depth_m(points.samples)])

    def is_clear(self, at_m: np.ndarray) -> np.ndarray:
        ends_m = np.reshape([(d.start_m - 0.3, d.end_m + 0.3) for d in self.truth.defects], (-1, 2))
        return np.sum((at_m[:, None] >= ends_m[:, 0]) & (at_m[:, None] <= ends_m[:, 1]), axis=1) == 0

    def iou(self, finding: Finding, defect: TrueDefect) -> float:
        starts, ends = (
            (finding.x0 * self.truth.dx_m, defect.start_m),
            (finding.x1 * self.truth.dx_m, defect.end_m),
        )
        return (min(ends) - max(starts)) / (max(ends) - min(starts))

    @cached_property
    def matches(self) -> list[tuple[Finding, TrueDefect]]:
        """Surer findings choose first."""
        unmatched, pairs = list(self.truth.defects), []
        for finding in sorted(self.assessment.findings, key=lambda f: -f.score):
            level = [d for d in unmatched if abs(self.depth_m(finding.top) - d.top_m) <= 0.2]
            best = max(level, key=lambda d: self.iou(finding, d), default=None)
            if best and self.iou(finding, best) >= 0.3:
                unmatched.remove(best)
                pairs.append((finding, best))
        return pairs

    def count_defects(self) -> Counter:
        found, dx_m, doubts = [defect for _, defect in self.matches], self.truth.dx_m, self.assessment.doubts
        missed = [(d.start_m + d.end_m) / 2 / dx_m for d in self.truth.defects if d not in found]
        totals: dict[str, Any] = dict(
            metres=self.truth.length_m,
            defects=len(self.truth.defects),
            found=len(found),
            visible=len(self.visible),
            visible_found=sum(defect in found for defect in self.visible),
            right=sum(finding.label == defect.label for finding, defect in self.matches),
            false=len(self.assessment.findings) - len(found),
            silent=sum(not any(doubt.x0 <= trace <= doubt.x1 for doubt in doubts) for trace in missed),
            doubtful=sum(doubt.x1 - doubt.x0 for doubt in doubts) * dx_m,
        )
        return Counter(totals)

    def count_thickness(self) -> Counter:
        structure, back_m = self.assessment.structure, self.truth.lining_depth_m
        assert structure.back_quality
        at_m, found_m = self.places_m(structure.back).T
        true_m, clear = np.interp(at_m / self.truth.dx_m, np.arange(len(back_m)), back_m), self.is_clear(at_m)
        error = np.abs(found_m / true_m - 1)[clear]
        low_m, high_m = (
            self.depth_m(structure.back.samples + s * structure.back_quality.errors) for s in (-1, 1)
        )
        return Counter(
            points=len(error),
            given=np.sum(error >= 0),
            within=np.sum(error <= 0.05),
            wrong=np.sum(error > 0.1),
            in_range=np.sum(clear & (low_m <= true_m) & (true_m <= high_m)),
        )

    def count_steel(self, kind: str, points: Points) -> Counter:
        true = np.reshape([(s.at_m, s.depth_m) for s in self.truth.steel if s.kind == kind], (-1, 2))
        found = self.places_m(points)
        if kind == "rebar":
            true = true[true[:, 1] < np.mean(self.truth.lining_depth_m) / 2]
        else:
            true, found = true[self.is_clear(true[:, 0])], found[self.is_clear(found[:, 0])]
        is_near = (np.abs(true[:, None] - found) <= _REACH_M[kind]).all(axis=2)
        n_matched = min(is_near.any(axis=0).sum(), is_near.any(axis=1).sum())
        return Counter({kind: 2 * n_matched, f"{kind} total": len(true) + len(found)})


Twins = tuple[ScoredLine, ScoredLine]


def scored_twins(folder: Path, model: Model, threshold: float) -> Iterator[Twins]:
    for index, path in enumerate(store.solved_lines(folder)):
        solution = store.load(path)
        sound = spliced(solution, 0)
        for seed in range(INSTRUMENTS):
            faulty, clean = (record(s, np.random.default_rng((index, seed))) for s in (solution, sound))
            visibility = Visibility(solution, faulty, RadarBScan(faulty.line, model.scale))
            visible = [defect for defect in solution.truth.defects if visibility.of_defect(defect) >= 1]
            yield (
                ScoredLine(solution.truth, assess(faulty.line, model, threshold=threshold), visible),
                ScoredLine(sound.truth, assess(clean.line, model, threshold=threshold), []),
            )


def _shares(counts: Counter, columns: dict[str, tuple[str, str]]) -> dict[str, str]:
    return {name: f"{counts[a] / counts[b]:.2f}" if counts[b] else "" for name, (a, b) in columns.items()}


def defect_figures(twins: list[Twins]) -> dict[str, str]:
    n, sound = (sum((pair[k].count_defects() for pair in twins), Counter()) for k in (0, 1))
    shares = {
        "Found": ("found", "defects"),
        "Visible": ("visible", "defects"),
        "Found, of visible": ("visible_found", "visible"),
        "Right class": ("right", "found"),
        "Silent misses": ("silent", "defects"),
        "Doubtful": ("doubtful", "metres"),
    }
    return {
        "Defects": str(n["defects"]),
        **_shares(n, shares),
        "False per 100 m": f"{100 * n['false'] / n['metres']:.2f}",
        "False per km, sound": f"{1000 * sound['false'] / sound['metres']:.1f}",
    }


def size_figures(twins: list[Twins]) -> dict[str, str]:
    pairs = [(line, finding, defect) for line, _ in twins for finding, defect in line.matches]
    lengths = [abs((f.x1 - f.x0) * line.truth.dx_m / (d.end_m - d.start_m) - 1) for line, f, d in pairs]
    heights = [
        (abs(f.height_m - d.height_m), f.least_height_m <= d.height_m <= f.most_height_m)
        for _, f, d in pairs
        if d.label in ("TK", "KD") and d.height_m and f.height_m and f.least_height_m and f.most_height_m
    ]
    return {
        "Length error": f"{median(lengths):.2f}" if pairs else "",
        "Top error, m": f"{median(abs(line.depth_m(f.top) - d.top_m) for line, f, d in pairs):.3f}"
        if pairs
        else "",
        "Height error, m": f"{median(error for error, _ in heights):.3f}" if heights else "",
        "Height in its range": f"{mean(inside for _, inside in heights):.2f}" if heights else "",
    }


def structure_figures(twins: list[Twins]) -> dict[str, str]:
    n: Counter = Counter()
    for line, _ in twins:
        structure = line.assessment.structure
        n += line.count_thickness()
        n += line.count_steel("rebar", structure.rebar) + line.count_steel("arch", structure.arches)
    shares = {
        "Back given": ("given", "points"),
        "Within 5%, of all": ("within", "points"),
        "Over 10% off, of given": ("wrong", "given"),
        "In its range": ("in_range", "given"),
        "Rebar F1": ("rebar", "rebar total"),
        "Arch F1": ("arch", "arch total"),
    }
    return _shares(n, shares)


def print_table(rows: dict[str, dict[str, str]]) -> None:
    columns = ["Lines", *next(iter(rows.values()))]
    for cells in (columns, ["---"] * len(columns), *([name, *row.values()] for name, row in rows.items())):
        print(f"| {' | '.join(cells)} |")
    print()


def main(folder: str, model_name: str = "tunnel", *thresholds: str) -> None:
    model, groups = load_model(model_name, threads=1), {}
    for threshold in map(float, thresholds or [model.predictor.card.score_threshold]):
        groups[f"All, threshold {threshold}"] = twins = list(scored_twins(Path(folder), model, threshold))
    if len(thresholds) < 2:
        for mhz in sorted({line.truth.antenna_mhz for line, _ in twins}):
            groups[f"{mhz:g} MHz"] = [pair for pair in twins if pair[0].truth.antenna_mhz == mhz]
    for figures in (defect_figures, size_figures, structure_figures):
        print_table({name: figures(group) for name, group in groups.items()})


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
