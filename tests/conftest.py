import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir():
    """The public data sets, which are not part of the repository."""
    if not os.environ.get("GPR_DATA"):
        pytest.skip("GPR_DATA does not name the folder of public data sets")
    return Path(os.environ["GPR_DATA"])


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
