"""A file that was run in the air from end to end, which only the survey's other files can show."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpr.lining.quality import DIRECT_RANGE, compare_pulses, early_periods
from gpr.survey.grading.lines import FileResult

#: Direct waves this many periods apart are at one time, and those this unlike differ in shape.
_SAME_TIME, _OTHER_SHAPE = 0.05, 0.15
#: A file is held to the few that come first, so that the time does not grow with the square.
_MOST_COMPARED = 9


def with_contact(files: Sequence[FileResult]) -> list[FileResult]:
    """Mark each file whose direct wave is earlier than, and unlike, the one that most others agree on.

    Only files that a survey gives a position are compared, by antenna and time window: loose files may come
    from any instrument. A shift or a change of sign alone may be another setting.
    """
    groups: dict[tuple[float, float, int], list[FileResult]] = {}
    for file in files:
        found = file.predictions
        timing = file.assessment.timing
        if file.entry.position and timing and found.has_time_zero and found.usual_trace is not None:
            groups.setdefault((file.antenna_mhz or 0, timing.dt_ns, file.shape[0]), []).append(file)
    lifted = set[FileResult]()
    for group in (group for group in groups.values() if len(group) > 2):
        some = group[:: -(-len(group) // _MOST_COMPARED)]
        votes = [sum(abs(_compared(other, one)[0]) <= _SAME_TIME for other in some) for one in some]
        if 2 * max(votes) > len(some):
            lifted |= {file for file in group if _is_lifted(file, some[int(np.argmax(votes))])}
    return [replace(file, is_lifted=True) if file in lifted else file for file in files]


def _compared(file: FileResult, usual: FileResult, sign: int = 1) -> tuple[float, float, float]:
    trace, other, timing = file.predictions.usual_trace, usual.predictions.usual_trace, usual.timing
    assert trace is not None and other is not None and timing
    lag, unlike, strength = compare_pulses(other, sign * trace, timing)
    return -lag, unlike, 1 / strength


def _is_lifted(file: FileResult, usual: FileResult) -> bool:
    lag, unlike, strength = _compared(file, usual)
    assert usual.timing
    is_early = lag >= early_periods(usual.timing) or (lag > _SAME_TIME and strength > DIRECT_RANGE[1])
    return is_early and min(unlike, _compared(file, usual, -1)[1]) >= _OTHER_SHAPE
