"""The packaged models on public data that they did not learn from.

usage: python benchmarks/real_images.py DATA_FOLDER [MODEL [THRESHOLD...]]
"""

import sys
from pathlib import Path

import numpy as np

import gpr
from detection.labels import read_labels
from detection.runtime.overlap import iou
from gpr.lining.assessment import Assessment, assess
from gpr.lining.model import Model, load_model
from gpr.training.public import Plot, plots


def assessed(plot: Plot, model: Model, threshold: float | None = None) -> Assessment:
    return assess(gpr.Radargram(plot.grey, is_image=True), model, threshold=threshold)


def cavities(root: str, model: Model, threshold: float) -> str:
    n_true = n_found = n_boxes = 0
    for plot in plots(root, "cavity", "val"):
        findings = assessed(plot, model, threshold).findings
        voids = np.reshape([(f.x0, f.y0, f.x1, f.y1) for f in findings if f.label == "KD"], (-1, 4))
        n_found += int((iou(plot.cavities[:, None], voids) >= 0.4).any(axis=1).sum())
        n_true, n_boxes = n_true + len(plot.cavities), n_boxes + len(findings)
    report = f"{n_found} of {n_true} cavities found as KD, with {n_boxes - n_found} other boxes"
    for source in ("intact", "utility"):
        marked = [bool(assessed(plot, model, threshold).findings) for plot in plots(root, source, "val")]
        report += f"; {sum(marked)} of {len(marked)} {source} images marked"
    return report


def thickness(root: str, model: Model) -> str:
    """Thickness is in rows from the plot's top, so this checks the track and not its depth."""
    errors = []
    for plot in plots(root, "korea-lining", "val"):
        assert plot.back_rows is not None
        back = assessed(plot, model).structure.back
        drawn = plot.back_rows[back.traces.round().astype(int)]
        errors.append(np.abs((back.samples + 0.5) / (drawn + 0.5) - 1)[~np.isnan(drawn)])
    error = np.concatenate(errors)
    given = error[~np.isnan(error)]
    return (
        f"the back is given at {len(given) / len(error):.0%} of {len(error)} points; of those, "
        f"{np.mean(given <= 0.05):.0%} are within 5% of the polygons, {np.mean(given <= 0.1):.0%} within 10%"
    )


def bars(root: str, model: Model) -> str:
    """A bar counts within half a spacing along the image, and within a twelfth of its height."""
    n_matched = n_true = n_found = 0
    for plot in plots(root, "concrete-rebar", "val"):
        rebar = assessed(plot, model).structure.rebar
        reach = np.median(np.diff(np.sort(plot.bars[:, 0]))) / 2, len(plot.grey) / 12
        is_near = (np.abs(plot.bars[:, None] - np.c_[rebar.traces, rebar.samples]) <= reach).all(axis=2)
        n_matched += min(is_near.any(axis=0).sum(), is_near.any(axis=1).sum())
        n_true, n_found = n_true + len(plot.bars), n_found + len(rebar.traces)
    return f"{n_matched} of {n_true} bars found, with {n_found - n_matched} others"


def voids_under_bars(root: str, model: Model) -> str:
    images, n_on, n_off = read_labels(Path(root, "mesh-voids")).pictures, 0, 0
    for image in images:
        boxes = [(f.x0, f.y0, f.x1, f.y1) for f in assess(gpr.read(image.path), model).findings]
        is_on = (iou(np.reshape(boxes, (-1, 1, 4)), image.boxes) > 0).any(axis=1)
        n_on, n_off = n_on + is_on.any(), n_off + (not is_on.all())
    return f"of {len(images)} images, {n_on} have a box on a void, and {n_off} a box elsewhere"


def slab(root: str, model: Model) -> str:
    found = assess(gpr.read(Path(root, "field-files/fhwa/FILE____488.DZT")), model)
    return f"{len(found.structure.rebar.traces)} bars and {len(found.findings)} findings"


def main(root: str, model_name: str = "tunnel", *thresholds: str) -> None:
    model = load_model(model_name, threads=1)
    for threshold in map(float, thresholds or [model.predictor.card.score_threshold]):
        print(f"field-voids at {threshold}: {cavities(root, model, threshold)}")
    print(f"korea-lining: {thickness(root, model)}")
    print(f"concrete-rebar: {bars(root, model)}")
    print(f"mesh-voids: {voids_under_bars(root, model)}")
    print(f"slab: {slab(root, model)}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
