"""A solved line as a crew would bring it home: a DZT file, with its truth beside it."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from gpr.io import write
from gpr.simulate import store
from gpr.simulate.instrument import record
from gpr_utils.atomic import atomic_path

FORMAT_VERSION = 2


def export_line(path: Path, seed: int) -> None:
    """Write `NAME.DZT` and `NAME.truth.json` beside the solved line `NAME.npz`."""
    solution = store.load(path)
    rng = np.random.default_rng([seed, *path.stem.encode()])
    write(record(solution, rng, upsample=2).line, path.with_suffix(".DZT"), "dzt")
    truth = asdict(solution.truth)
    truth["defects"] = [
        {"class": d["label"]}
        | {key: round(d[key], 3) for key in ("start_m", "end_m", "top_m", "bottom_m")}
        | {"height_m": d["height_m"]}
        for d in truth["defects"]
    ]
    with atomic_path(path.with_suffix(".truth.json")) as partial:
        partial.write_text(json.dumps({"format_version": FORMAT_VERSION, **truth}), "utf-8")
