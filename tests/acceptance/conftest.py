from tests.survey.conftest import site

__all__ = ["site"]
