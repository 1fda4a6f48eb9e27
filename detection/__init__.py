"""Image detectors on MMDetection, their export, and a runtime that needs no torch.

Nothing is imported here, so that `detection.runtime` stays light.
"""
