import os
import subprocess
import sys

import pytest
from PIL import Image

from gpr.models import MODELS_DIR

COMMAND = ["-m", "gpr", "detect", "part.png", "--model", "magnet", "-o", "out"]
PROGRAM = ["-c", f"from detection.runtime import Predictor; Predictor({str(MODELS_DIR / 'magnet.onnx')!r})"]


@pytest.mark.parametrize("arguments", [COMMAND, PROGRAM], ids=["command", "program"])
def test_onnx_runtime_keeps_no_telemetry(tmp_path, arguments):
    """Left to itself it stores a device identifier and a queue of reports under the user's home."""
    home = tmp_path / "home"
    home.mkdir()
    Image.linear_gradient("L").save(tmp_path / "part.png")
    env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    env |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(home))
    subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=env, check=True)
    assert not list(home.rglob("*onnxruntime*"))
