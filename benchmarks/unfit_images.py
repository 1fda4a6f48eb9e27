"""How a model of parts treats good images, and spoilt ones that it must not pass.

python benchmarks/unfit_images.py LABELLED_FOLDER [MODEL] [FOLDER_OF_OTHER_OBJECTS ...]
"""

import io
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from detection.labels import read_labels
from gpr.parts.judging import NOT_JUDGED, PASS, REJECT, Inspector

RNG = np.random.default_rng(0)


def recompressed(grey: np.ndarray) -> np.ndarray:
    """Three times as large, and saved as a JPEG."""
    size = [3 * side for side in grey.shape[::-1]]
    Image.fromarray(grey.astype(np.uint8)).resize(size).save(file := io.BytesIO(), "JPEG", quality=85)
    return np.asarray(Image.open(file))


def belt(grey: np.ndarray) -> np.ndarray:
    """No part, but grain, ribs or streaks, at the part's brightness."""
    noise, along = RNG.standard_normal(grey.shape), np.arange(grey.shape[1])
    grain, ribs = 25 * ndimage.gaussian_filter(noise, 1.5), 6 * np.sin(along / RNG.uniform(1, 5))
    return grey.mean() + 2 * noise + (grain, ribs, 3 * noise[0], 3 * noise)[RNG.integers(4)]


CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Enlarged and saved again": recompressed,
    **{f"Blurred by {px} px": partial(ndimage.gaussian_filter, sigma=px) for px in (1, 2, 4)},
    "Blurred by 4 px, with noise": lambda grey: (
        ndimage.gaussian_filter(grey, 4) + RNG.normal(0, 2, grey.shape)
    ),
    **{f"Moved 14 px along {'yx'[n]}": partial(ndimage.uniform_filter1d, size=14, axis=n) for n in (0, 1)},
    "An eighth of the light": lambda grey: grey / 8,
    "Three times the light": lambda grey: grey * 3,
    "Turned by 90 degrees": np.transpose,
    "A drawn empty belt": belt,
}


def main(folder: str, model: str = "magnet", *others: str) -> None:
    inspector, images = Inspector.load(model), read_labels(folder).part("val")

    def row(title: str, batch: Iterable[np.ndarray]) -> None:
        counts = Counter(inspector.judge(pixels).verdict for pixels in batch)
        print(f"| {title} | {' | '.join(str(counts[verdict]) for verdict in (PASS, REJECT, NOT_JUDGED))} |")

    print("| Images | Passed | Rejected | Not judged |\n|---|---|---|---|")
    defective = [inspector.read(image.path) for image in images if image.marks]
    row("Sound", (inspector.read(image.path) for image in images if not image.marks))
    row("Defective", defective)
    for title, change in CHANGES.items():
        greys = (change(pixels[..., 1].astype(float)).round().clip(0, 255) for pixels in defective)
        row(title, (np.dstack([grey.astype(np.uint8)] * 3) for grey in greys))
    for other in map(Path, others):
        row(other.name, map(inspector.read, sorted(other.rglob("*.jpg"))[::8]))


if __name__ == "__main__":
    main(*sys.argv[1:])
