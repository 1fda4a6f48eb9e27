"""Image detectors on MMDetection, their export, and a runtime that needs no torch.

None of it is imported here, so that `detection.runtime` stays light.
"""

import os

# Before ONNX Runtime loads, or it would keep a device identifier and send usage reports to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
