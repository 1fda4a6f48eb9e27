import os
import subprocess
import sys

from PIL import Image


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    """Left to itself it stores a device identifier and a queue of reports under the user's home."""
    home = tmp_path / "home"
    home.mkdir()
    Image.linear_gradient("L").save(tmp_path / "part.png")
    env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    env |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(home))
    command = [sys.executable, "-m", "gpr", "detect", "part.png", "--model", "magnet", "-o", "out"]
    subprocess.run(command, cwd=tmp_path, env=env, check=True)
    assert not list(home.rglob("*onnxruntime*"))
