"""The plots of a run: losses, mAP by step, precision against recall and the confusion matrix."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter1d

from detection.evaluation.verdicts import NOTHING
from gpr_utils.fonts import font_families

_SMOOTHED_SHARE = 0.02


@contextmanager
def _axes(path: Path, **labels: str) -> Iterator[Axes]:
    with rc_context({"text.parse_math": False, "font.family": font_families()}):  # for users' class names
        figure = Figure((6.4, 4.8), dpi=150, layout="constrained")
        axes = figure.subplots()
        yield axes
        axes.set(**labels)
        if axes.lines:
            axes.grid(alpha=0.3)
            figure.legend(loc="outside lower center", ncols=3)
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path)


def plot_losses(losses: Mapping[str, np.ndarray], path: Path) -> None:
    """Each term's value at each step, as a running mean."""
    with _axes(path, xlabel="Step", ylabel="Training loss") as axes:
        for name, values in losses.items():
            smooth = uniform_filter1d(values, 1 + int(_SMOOTHED_SHARE * len(values)))
            axes.plot(np.arange(1, len(values) + 1), smooth, label=name)


def plot_history(history: Mapping[int, Mapping[str, float]], path: Path) -> None:
    """`history` has the validation figures at each step that was validated."""
    with _axes(path, xlabel="Step", ylabel="Validation") as axes:
        for name in history[max(history)]:
            axes.plot(
                list(history), [figures.get(name, np.nan) for figures in history.values()], "o-", label=name
            )
        axes.set(xlim=(0, None), ylim=(0, None))


def plot_precision_recall(precision: np.ndarray, classes: Sequence[str], path: Path) -> None:
    """`precision` is COCO's, recalls x classes, and negative for a class with no true box."""
    with _axes(path, xlabel="Recall", ylabel="Precision", title="At an IoU of 0.5") as axes:
        for name, curve in zip(classes, precision.T, strict=True):
            if curve[0] >= 0:
                axes.plot(np.linspace(0, 1, len(curve)), curve, label=f"{name}, AP {curve.mean():.3f}")
        axes.set(xlim=(0, 1.01), ylim=(0, 1.02))


def plot_confusion(counts: np.ndarray, classes: Sequence[str], threshold: float, path: Path) -> None:
    """`counts` go by true class and found class. Each is shaded by its share of its row."""
    title, names = f"Boxes at a score of {threshold:g} and an IoU of 0.5", [*classes, NOTHING]
    with _axes(path, xlabel="Found", ylabel="True", title=title) as axes:
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
        axes.set_yticks(range(len(names)), names)
        for row, column in list(np.ndindex(counts.shape))[:-1]:  # nothing found for nothing is not counted
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, str(counts[row, column]), color=colour, ha="center", va="center")
