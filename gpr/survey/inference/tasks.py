"""The work on one piece of one file. It runs alike in a thread, in a process and on a cluster."""

import threading
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from gpr.errors import InputError, reason, try_on_file
from gpr.lining.assessment import Assessment, assess_stretch, last_sample_of
from gpr.lining.display import Display
from gpr.lining.model import Model, load_model
from gpr.lining.quality import Gauge
from gpr.lining.radar_bscan import RadarBScan
from gpr.lining.structure import Points, Structure
from gpr.processing.engine.threads import serial_blas
from gpr.survey.inference.chunks import Chunk, encode
from gpr.survey.inference.file_bscan import FileBScan
from gpr.survey.inference.files import Job, ModelInfo, model_info

#: Warnings are caught process-wide, and two threads need not both prepare one file.
_PREPARING = threading.Lock()


@dataclass(frozen=True)
class Task:
    job: Job
    fingerprint: str
    index: int
    start: int
    stop: int


def examine(task: Task) -> bytes | str:
    """The piece as it is stored, or why the file failed."""
    try:
        with serial_blas():
            with _PREPARING:
                prepared, error, warnings = _prepare(task.job, task.fingerprint)
                if error:  # a drive may be back by the next run
                    _prepare.cache_clear()
            return prepared.piece(task.start, task.stop, warnings) if prepared else str(error)
    except Exception as failure:  # whatever one file does, the others must still be done
        return reason(failure, task.job.path)


def forget() -> None:
    _prepare.cache_clear()
    _model.cache_clear()


@lru_cache(maxsize=1)
def _model(facts: ModelInfo) -> Model:
    model = load_model(facts.source, threads=1)
    if model_info(facts.source, model, facts.threshold).digest != facts.digest:
        raise InputError("the machine that examined it has another model or version of gpr-toolkit")
    return model


class _Prepared:
    """What the pieces of one file share: its time zero, its gains and what is usual on it."""

    def __init__(self, job: Job) -> None:
        self._job, self._model, self._seen = job, _model(job.model), FileBScan(job)
        raw, picture = self._seen.raw, self._seen.picture
        self._gauge, timing, per_wavelength = None, None, 1.0
        if isinstance(picture, RadarBScan):
            timing, per_wavelength = picture.timing, picture.traces_per_wavelength
            self._gauge = Gauge(raw, timing, per_wavelength)
        self._display = Display(raw, timing, last_sample_of(picture), per_wavelength)

    def piece(self, start: int, stop: int, warnings: tuple[str, ...]) -> bytes:
        low, high = self._seen.evened([start - 0.5, stop - 0.5])
        low, high = low if start else -np.inf, high if stop < self._job.shape[1] else np.inf
        found = assess_stretch(self._seen.picture, self._model, self._job.model.threshold, low, high)
        tiles = list(self._display.tiles(start, stop))
        piece = Chunk(
            self._in_file(found),
            self._gauge.measure(start, stop) if self._gauge else None,
            self._display.edges,
            tuple(tile for tile, _ in tiles),
            warnings,
            self._seen.margin_samples,
        )
        return encode(piece, [jpeg for _, jpeg in tiles])

    def _in_file(self, found: Assessment) -> Assessment:
        """From the evenly spaced traces that the models saw, back to the file's own."""
        recorded = self._seen.recorded

        def moved(points: Points) -> Points:
            return Points(recorded(points.traces), points.samples)

        findings = [replace(f, x0=float(recorded(f.x0)), x1=float(recorded(f.x1))) for f in found.findings]
        back, rebar, arches = found.structure.back, found.structure.rebar, found.structure.arches
        return replace(
            found, findings=findings, structure=Structure(moved(back), moved(rebar), moved(arches))
        )


@lru_cache(maxsize=2)
def _prepare(job: Job, _fingerprint: str) -> tuple[_Prepared | None, str | None, tuple[str, ...]]:
    return try_on_file(lambda: _Prepared(job), job.path, (Exception,))
