from tests.processing.conftest import scene

__all__ = ["scene"]
