import numpy as np
import pytest

import gpr
from tests.processing.conftest import scene

__all__ = ["scene"]


@pytest.fixture
def folder(scene, tmp_path):
    """Two lines of 6 m with a reflector 8.53 ns after time zero, up to 4 m; and a file that is cut off."""
    data = scene.antenna() + 0.2 * scene.pulse(12) * (np.arange(300) <= 200) + scene.noise(300, 0.002)
    for name in ("a &amp;.h5", "拱顶.h5"):
        gpr.write(scene.line(data.astype(np.float32)), tmp_path / "lines" / name)
    gpr.write(scene.line(data), tmp_path / "whole.dzt")
    (tmp_path / "lines/cut.DZT").write_bytes((tmp_path / "whole.dzt").read_bytes()[:1100])
    return tmp_path / "lines"
