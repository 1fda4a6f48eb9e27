import pytest

pytest.importorskip("torch")


@pytest.fixture(autouse=True)
def mmdet_scope():
    """A data set looks its pipeline up in the scope that a runner sets, and some tests have no runner."""
    from mmengine.registry import init_default_scope

    import gpr.training  # noqa: F401

    init_default_scope("mmdet")
