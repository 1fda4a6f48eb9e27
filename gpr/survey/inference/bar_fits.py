"""The permittivity that the bars' hyperbolas give, as a check on a core or on a value that was typed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpr.errors import try_on_file
from gpr.processing import fit_hyperbolas, lazy, process
from gpr.radargram import Radargram
from gpr.survey.inference.chunks import read_chunk
from gpr.survey.inference.files import SurveyFile, open_with
from gpr.survey.inference.store import Store
from gpr.survey.positions import position_key
from gpr.survey.survey import Survey

#: Bars in a row. More add little to the fit, and much to its time.
_BARS = 24
_LEAST_BARS, _MOST_TRACES = 4, 1000
#: Files tried for each position.
_TRIES = 2


def with_bar_fits(survey: Survey, files: Sequence[SurveyFile], store: Store) -> tuple[SurveyFile, ...]:
    """Fit one file of each position, if a verdict is to rest on a calibration."""
    tried: dict[str, list[float | None]] = {}

    def fitted(file: SurveyFile) -> SurveyFile:
        own = tried.setdefault(position_key(file.entry.position), [])
        is_due = file.entry.reading.permittivity or survey.permittivity or survey.cores
        # Hyperbolas need true distances, which only a wheel gives.
        has_wheel = file.placement and file.placement.source in ("wheel", "given", "stretched")
        if file.error or file.is_image or not (is_due and has_wheel) or any(own) or len(own) >= _TRIES:
            return file
        if not (traces := _row_of_bars(file, store)):
            return file
        own.append(try_on_file(lambda: _fit(file, *traces), file.path)[0])
        return replace(file, fitted_permittivity=own[-1])

    return tuple(map(fitted, files) if survey.design.values else files)


def _row_of_bars(file: SurveyFile, store: Store) -> tuple[int, int] | None:
    for index in range(len(file.chunks)):
        bars = read_chunk(store.chunk_path(file.fingerprint, index)).assessment.structure.rebar.traces
        if len(bars) >= _LEAST_BARS:
            count = min(len(bars), _BARS) - 1
            first = int(np.argmin(bars[count:] - bars[:-count]))
            margin = 2 * (bars[first + count] - bars[first]) / count
            start = max(round(bars[first] - margin), 0)
            return start, min(round(bars[first + count] + margin), start + _MOST_TRACES, file.shape[1])
    return None


def _fit(file: SurveyFile, start: int, stop: int) -> float:
    line = open_with(file.path, file.reading)
    header = replace(line.header, marks=(), fixes=(), history=())
    stretch = Radargram.of(line.traces(start, stop), header)
    return round(fit_hyperbolas(process(lazy(stretch))).value, 3)
