"""How well palettes are undone, and B-scans told from photographs.

    python benchmarks/images.py DATA_DIR

DATA_DIR is the folder of public data sets that `GPR_DATA` names for the tests.
"""

import csv
import sys
import tempfile
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, LinearSegmentedColormap
from PIL import Image

import gpr
from gpr.io.discovery import is_bscan

KNOWN = ("jet", "seismic", "rainbow", "hot", "viridis")
UNLISTED = (
    "blue gray red", "cyan blue black red yellow", "black purple red orange white",
    "magenta blue gray red yellow", "white blue black red yellow",
)  # fmt: skip
MOST_IMAGES = 60


def sections(data: Path) -> list[np.ndarray]:
    """Real lines as a viewer would show them: 500 x 350 pixels, with 2% of the samples clipped."""
    found = []
    for path in sorted((data / "field-files").glob("*/*")):
        if path.suffix.lower() in (".dzt", ".dt1", ".lte"):
            samples = np.array(gpr.read(path).data[:, :700], np.float32, order="C")
            shown = np.asarray(Image.fromarray(samples - np.median(samples)).resize((500, 350)))
            found.append(np.clip(shown / np.quantile(np.abs(shown), 0.98), -1, 1))
    return found


def correlations(section: np.ndarray, palette: Colormap, path: Path) -> tuple[float, float]:
    """With the true amplitudes: as read, and by brightness."""
    image = Image.fromarray(palette(section / 2 + 0.5, bytes=True)[..., :3])
    image.save(path, quality=75)
    ours, grey = (
        np.corrcoef(np.ravel(a), section.ravel())[0, 1]
        for a in (gpr.read(path).data, np.asarray(image.convert("L")))
    )
    return abs(ours), abs(grey)


def held_out(folder: Path) -> list[Path]:
    with (folder / "split.csv").open(encoding="utf-8") as table:
        paths = [folder / row["file"] for row in csv.DictReader(table) if row["split"] != "train"]
    return paths[:: max(len(paths) // MOST_IMAGES, 1)]


def main(data: Path) -> None:
    shown = sections(data)
    groups: dict[str, list[Colormap]] = {
        "known": [colormaps[name] for name in KNOWN],
        "unlisted": [LinearSegmentedColormap.from_list(name, name.split()) for name in UNLISTED],
    }
    with tempfile.TemporaryDirectory() as scratch:
        for group, palettes in groups.items():
            for name in ("a.png", "a.jpg"):
                found = np.array([correlations(s, p, Path(scratch, name)) for s in shown for p in palettes])
                print(
                    group,
                    name,
                    len(found),
                    "median",
                    np.median(found, 0).round(3),
                    "least",
                    found.min(0).round(3),
                )
    sets = {
        n: held_out(data / n) for n in ("field-voids", "korea-lining", "cplid", "magnetic-tile", "commutator")
    }
    sets["p-gpr"] = sorted((data / "p-gpr").glob("val*/images/*"))
    sets["mesh-voids"] = sorted((data / "mesh-voids").glob("*.jpg"))
    for name, paths in sets.items():
        print(f"{name}: {sum(map(is_bscan, paths))} of {len(paths)} taken for B-scans")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
