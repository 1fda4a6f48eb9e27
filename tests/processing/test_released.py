"""Files that release 0.1.0 wrote: a simulated line, a recipe, and its result."""

from pathlib import Path

import numpy as np
import pytest

import gpr
from gpr import processing as p

RELEASED = Path(__file__).parents[1] / "released/processing"


@pytest.mark.parametrize("name", ["recipe.toml", "processed.h5"])
def test_a_released_recipe_and_history_replay_to_their_result(name):
    stored = gpr.read(RELEASED / "processed.h5")
    again = p.process(gpr.read(RELEASED / "line.dzt"), p.read_recipe(RELEASED / name))
    assert again.data == pytest.approx(stored.data, abs=1e-4 * float(np.abs(stored.data).max()))
    assert [applied.step for applied in again.history] == [applied.step for applied in stored.history]


def test_a_saved_recipe_gives_today_s_default(tmp_path):
    p.write_recipe(["default", "agc:window_ns=0.30000000000000004"], tmp_path / "recipe.toml")
    assert p.read_recipe(tmp_path / "recipe.toml") == p.check_steps(
        [*p.DEFAULT_CHAIN, p.chain.parse_step("agc:window_ns=0.30000000000000004")]
    )
