"""The permittivity that the steel's hyperbolas give, as a check on a lone core or a typed value."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from gpr.errors import try_on_file
from gpr.physics import CONCRETE_PERMITTIVITY
from gpr.processing import fit_hyperbolas, lazy, process
from gpr.radargram import Radargram
from gpr.survey.inference.chunks import read_chunk
from gpr.survey.inference.files import SurveyFile, open_with
from gpr.survey.inference.store import Store
from gpr.survey.survey import Survey

#: Pieces of steel in a row. More add little to the fit, and much to its time.
_ARCHES, _BARS = 14, 24
_LEAST_PIECES, _MOST_TRACES = 4, 1000
_MOST_TRIES = 3


def with_hyperbola_fits(survey: Survey, files: Sequence[SurveyFile], store: Store) -> tuple[SurveyFile, ...]:
    """Fit the first file that allows it, if verdicts rest on a calibration that no core checks."""
    is_given = survey.permittivity or any(file.entry.reading.permittivity for file in files)
    if not survey.design.values or len(survey.cores) > 1 or not (survey.cores or is_given):
        return tuple(files)
    # Hyperbolas need true distances, which only a wheel gives.
    wheeled = (f for f in files if f.placement and f.placement.source in ("wheel", "given", "stretched"))
    rows = ((file, _row_of_steel(file, store)) for file in wheeled if not (file.error or file.is_image))
    for file, traces in islice(((file, traces) for file, traces in rows if traces), _MOST_TRIES):
        # A fit that is unusual for concrete is more likely wrong than what it is to check.
        value = try_on_file(partial(_fit, file, *traces), file.path)[0]
        if value and CONCRETE_PERMITTIVITY[0] <= value <= CONCRETE_PERMITTIVITY[1]:
            return tuple(replace(f, fitted_permittivity=value) if f is file else f for f in files)
    return tuple(files)


def _row_of_steel(file: SurveyFile, store: Store) -> tuple[int, int] | None:
    """Arches with no bars before them come first: their hyperbolas are clear, and cross the whole lining."""
    for index in range(len(file.chunks)):
        structure = read_chunk(store.chunk_path(file.fingerprint, index)).assessment.structure
        arches, bars = structure.arches.traces, structure.rebar.traces
        is_bare = np.diff(bars.searchsorted(arches), append=len(bars)) == 0
        for traces, most in ((arches[is_bare], _ARCHES), (arches, _ARCHES), (bars, _BARS)):
            if len(traces) >= _LEAST_PIECES:
                gaps = min(len(traces), most) - 1
                # The closest row is one that no defect or blind stretch breaks.
                first = int(np.argmin(traces[gaps:] - traces[:-gaps]))
                margin = (traces[first + gaps] - traces[first]) / gaps
                start = max(round(traces[first] - margin), 0)
                return start, min(round(traces[first + gaps] + margin), start + _MOST_TRACES, file.shape[1])
    return None


def _fit(file: SurveyFile, start: int, stop: int) -> float:
    line = open_with(file.path, file.reading)
    header = replace(line.header, marks=(), fixes=(), history=())
    stretch = Radargram.of(line.traces(start, stop), header)
    return round(fit_hyperbolas(process(lazy(stretch))).value, 3)
