"""Background removal."""

from itertools import pairwise
from typing import Literal

import numpy as np

from gpr.errors import InputError
from gpr.processing.engine.bad_traces import MEND_REACH, mend, mended
from gpr.processing.engine.blocks import LazyLine, Neighbourly, check_reach, is_live
from gpr.processing.engine.fusion import less, linear, unfolded
from gpr.processing.engine.operators import multiply
from gpr.processing.engine.step import Count, Step, interval_ns
from gpr.processing.engine.threads import in_parallel
from gpr.processing.estimators.curves import median_trace
from gpr.processing.estimators.ringing import background_trace
from gpr.processing.steps.local_background import WINDOW_TRACES, less_local_ringing, usual_window_traces
from gpr.processing.steps.spectrum import with_antenna

_RUN_ROWS = 32


@Step
def background(
    line: LazyLine,
    *,
    method: Literal["auto", "local", "mean", "median", "running", "svd"] = "auto",
    window_traces: Count | None = None,
    components: Count | None = None,
) -> LazyLine:
    """Remove the direct wave and the antenna's ringing.

    `local` follows ringing that changes along the line, in windows of `window_traces` (8 m), and `auto`
    takes one trace for the whole line. Both keep flat echoes, such as a long gap or the back of an even
    lining. The other methods erase them: the line's `mean` or `median` trace, a `running` mean of
    `window_traces` (201), or the first `components` (1) of the `svd`.
    """
    for name, value, owners in (
        ("window_traces", window_traces, ("running", "local")),
        ("components", components, ("svd",)),
    ):
        if value and method not in owners:
            raise InputError(f"{name} belongs to method={' or '.join(owners)}, not method={method}")
    if method == "running":
        window_traces = window_traces or WINDOW_TRACES
        return _less_running_mean(line, window_traces).choosing(window_traces=window_traces)
    if method == "svd":
        return _less_components(line, components or 1).choosing(components=components or 1)
    if method == "mean":
        return less(line, _mean_trace(line))
    if method == "median":
        return less(line, median_trace(line.sample) if line.sample.size else np.zeros(line.shape[0]))
    line, mhz = with_antenna(line)
    if method == "local":
        window_traces = window_traces or usual_window_traces(line.header.dx_m, mhz)
        return less_local_ringing(line, mhz, window_traces).choosing(window_traces=window_traces)
    return less(line, background_trace(line.sample, interval_ns(line), mhz))


def _mean_trace(line: LazyLine) -> np.ndarray:
    # Linear steps commute with the mean, so this pass over the line can skip them.
    source, linear_steps = unfolded(line)
    sound = mended(source)

    def summed(start: int, stop: int) -> np.ndarray:
        traces = sound.block(start, stop)
        counted = is_live(traces).astype(np.float32)
        return np.append(traces @ counted, counted.sum())

    total = sum(in_parallel(summed, sound.spans(0, line.shape[1])), np.zeros(source.shape[0] + 1))
    return linear_steps((total[:-1, None] / max(total[-1], 1)).astype(np.float32))[:, 0]


def _less_running_mean(line: LazyLine, window_traces: int) -> LazyLine:
    reach = min(window_traces // 2, line.shape[1])
    if window_traces < 2:
        raise InputError("window_traces must be 2 or more")
    check_reach(line.shape[0], reach)

    def subtract(traces: np.ndarray) -> np.ndarray:
        sound = mend(traces.copy(order="F"))
        counted, dead = is_live(sound), ~is_live(traces)
        sound[:, ~counted] = 0
        means = _window_sums(sound.T, reach)
        means /= np.maximum(_window_sums(counted[:, None], reach), 1)
        traces -= means.T
        traces[:, dead] = 0
        return traces

    return Neighbourly(line, subtract, reach + MEND_REACH)


def _window_sums(rows: np.ndarray, reach: int) -> np.ndarray:
    """The float32 sum of each row and up to `reach` on either side, from running totals in float64."""
    span = 2 * reach + 1
    runs = np.zeros((-(-(len(rows) + span) // _RUN_ROWS), _RUN_ROWS, rows.shape[1]))
    totals = runs.reshape(-1, rows.shape[1])
    totals[reach + 1 : reach + 1 + len(rows)] = rows
    # `cumsum` would add one number at a time. These loops add whole rows: within runs, then from run to run.
    for row in range(1, _RUN_ROWS):
        runs[:, row] += runs[:, row - 1]
    for before, run in pairwise(runs):
        run += before[-1]
    return np.subtract(totals[span : span + len(rows)], totals[: len(rows)], out=np.empty(rows.shape, "f4"))


def _less_components(line: LazyLine, components: int) -> LazyLine:
    if components >= min(*line.shape, 100):
        raise InputError(f"components is {components}, but must be under {min(*line.shape, 100)}")
    traces = mend(line.sample).astype(float) if line.sample.size else np.zeros((line.shape[0], 1))
    strongest = np.linalg.eigh(traces.T @ traces)[1][:, -components:]
    patterns = np.linalg.qr(traces @ strongest)[0]

    def subtract(traces: np.ndarray) -> np.ndarray:
        basis = patterns.astype(traces.dtype)
        return np.subtract(traces, multiply(basis, basis.T @ traces), out=traces)

    return linear(line, subtract, blanks_dead=True)
