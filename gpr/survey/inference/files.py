"""Each file opened, placed and fingerprinted, before any goes through the models."""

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
from gpr.lining.model import Model
from gpr.lining.timing import Timing
from gpr.models import DETECTORS, MODELS_DIR, model_path
from gpr.options import ReadOptions
from gpr.phrases import Notice
from gpr.processing.steps.depth import usable_permittivity
from gpr.survey.inference.images import image_axes
from gpr.survey.inference.placement import Placement, place
from gpr.survey.inference.spectrum import POSSIBLE_RATIOS, fits, spectrum_mhz
from gpr.survey.survey import Entry, Survey

#: About half a second of work: little to lose, and enough to make the margins round it cheap.
CHUNK_TRACES = 16_384
#: Of what is kept for each chunk.
CHUNK_VERSION = 2
#: Of a header: those that the models' input depends on.
_DECISIVE_FIELDS = (
    "dt_ns", "dx_m", "antenna_mhz", "start_ns", "dz_m", "antenna_offset_m", "instrument", "is_image",
    "history",
)  # fmt: skip
CHANGED = "it has changed since it was opened; run `gpr detect` again"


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
    #: Kept, so that its B-scan can be drawn again when the model's file is gone.
    scale: Scale = field(default_factory=Scale)


@dataclass(frozen=True, eq=False, kw_only=True)
class SurveyFile:
    """An entry of the survey, with what opening its file showed. One that did not open has no `placement`."""

    entry: Entry
    model: ModelInfo
    error: str | None = None
    warnings: tuple[str, ...] = ()
    #: The entry's, unless the file has been found again elsewhere.
    path: Path
    #: The entry's, with a trace spacing from the chainage where the file has none.
    reading: ReadOptions = field(default_factory=ReadOptions)
    #: Traces and their metres from the first, where the pace was uneven.
    pace: tuple[tuple[float, float], ...] = ()
    shape: tuple[int, int] = (0, 0)
    is_image: bool = False
    #: Of an image whose time window was given.
    image_timing: Timing | None = None
    placement: Placement | None = None
    #: As the file or the user states them.
    antenna_mhz: float | None = None
    antenna_offset_m: float | None = None
    #: The dominant frequency, and the header's if that cannot be right and the dominant one was used instead.
    spectrum_mhz: float | None = None
    overruled_mhz: float | None = None
    header_permittivity: float | None = None
    #: The same, if it is plausible for concrete.
    usable_permittivity: float | None = None
    #: From the hyperbolas of its steel, on the one file that checks the survey's calibration.
    fitted_permittivity: float | None = None
    marks: tuple[int, ...] = ()
    #: Of the file's bytes, so it stays the same under another name or model.
    digest: str = ""
    #: Of all that decides what the models find, which chainage, permittivity and grades do not.
    #: It names the file's chunks in the output folder.
    fingerprint: str = ""
    #: What `stamp_of` gave before the file was hashed. It is not stored.
    stamp: tuple[int, ...] = ()

    @property
    def chunks(self) -> list[tuple[int, int]]:
        """Ranges of traces. They depend on the file alone, so any number of CPUs gives the same result."""
        count = 1 if self.is_image else max(round(self.shape[1] / CHUNK_TRACES), 1)
        return list(pairwise(np.linspace(0, self.shape[1], count + 1).round().astype(int).tolist()))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp_of(path: Path) -> tuple[int, ...]:
    """Differs once the file has been written to or replaced."""
    try:
        facts = path.stat()
    except OSError:
        return ()
    return facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def fingerprint_of(file: SurveyFile, line: FileLine) -> str:
    """The header stands for the sidecars, and the layout's content for its path."""
    reading, model = file.reading, file.model
    settings = asdict(replace(reading, layout=None)), reading.layout and file_digest(reading.layout)
    read = (
        [getattr(reading, name, None) or getattr(line.header, name) for name in _DECISIVE_FIELDS],
        line.shape,
    )
    decisive = CHUNK_VERSION, CHUNK_TRACES, model.digest, model.threshold, file.entry.sign, file.pace
    return _digest([file.digest, *decisive, settings, read])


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


