"""The permittivity that the steel's hyperbolas give, as a check on a lone core or a typed value."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from gpr.errors import try_on_file
from gpr.processing import fit_hyperbolas, lazy, process
from gpr.radargram import Radargram
from gpr.survey.inference.chunks import read_chunk
from gpr.survey.inference.files import SurveyFile, open_with
from gpr.survey.inference.store import Store
from gpr.survey.positions import position_key
from gpr.survey.survey import Survey

#: Pieces of steel in a row. More add little to the fit, and much to its time.
_PIECES = {"arches": 12, "rebar": 24}
_LEAST_PIECES, _MOST_TRACES = 4, 1000
#: In the whole survey.
_MOST_FITS, _MOST_TRIES = 3, 6


def with_hyperbola_fits(survey: Survey, files: Sequence[SurveyFile], store: Store) -> tuple[SurveyFile, ...]:
    """Fit a few files of different positions, if verdicts rest on a calibration that no core checks."""
    is_given = survey.permittivity or any(file.entry.reading.permittivity for file in files)
    if not survey.design.values or len(survey.cores) > 1 or not (survey.cores or is_given):
        return tuple(files)
    fitted, positions, tries = list(files), set[str](), 0
    for index, file in enumerate(files):
        if len(positions) == _MOST_FITS or tries == _MOST_TRIES:
            break
        # Hyperbolas need true distances, which only a wheel gives.
        has_wheel = file.placement and file.placement.source in ("wheel", "given", "stretched")
        position = position_key(file.entry.position)
        if file.error or file.is_image or not has_wheel or position in positions:
            continue
        if traces := _row_of_steel(file, store):
            tries += 1
            if value := try_on_file(partial(_fit, file, *traces), file.path)[0]:
                fitted[index] = replace(file, fitted_permittivity=value)
                positions.add(position)
    return tuple(fitted)


def _row_of_steel(file: SurveyFile, store: Store) -> tuple[int, int] | None:
    """Arches come first: their hyperbolas stand apart, and have crossed the whole lining."""
    for index in range(len(file.chunks)):
        structure = read_chunk(store.chunk_path(file.fingerprint, index)).assessment.structure
        for kind, most in _PIECES.items():
            if len(traces := getattr(structure, kind).traces) >= _LEAST_PIECES:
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
