"""Each file opened, placed and fingerprinted, before any is examined."""

import hashlib
import json
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import numpy as np

from gpr.errors import InputError, try_on_file
from gpr.io import FileLine, open_line
from gpr.lining.bscan import Scale
from gpr.lining.image_bscan import plot_area
from gpr.lining.model import Model
from gpr.models import DETECTORS, MODELS_DIR, model_path
from gpr.options import ReadOptions
from gpr.processing.steps.depth import usable_permittivity
from gpr.survey.inference.placement import Placement, place
from gpr.survey.survey import Entry, Survey

#: About half a second of work: little to lose, and enough to make the margins round it cheap.
CHUNK_TRACES = 16_384
#: Of what is kept for each piece.
CHUNK_VERSION = 1


@dataclass(frozen=True)
class ModelInfo:
    #: A packaged model's name, or an absolute path.
    source: str
    name: str
    #: Of the detector, the network for thickness and steel, and the program's version.
    digest: str
    classes: tuple[str, ...]
    trained_on: str
    threshold: float
    #: Kept, so that its picture can be drawn again when the model's file is gone.
    scale: Scale = field(default_factory=Scale)


@dataclass(frozen=True)
class Job:
    """All that decides what the models find in a file. Chainage, permittivity and grades are not in it."""

    path: Path
    reading: ReadOptions
    sign: int | None
    #: Traces and their metres from the first, where the pace was uneven.
    pace: tuple[tuple[float, float], ...]
    shape: tuple[int, int]
    is_image: bool
    model: ModelInfo

    @property
    def pieces(self) -> list[tuple[int, int]]:
        """They depend on the file alone, so any number of cores gives the same result."""
        count = 1 if self.is_image else max(round(self.shape[1] / CHUNK_TRACES), 1)
        return list(pairwise(np.linspace(0, self.shape[1], count + 1).round().astype(int).tolist()))


@dataclass(frozen=True)
class Opened:
    """What is known of a file that could be read and placed."""

    job: Job
    placement: Placement
    #: As the file or the user states them.
    antenna_mhz: float | None
    antenna_offset_m: float | None
    header_permittivity: float | None
    #: The same, if it is plausible for concrete.
    usable_permittivity: float | None
    marks: tuple[int, ...]
    #: Of the file's bytes, so it stays the same under another name or model.
    digest: str
    #: Names its results in the output folder.
    fingerprint: str


@dataclass(frozen=True)
class Run:
    """An entry, and what became of it. With no `error`, it is `opened`."""

    entry: Entry
    opened: Opened | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def model_info(source: str, model: Model, threshold: float | None) -> ModelInfo:
    path = model_path(source).absolute()
    parts = [file_digest(p) for p in (path, MODELS_DIR / "structure.onnx") if p.is_file()]
    card = model.predictor.card
    return ModelInfo(
        path.stem if path.parent == MODELS_DIR and path.stem in DETECTORS else str(path),
        model.name,
        _digest([*parts, version("gpr-toolkit")]),
        card.classes,
        card.trained_on,
        threshold or card.score_threshold,
        model.scale,
    )


def open_runs(survey: Survey, model: ModelInfo, threads: int) -> list[Run]:
    # By content, since copies lose their dates and some tools keep the date of a file that they change.
    pool = ThreadPoolExecutor(threads)
    try:
        paths = dict.fromkeys(entry.path for entry in survey.entries)
        digests = {path: pool.submit(_digest_if_file, path) for path in paths}
        return [
            Run(
                entry,
                *try_on_file(partial(_open, entry, model, digests[entry.path]), entry.path, (Exception,)),
            )
            for entry in survey.entries
        ]
    finally:
        pool.shutdown(cancel_futures=True)


def _digest_if_file(path: Path) -> str:
    return file_digest(path) if path.is_file() else ""


def _open(entry: Entry, model: ModelInfo, digest: Future[str]) -> Opened:
    if entry.problem:
        raise InputError(entry.problem)
    reading = replace(entry.reading, permittivity=None)
    line = open_with(entry.path, reading)
    header, n_traces = line.header, line.shape[1]
    plotted = 0, n_traces - 1
    if header.is_image and (entry.has_chainage or header.dx_m):
        columns = plot_area(line.traces(0, n_traces))[1]
        plotted = columns.start, columns.stop - 1
    placement = place(entry, header, n_traces, plotted)

    pace: tuple[tuple[float, float], ...] = ()
    if not header.dx_m and placement.source != "none" and not header.is_image:
        # Only the picture's scale depends on it, so a small change of chainage need not redo the file.
        reading = replace(reading, dx_m=float(f"{placement.step:.2g}"))
        if placement.source == "marks":
            distances_m = np.abs(np.subtract(placement.places, placement.places[0])).round(3)
            pace = tuple(zip(placement.traces, distances_m.tolist(), strict=True))
    job = Job(entry.path, reading, entry.sign, pace, line.shape, header.is_image, model)
    # The header stands for the sidecars, and the layout's content for its path.
    settings = asdict(replace(reading, layout=None)), reading.layout and file_digest(reading.layout)
    read = asdict(replace(header, permittivity=None, marks=(), mark_spacing_m=None)), line.shape
    decisive = CHUNK_VERSION, CHUNK_TRACES, model.digest, model.threshold, entry.sign, pace, settings, read
    return Opened(
        job,
        placement,
        header.antenna_mhz,
        header.antenna_offset_m,
        header.permittivity,
        usable_permittivity(header),
        header.marks,
        digest.result(),
        _digest([digest.result(), *decisive]),
    )


def open_with(path: Path, reading: ReadOptions) -> FileLine:
    return open_line(path, **asdict(replace(reading, channel=reading.channel or 0)))


def _digest(values: list[object]) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:24]