def open_files(survey: Survey, model: ModelInfo, threads: int) -> list[SurveyFile]:
    """One for each entry, in order. A file that cannot be read or placed carries its `error`."""

    def attempt(entry: Entry) -> SurveyFile:
        opening = partial(_open, entry, model, digests[entry.path], stamps[entry.path])
        file, error, warnings = try_on_file(opening, entry.path, (Exception,))
        file = file or SurveyFile(entry=entry, model=model, path=entry.path)
        return replace(file, error=error, warnings=warnings)

    # By content, since copies lose their dates and some tools keep the date of a file that they change.
    pool = ThreadPoolExecutor(threads)
    try:
        stamps = {entry.path: stamp_of(entry.path) for entry in survey.entries}
        digests = {path: pool.submit(_digest_if_file, path) for path in stamps}
        return [attempt(entry) for entry in survey.entries]
    finally:
        pool.shutdown(cancel_futures=True)


def _digest_if_file(path: Path) -> str:
    return file_digest(path) if path.is_file() else ""


def _open(entry: Entry, model: ModelInfo, digest: Future[str], stamp: tuple[int, ...]) -> SurveyFile:
    if entry.problem:
        raise InputError(entry.problem)
    reading = replace(entry.reading, permittivity=None)
    line = open_with(entry.path, reading)
    header, n_traces = line.header, line.shape[1]
    plotted, timing = (0, n_traces - 1), None
    if header.is_image:
        plotted, timing = image_axes(line, entry)
    if entry.mark_traces:
        if entry.mark_traces[-1] >= n_traces:
            raise InputError(
                f"mark_traces has {entry.mark_traces[-1]}, and its traces are 0 to {n_traces - 1}"
            )
        header = replace(header, marks=entry.mark_traces)
    placement = place(entry, header, n_traces, plotted)

    measured_mhz, overruled_mhz = spectrum_mhz(line), None
    if not (
        reading.antenna_mhz or reading.instrument or fits(header.antenna_mhz, measured_mhz, POSSIBLE_RATIOS)
    ):
        reading, overruled_mhz = replace(reading, antenna_mhz=measured_mhz), header.antenna_mhz
        notice = Notice("frequency_overruled", {"stated": f"{overruled_mhz:g}", "mhz": f"{measured_mhz:g}"})
        header, placement = (
            replace(header, antenna_mhz=None),
            replace(placement, notices=(*placement.notices, notice)),
        )

    pace: tuple[tuple[float, float], ...] = ()
    if not header.dx_m and placement.source != "none" and not header.is_image:
        # Only the B-scan's scale depends on it, so a small change of chainage need not redo the file.
        reading = replace(reading, dx_m=float(f"{placement.step:.2g}"))
        if placement.source == "marks":
            distances_m = np.abs(np.subtract(placement.places, placement.places[0])).round(3)
            pace = tuple(zip(placement.traces, distances_m.tolist(), strict=True))
    file = SurveyFile(
        entry=entry,
        model=model,
        path=entry.path,
        reading=reading,
        pace=pace,
        shape=line.shape,
        is_image=header.is_image,
        image_timing=timing,
        placement=placement,
        antenna_mhz=header.antenna_mhz,
        antenna_offset_m=header.antenna_offset_m,
        spectrum_mhz=measured_mhz,
        overruled_mhz=overruled_mhz,
        header_permittivity=header.permittivity,
        usable_permittivity=usable_permittivity(header),
        marks=header.marks,
        digest=digest.result(),
        stamp=stamp,
    )
    return replace(file, fingerprint=fingerprint_of(file, line))


def open_with(path: Path, reading: ReadOptions) -> FileLine:
    return open_line(path, **asdict(replace(reading, channel=reading.channel or 0)))


def _digest(values: list[object]) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:24]
