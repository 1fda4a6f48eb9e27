"""Metrics, cost and heat maps."""

import detection.compat  # noqa: F401 (before mmdet)
