"""Grey JPEGs of ground surfaces, real or drawn with a hole and a label in YOLO's format."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

#: As many as the packaged models have, since a head's cost depends on it.
CLASSES = list("abcde")
#: One epoch holds all the steps that are timed.
TRAINING_PICTURES = 160
_HOLE_SHARE = 0.05


def labelled_parts(scratch: Path, count: int, size: tuple[int, int]) -> Path:
    """A folder with images/train, labels/train and data.yaml. `size` is the width and the height."""
    rng, (width, height) = np.random.default_rng(0), size
    folder = scratch / f"parts-{count}-{width}"
    if folder.exists():
        return folder
    for kind in ("images", "labels"):
        (folder / kind / "train").mkdir(parents=True)
    for number in range(count):
        grooves = (108 + 4 * rng.standard_normal(width)).astype(np.uint8)
        picture = Image.fromarray(grooves + rng.integers(0, 5, (height, width), np.uint8))
        centre, sides = rng.uniform(0.2, 0.8, 2), _HOLE_SHARE * rng.uniform(0.5, 2, 2)
        corners = np.r_[centre - sides / 2, centre + sides / 2] * (size * 2)
        ImageDraw.Draw(picture).ellipse(corners.tolist(), fill=50)
        label = " ".join(map(str, (number % len(CLASSES), *centre, *sides)))
        picture.save(folder / "images" / "train" / f"{number}.jpg", quality=90)
        (folder / "labels" / "train" / f"{number}.txt").write_text(label)
    # Ultralytics will not start without validation pictures, though it is stopped before it uses them.
    settings = {"path": str(folder), "train": "images/train", "val": "images/train", "names": CLASSES}
    (folder / "data.yaml").write_text(json.dumps(settings), "utf-8")
    return folder


def training_parts(scratch: Path) -> Path:
    return labelled_parts(scratch, TRAINING_PICTURES, (640, 640))


def magnet_images(scratch: Path, count: int, size: tuple[int, int] | None) -> Path:
    """Real tiles, enlarged to `size`. The packaged model would not judge drawn ones, and so would do less."""
    source = Path(os.environ.get("GPR_DATA", "work_dirs/public"), "magnetic-tile")
    files, folder = sorted(source.rglob("*.jpg")), scratch / f"magnets-{count}"
    if not files:
        raise SystemExit(f"This group needs the Magnetic-Tile set in {source}.")
    folder.mkdir(exist_ok=True)
    for number, index in enumerate(np.resize(np.random.default_rng(0).permutation(len(files)), count)):
        if size:
            Image.open(files[index]).resize(size, Image.Resampling.BICUBIC).save(
                folder / f"{number}.jpg", quality=90
            )
        else:
            shutil.copyfile(files[index], folder / f"{number}.jpg")
    return folder
