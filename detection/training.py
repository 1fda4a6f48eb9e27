"""The import that registers all of `detection` with MMDetection, for a config's `custom_imports`."""

import detection.engine  # noqa: F401
