"""A data set of two checked stretches of the demo, and a model fine-tuned on it, both by version 0.1.

The expected findings are that version's own.
"""

from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import gpr
from detection.labels import read_labels
from gpr.cli import main
from gpr.cli.demo import SURVEY
from gpr.lining.assessment import assess
from gpr.lining.model import load_model
from gpr.training.finetune import Tally, tally

RELEASED = Path(__file__).parents[1] / "released/finetuning"


def test_its_model_keeps_its_findings():
    line = gpr.open_line(SURVEY.parent / "crown-1.DZT", antenna_offset_m=0.16)
    findings = assess(line, load_model(RELEASED / "site.onnx")).findings
    assert [f.label for f in findings] == ["KD", "TK"]
    assert [f.score for f in findings] == pytest.approx([0.8278, 0.8855], abs=2e-3)
    boxes = [(349.62, 31.04, 384.69, 61.69), (477.80, 47.65, 575.0, 71.28)]
    np.testing.assert_allclose([(f.x0, f.y0, f.x1, f.y1) for f in findings], boxes, atol=0.05)


@pytest.mark.parametrize("model", [RELEASED / "site.onnx", "tunnel"], ids=["its own", "today's"])
def test_a_model_finds_the_void_in_its_data_set(model):
    assert tally(load_model(model), read_labels(RELEASED / "data").part("val")) == Tally(1, 1, 0, 0)


def test_its_data_set_still_fine_tunes(tmp_path):
    arguments = ["finetune", RELEASED / "data", "-o", tmp_path / "site.onnx", "--steps", 1]
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert load_model(tmp_path / "site.onnx").scale == load_model().scale
