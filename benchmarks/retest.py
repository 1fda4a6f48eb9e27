"""How often `gpr compare` calls a defect cured, on simulated twins whose truth is known.

usage: python benchmarks/retest.py LINES WORK [SEED]

LINES is a folder of `gpr simulate`. Each line is recorded twice, by two random instruments. Before the second
run, each group of close defects is left, filled, or half filled: over half its length, or to half its echo.
The second run's chainage is off by up to a metre, half of the runs go the other way, and half wander from an
even pace by about 10 cm. Only findings of the first run that show a true defect are counted.
"""

import csv
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import gpr
from gpr.physics import period_ns
from gpr.retest import compare
from gpr.simulate import store
from gpr.simulate.canvas import smooth_noise
from gpr.simulate.instrument import record
from gpr.simulate.truth import Truth
from gpr.simulate.twins import defect_groups, spliced

START_M, WANDER_M = 1000, 0.1
STRENGTHS = {"unfilled": 1.0, "filled": 0.0, "half the echo": 0.5, "half the length": 1.0}
SHARES = (0.35, 0.35, 0.15, 0.15)
OUTCOMES = {
    "cured": "Cured",
    "reduced": "Reduced",
    "remaining": "Remaining",
    "not_retested": "Not comparable",
    "unassessed": "Not assessed again",
}
#: For each line: its truth, each defect's treatment, and the error of the second run's chainage.
Truths = dict[str, tuple[Truth, list[str], float]]


def grouted(solution: store.Solution, treatments: list[str]) -> store.Solution:
    after, truth = spliced(solution, [STRENGTHS[name] for name in treatments]), solution.truth
    at_m = np.arange(solution.field_v_m.shape[1]) * truth.dx_m
    kept = np.ones(len(at_m), np.float32)
    for defect, group in zip(truth.defects, defect_groups(truth), strict=True):
        if treatments[group] == "half the length":
            middle_m = (defect.start_m + defect.end_m) / 2
            knots_m = np.array([defect.start_m - 0.4, defect.start_m - 0.2, middle_m - 0.1, middle_m + 0.1])
            kept *= np.interp(at_m, knots_m, [1, 0, 0, 1]).astype(np.float32)
    assert solution.sound_v_m is not None
    return replace(after, field_v_m=solution.sound_v_m + kept * (after.field_v_m - solution.sound_v_m))


def record_surveys(lines: Path, work: Path, seed: int) -> Truths:
    truths: Truths = {}
    blocks: dict[str, list[str]] = {"before": [], "after": []}
    for index, path in enumerate(store.solved_lines(lines)):
        solution, rng = store.load(path), np.random.default_rng((seed, index))
        if not (truth := solution.truth).defects:
            continue
        groups = defect_groups(truth)
        treatments = rng.choice(list(STRENGTHS), groups[-1] + 1, p=SHARES).tolist()
        error_m, (is_reversed, is_uneven) = rng.uniform(-1, 1), rng.random(2) < 0.5
        truths[path.stem] = truth, [treatments[group] for group in groups], error_m
        for run, solved in (("before", solution), ("after", grouted(solution, treatments))):
            line = record(solved, rng, upsample=2).line
            ends_m = START_M + np.array([0, (line.shape[1] - 1) * truth.dx_m]) + error_m * (run == "after")
            if run == "after" and is_uneven:
                traces = np.arange(line.shape[1])
                wander = WANDER_M / truth.dx_m * smooth_noise(rng, traces.shape, (2 / truth.dx_m,))
                line = line.replace(
                    data=line.data[:, (traces + wander).round().clip(0, traces[-1]).astype(int)]
                )
            if run == "after" and is_reversed:
                line, ends_m = line.replace(data=line.data[:, ::-1]), ends_m[::-1]
            gpr.write(line, work / run / f"{path.stem}.DZT")
            blocks[run].append(
                f'[[files]]\nfile = "{path.stem}.DZT"\nposition = "{path.stem}"\n'
                f"start = {ends_m[0]:.3f}\nend = {ends_m[1]:.3f}\n"
            )
    for run, own in blocks.items():
        (work / run / "survey.toml").write_text("\n".join(own), "utf-8")
    return truths


def treatment_of(truths: Truths, line: str, start_m: float, end_m: float, top_ns: float) -> str | None:
    """Of the true defects that a finding shows. One that shows defects treated in two ways has none."""
    truth, treatments, _ = truths[line]
    start_m, end_m, slack_ns = start_m - START_M, end_m - START_M, 1.5 * period_ns(truth.antenna_mhz)
    shown = {
        treatment
        for true, treatment in zip(truth.defects, treatments, strict=True)
        if min(true.end_m, end_m) - max(true.start_m, start_m)
        > 0.3 * max(true.end_m - true.start_m, end_m - start_m)
        and min(true.top_ns) - slack_ns < top_ns < max(true.top_ns) + slack_ns
    }
    return shown.pop() if len(shown) == 1 else None


def main(lines: Path, work: Path, seed: int = 0) -> None:
    truths = record_surveys(lines, work, seed)
    for run in ("before", "after"):
        gpr.detect(work / run / "survey.toml", work / f"{run}-out")
    compare(work / "before-out", work / "after-out", work / "changes")
    counts, errors_m = Counter[tuple[str | None, str]](), []
    with (work / "changes" / "changes.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["status"] != "new":
                place = (float(row[f"before_{key}"]) for key in ("start_m", "end_m", "top_ns"))
                outcome = "unassessed" if row["basis"] in ("unassessed", "not_run") else row["status"]
                counts[treatment_of(truths, row["line"], *place), outcome] += 1
            if row["shift_m"]:
                errors_m.append(abs(float(row["shift_m"]) - truths[row["line"]][2]))
    print("| Truth | Findings |", " | ".join(OUTCOMES.values()), "| Called cured |")
    print("|---" * (len(OUTCOMES) + 3) + "|")
    for treatment in STRENGTHS:
        own = [counts[treatment, outcome] for outcome in OUTCOMES]
        cells = treatment.capitalize(), sum(own), *own, f"{own[0] / max(sum(own), 1):.1%}"
        print("|", " | ".join(map(str, cells)), "|")
    print(f"{np.mean(np.less(errors_m, 0.3)):.1%} of {len(errors_m)} measured shifts are within 0.3 m")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
