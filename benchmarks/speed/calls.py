"""Our side's Python calls. Each imports only what it needs, since that counts in its peak memory."""

from itertools import cycle
from pathlib import Path

import gpr
from benchmarks.speed.stopwatch import Work, report, timed


def read(path: str, layout: str | None) -> Work:
    return lambda: gpr.read(path, layout=layout)


def write(source: str, suffix: str, axes: bool) -> Work:
    line = gpr.read(source)
    return lambda: gpr.write(line, f"line.{suffix}", axes=axes)


def export_picks(source: str, to: str, _axes: bool) -> Work:
    from gpr.analysis import Picks, write_geojson, write_picks_csv

    line = gpr.open_line(source)
    if to == "geojson":
        return lambda: write_geojson(line, "line.geojson", Picks.of(line))
    return lambda: write_picks_csv(Picks.of(line), line, "picks.csv")


def process(source: str, steps: list[str]) -> Work:
    from gpr import processing

    line = gpr.read(source)
    return lambda: processing.process(line, steps)


def solve(antenna_mhz: int) -> Work:
    from benchmarks.speed.inputs.scenes import scene_over_a_defect
    from gpr.simulate import solver

    scene = scene_over_a_defect(antenna_mhz)
    return lambda: solver.solve(*scene)


def simulate(antenna_mhz: int, length_m: float) -> Work:
    from gpr.simulate.campaign import Campaign

    return lambda: Campaign(0, (antenna_mhz,), length_m).solution(0)


def assess(path: str) -> Work:
    from gpr.lining import assessment
    from gpr.lining.model import load_model

    model = load_model()
    return lambda: assessment.assess(gpr.open_line(path), model)


def detect(path: str) -> None:
    """To the finished report. Once, since a second call would find its work done."""
    report(timed(lambda: gpr.detect(path, "out"))[0])


def judge(folder: str) -> Work:
    from gpr.parts.batch import judge_all
    from gpr.parts.judging import Inspector
    from gpr_utils.cpus import cpu_count

    inspector, paths = Inspector.load(), sorted(Path(folder).iterdir())
    return lambda: sum(1 for _ in judge_all(inspector, paths, cpu_count()))


def run_network(path: str, shape: list[int], takes_floats: bool) -> Work:
    import numpy as np

    from detection.runtime.predictor import Session

    session, tiles = Session(path, 1), np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    batch = np.ascontiguousarray(tiles.transpose(0, 3, 1, 2) / np.float32(255)) if takes_floats else tiles
    return lambda: session.run(batch)


def write_report(out: str) -> None:
    """Once, since a second call would find its pictures made."""
    from gpr.review import Review

    report(timed(lambda: Review(out).write_report())[0])


def judge_finding(out: str) -> Work:
    """The verdict changes each time, so no call finds its work done."""
    from gpr.review import Review

    review = Review(out)
    finding, verdicts = review.findings()[-1], cycle((review.accept, review.reject))
    return lambda: (next(verdicts)(finding), review.findings())
