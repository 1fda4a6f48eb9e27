"""Picks as they are stored: JSON, in the file's own traces and in times after its first sample."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.stamp import check_version
from gpr.processing.estimators.curves import true_runs
from gpr_utils.atomic import atomic_path

FORMAT, VERSION, SUFFIX = "gpr-toolkit picks", 1, ".picks.json"
_MOST_NAME = 100


@dataclass(eq=False)
class Layer:
    #: One to a trace, NaN where there is no pick.
    times_ns: np.ndarray
    permittivity: float | None = None


@dataclass
class Target:
    name: str
    trace: float
    time_ns: float
    permittivity: float | None = None


def check_name(name: str) -> str:
    if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= _MOST_NAME):
        raise InputError(f"a name must be one line of 1 to {_MOST_NAME} letters")
    return name


def checked_permittivity(value: float | None) -> float | None:
    if value is not None and not 1 <= value <= 100:
        raise InputError(f"a permittivity of {value:g} is impossible; it must be from 1 to 100")
    return value and float(value)


def runs_of(times_ns: np.ndarray) -> list[dict]:
    """Each picked stretch, as its first trace and its times."""
    return [
        {"first_trace": start, "times_ns": times_ns[start:stop].round(4).tolist()}
        for start, stop in true_runs(np.isfinite(times_ns)).tolist()
    ]


def encoded(shape: tuple[int, int], layers: dict[str, Layer], targets: list[Target]) -> bytes:
    document = {
        "format": FORMAT,
        "format_version": VERSION,
        "shape": shape,
        "layers": [
            {"name": name, "permittivity": layer.permittivity, "runs": runs_of(layer.times_ns)}
            for name, layer in layers.items()
        ],
        "targets": [vars(target) for target in targets],
    }
    return json.dumps(document, ensure_ascii=False, allow_nan=False).encode()


def decoded(stored: bytes, path: Path, shape: tuple[int, int]) -> tuple[dict[str, Layer], list[Target]]:
    if not stored:
        return {}, []
    try:
        document = json.loads(stored)
        check_version(document["format_version"], VERSION)
        if tuple(document["shape"]) != shape:
            raise InputError(
                f"they were made on a line of {document['shape']} samples and traces, not this one"
            )
        layers = {}
        for entry in document["layers"]:
            layer = Layer(np.full(shape[1], np.nan), checked_permittivity(entry["permittivity"]))
            for run in entry["runs"]:
                layer.times_ns[run["first_trace"] + np.arange(len(run["times_ns"]))] = run["times_ns"]
            layers[check_name(entry["name"])] = layer
        return layers, [
            Target(
                check_name(t["name"]),
                float(t["trace"]),
                float(t["time_ns"]),
                checked_permittivity(t["permittivity"]),
            )
            for t in document["targets"]
        ]
    except InputError as error:
        raise InputError(f"the picks in {path.name}: {error}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            f"the picks in {path.name} are damaged; restore that file, or move it away"
        ) from None


def replace_stored(path: Path, expected: bytes, new: bytes) -> None:
    if (path.read_bytes() if path.exists() else b"") != expected:
        raise InputError(f"{path.name} has been changed by someone else since it was read; read it again")
    if not new:
        return path.unlink(missing_ok=True)
    with atomic_path(path) as partial, partial.open("wb") as file:
        file.write(new)
        file.flush()
        os.fsync(file.fileno())
