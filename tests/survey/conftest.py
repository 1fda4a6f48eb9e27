"""Surveys of small files whose findings are given, so that no test here hangs on a model's scores."""

from dataclasses import replace

import numpy as np
import pytest

import gpr
from gpr.errors import MistakesError
from gpr.lining.assessment import Assessment, Doubt
from gpr.lining.findings import Finding
from gpr.lining.quality import Quality
from gpr.lining.structure import BackQuality, Points, Structure
from gpr.lining.timing import Timing
from gpr.options import ReadOptions
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.overlaps import overlap_mistakes
from gpr.survey.grading.results import assemble
from gpr.survey.inference.files import ModelInfo, open_files
from gpr.survey.inference.predictions import Predictions
from gpr.survey.inference.store import Record
from gpr.survey.survey_file import read_survey

CLASSES = ("BM", "TK", "KD", "CS", "YBM")
MODEL = ModelInfo("tunnel", "tunnel.onnx", "0", CLASSES, "", 0.25)
DT_NS, ZERO_NS, OFFSET_M = 0.1, 2.0, 0.16


def sample_at(depth_m, permittivity=7.0):
    return (ZERO_NS + 2 * np.hypot(depth_m, OFFSET_M / 2) * permittivity**0.5 / 0.2997925) / DT_NS


class Site:
    def __init__(self, folder):
        self.folder, self.found = folder, {}

    def file(
        self, name, traces, *, findings=(), thickness_m=0.4, rebar=(), arches=(), quality=None,
        last_sample=350, true_permittivity=7.0, doubts=(), error_m=None, from_arches=False,
        **header,
    ):  # fmt: skip
        """`findings` are (class, first and last trace, depth, heights). The back is read every 7 traces."""
        header = {"dx_m": 0.02, "antenna_mhz": 400, "permittivity": 7.0} | header
        data = np.random.default_rng(0).integers(-99, 99, (4, traces))
        gpr.write(gpr.Radargram(data, dt_ns=DT_NS, **header), self.folder / name)
        at = np.arange(0, traces, 7.0)
        depths_m = thickness_m(at) if callable(thickness_m) else np.full(len(at), thickness_m)
        measures = {"dead": 0, "clipped": 0, "direct": 1, "unlike": 0.05, "shallow": 0.5}
        measures = {key: np.full(len(at), float(value)) for key, value in measures.items()}
        for key, (first, last, value) in (quality or {}).items():
            measures[key][(at >= first) & (at < last)] = value
        structure = Structure(
            Points(at, sample_at(depths_m, true_permittivity)),
            Points(np.array(rebar, float), np.full(len(rebar), sample_at(0.06))),
            Points(np.array(arches, float), np.full(len(arches), sample_at(0.45))),
            error_m
            and BackQuality(
                np.full(len(at), sample_at(0.4 + error_m) - sample_at(0.4)), np.full(len(at), from_arches)
            ),
        )
        boxes = [
            Finding(label, 0.8, x0, (top := sample_at(top_m)) - 15, x1, top + 25, top, *heights_m)
            for label, x0, x1, top_m, *heights_m in findings
        ]
        timing = Timing(header["antenna_mhz"], OFFSET_M, DT_NS, ZERO_NS, 1)
        assessment = Assessment(
            boxes, structure, timing, last_sample, tuple(Doubt(*doubt) for doubt in doubts)
        )
        self.found[name] = Predictions(assessment, Quality(at.astype(int), **measures), (0, 400), {}, ())

    def read(self, text):
        (self.folder / "survey.toml").write_text(text, "utf-8")
        mistakes = []
        return read_survey(self.folder / "survey.toml", ReadOptions(), None, CLASSES, mistakes), mistakes

    def results(self, *files, more="", fitted=None):
        """Each file is (name, start, end, further keys), on the crown unless those say otherwise."""
        blocks = [
            f'[[files]]\nfile = "{name}"\nstart = "{start}"\nend = "{end}"\n'
            + "\n".join(keys if "position" in "".join(keys) else [*keys, 'position = "crown"'])
            for name, start, end, *keys in files
        ]
        survey, mistakes = self.read("\n".join([more, *blocks]))
        assert mistakes == []
        runs = [replace(file, fitted_permittivity=fitted) for file in open_files(survey, MODEL, 1)]
        if mistakes := overlap_mistakes(survey, runs):
            raise MistakesError(*mistakes)
        inferred = [
            FileResult.of(file, i, self.found[file.entry.name])
            for i, file in enumerate(runs)
            if not file.error
        ]
        return assemble(Record(survey, tuple(runs), MODEL, "0", self.folder), inferred)

    def line(self, *files, **options):
        (line,) = self.results(*files, **options).lines
        return line

    def design(self, *rows):
        text = "from,to,thickness (cm),rebar spacing (cm),arch spacing (cm)\n" + "\n".join(rows)
        (self.folder / "design.csv").write_text(text)
        return 'design = "design.csv"\n'


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
