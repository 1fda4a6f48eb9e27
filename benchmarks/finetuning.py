"""The whole loop on a simulated site unlike the training set: detect, review, make a data set, fine-tune.

usage: python benchmarks/finetuning.py FOLDER

The site has bundles of cable ducts in its lining and rubble behind it, neither of them a defect. Its first
lines are reviewed by a stand-in who knows the truth. Both models are then scored on the others.
"""

import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from lining import ScoredLine

import gpr
from gpr.lining.assessment import assess
from gpr.lining.model import load_model
from gpr.physics import period_ns
from gpr.review import Review
from gpr.simulate import store
from gpr.simulate.antennas import ANTENNAS
from gpr.simulate.campaign import Campaign
from gpr.simulate.canvas import AIR, Canvas, Material
from gpr.simulate.export import export_line
from gpr.simulate.layers import Lining
from gpr.simulate.scene import Scene, random_scene
from gpr.simulate.truth import Steel
from gpr.survey.grading.defects import Defect

MHZ, LENGTH_M, LINES, REVIEWED = 400, 25.0, 24, 7
GPR = [sys.executable, "-c", "from gpr.cli import main; main()"]


def ducts_and_rubble(canvas: Canvas, rng: np.random.Generator, lining: Lining) -> list[Steel]:
    for x_m in np.arange(rng.uniform(0, 3), LENGTH_M, 4.0):
        for duct in range(5):
            canvas.disc(x_m + 0.13 * duct, 0.15 + rng.normal(0, 0.005), 0.045, AIR)
    for x_m in rng.uniform(canvas.x_m[0], canvas.x_m[-1], round(8 * LENGTH_M)):
        z_m = np.interp(x_m, canvas.x_m, lining.back_m) + rng.uniform(0.12, 0.6)
        canvas.disc(x_m, z_m, rng.uniform(0.03, 0.08), Material(rng.choice((4.0, 15.0)), 0.002))
    return []


@dataclass(frozen=True)
class Site(Campaign):
    def scene(self, index: int) -> Scene:
        rng = np.random.default_rng((self.seed, index))
        return random_scene(rng, ANTENNAS[MHZ], LENGTH_M, fittings=ducts_and_rubble)


def play_inspector(review: Review, path: Path) -> Counter:
    """Fit a finding to each true defect or draw one, reject the others, and mark the line as checked."""
    name, margin_ns, done = path.with_suffix(".DZT").name, 0.7 * period_ns(MHZ), Counter[str]()

    def unreviewed() -> list[Defect]:
        return [finding for finding in review.findings(name) if finding.verdict == "unreviewed"]

    for defect in store.load(path).truth.defects:
        top_ns = np.array(defect.top_ns)
        bottom_ns = np.minimum(defect.bottom_ns, top_ns + (2 * margin_ns if defect.label == "CS" else np.inf))
        box = defect.start_m, defect.end_m, top_ns.min() - margin_ns, bottom_ns.max() + margin_ns
        on_it = (f for f in unreviewed() if box[0] < (f.start + f.end) / 2 < box[1])
        if finding := next((f for f in on_it if abs((f.top_m or 0) - defect.top_m) <= 0.2), None):
            review.relabel(finding, defect.label)
            review.resize(finding, *box)
        else:
            review.draw(name, defect.label, *box)
        done["confirmed" if finding else "drawn"] += 1
    while left := unreviewed():
        review.reject(left[0])
        done["rejected"] += 1
    review.check(name)
    return done


def errors(model_name: str, paths: list[Path]) -> str:
    model, n = load_model(model_name), Counter[str]()
    for path in paths:
        line = ScoredLine(store.load(path).truth, assess(gpr.read(path.with_suffix(".DZT")), model), [])
        n += line.count_defects()
    missed = n["defects"] - n["found"]
    return f"| {model.name} | {n['found']} | {missed} | {n['false']} | {missed + n['false']} |"


def main(folder: Path) -> None:
    paths = sorted(Site(seed=7).run(folder / "lines", LINES, jobs=2))
    for path in paths:
        export_line(path, seed=7)
    out, dataset, model = folder / "out", folder / "dataset", folder / "site.onnx"
    reviewed = paths[:REVIEWED]
    files = [path.with_suffix(".DZT").name for path in reviewed]
    subprocess.run([*GPR, "detect", *files, "-o", out.absolute()], check=True, cwd=folder / "lines")
    print(dict(sum((play_inspector(Review(out), path) for path in reviewed), Counter[str]())))
    subprocess.run([*GPR, "dataset", out, "-o", dataset], check=True)
    began = time.perf_counter()
    subprocess.run([*GPR, "finetune", dataset, "-o", model], check=True)
    print(f"\nFine-tuning took {time.perf_counter() - began:.0f} s.\n")
    print("| Model | Found | Missed | False | Missed and false |\n|---|---|---|---|---|")
    for name in ("tunnel", str(model)):
        print(errors(name, paths[REVIEWED:]))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
