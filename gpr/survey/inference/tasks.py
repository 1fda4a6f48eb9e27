"""The work on one chunk of one file. It runs alike in a thread, in a process and on a cluster."""

import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

import numpy as np

from gpr.errors import InputError, reason, try_on_file
from gpr.lining.assessment import Assessment, Doubt, assess_stretch, last_sample_of
from gpr.lining.columns import structure_scale
from gpr.lining.display import Display
from gpr.lining.findings import Finding
from gpr.lining.model import Model, load_model
from gpr.lining.quality import Gauge, has_direct_wave
from gpr.lining.radar_bscan import RadarBScan
from gpr.lining.structure import Points
from gpr.processing.engine.threads import serial_blas
from gpr.processing.estimators.curves import median_trace
from gpr.survey.inference.chunks import encode
from gpr.survey.inference.file_bscan import FileBScan
from gpr.survey.inference.files import CHANGED, ModelInfo, SurveyFile, fingerprint_of, model_info
from gpr.survey.inference.predictions import Predictions

Span = TypeVar("Span", Finding, Doubt)

#: Warnings are caught process-wide, and two threads need not both prepare one file.
_PREPARING = threading.Lock()
#: The last few files, by fingerprint and stamp, each with its warnings.
_PREPARED: dict[object, tuple["_Prepared", tuple[str, ...]]] = {}
_MOST_PREPARED = 2


@dataclass(frozen=True, eq=False)
class Task:
    """One chunk to infer: its number in the file, and its range of traces."""

    file: SurveyFile
    index: int
    start: int
    stop: int


def infer(task: Task) -> bytes | str:
    """The chunk as it is stored, or why the file failed."""
    try:
        with serial_blas():
            with _PREPARING:
                prepared, error, warnings = _prepare(task.file)
            return prepared.chunk(task.start, task.stop, warnings) if prepared else str(error)
    except Exception as failure:  # whatever one file does, the others must still be done
        return reason(failure, task.file.path)


def forget() -> None:
    _PREPARED.clear()
    _model.cache_clear()


@lru_cache(maxsize=1)
def _model(facts: ModelInfo) -> Model:
    model = load_model(facts.source, threads=1)
    if model_info(facts.source, model, facts.threshold).digest != facts.digest:
        raise InputError("the machine that examined it has another model or version of gpr-toolkit")
    structure_scale(model.threads)  # loads that network now, or each thread would
    return model


class _Prepared:
    """What the chunks of one file share: its time zero, its gains and what is usual on it."""

    def __init__(self, file: SurveyFile) -> None:
        self._file, self._model, self._seen = file, _model(file.model), FileBScan(file)
        if fingerprint_of(file, self._seen.stored) != file.fingerprint:
            raise InputError(CHANGED)
        raw, bscan = self._seen.raw, self._seen.bscan
        self._gauge, timing, per_wavelength = None, None, 1.0
        self._usual_trace, self._has_time_zero = None, True
        if isinstance(bscan, RadarBScan) and (usual := self._seen.usual) is not None:
            timing, per_wavelength = bscan.timing, bscan.traces_per_wavelength
            self._has_time_zero = has_direct_wave(usual, raw.sample, timing)
            self._gauge, self._usual_trace = Gauge(raw, usual, timing, per_wavelength), median_trace(usual)
        self._display = Display(raw, timing, last_sample_of(bscan), per_wavelength)

    def chunk(self, start: int, stop: int, warnings: tuple[str, ...]) -> bytes:
        low, high = self._seen.evened([start - 0.5, stop - 0.5])
        low, high = low if start else -np.inf, high if stop < self._file.shape[1] else np.inf
        found = assess_stretch(self._seen.bscan, self._model, self._file.model.threshold, low, high)
        if not self._has_time_zero:
            back = found.structure.back
            unseen = Points(back.traces, np.full(len(back.traces), np.nan))
            found = replace(found, structure=replace(found.structure, back=unseen))
        chunk = Predictions(
            self._in_file(found),
            self._gauge.measure(start, stop) if self._gauge else None,
            self._display.edges,
            {},
            warnings,
            self._seen.margin_samples,
            self._usual_trace,
            self._has_time_zero,
        )
        return encode(chunk, list(self._display.tiles(start, stop)))

    def _in_file(self, found: Assessment) -> Assessment:
        """From the evenly spaced traces that the models saw, back to the file's own."""
        recorded = self._seen.recorded

        def moved(points: Points) -> Points:
            return Points(recorded(points.traces), points.samples)

        def spanned(item: Span) -> Span:
            return replace(item, x0=float(recorded(item.x0)), x1=float(recorded(item.x1)))

        seen = found.structure
        return replace(
            found,
            findings=[spanned(finding) for finding in found.findings],
            structure=replace(
                seen, back=moved(seen.back), rebar=moved(seen.rebar), arches=moved(seen.arches)
            ),
            doubts=tuple(spanned(doubt) for doubt in found.doubts),
        )


def _prepare(file: SurveyFile) -> tuple[_Prepared | None, str | None, tuple[str, ...]]:
    key = file.fingerprint, file.stamp
    if key not in _PREPARED:
        prepared, error, warnings = try_on_file(lambda: _Prepared(file), file.path, (Exception,))
        if not prepared:  # and not remembered, since a drive may be back by the next run
            return None, error, warnings
        _PREPARED[key] = prepared, warnings
        if len(_PREPARED) > _MOST_PREPARED:
            del _PREPARED[next(iter(_PREPARED))]
    prepared, warnings = _PREPARED[key]
    return prepared, None, warnings
