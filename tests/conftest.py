import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir():
    """The public data sets, which are not part of the repository."""
    if not os.environ.get("GPR_DATA"):
        pytest.skip("GPR_DATA does not name the folder of public data sets")
    return Path(os.environ["GPR_DATA"])
