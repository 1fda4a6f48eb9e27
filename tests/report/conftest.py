import shutil

import pytest
from click.testing import CliRunner

from gpr.cli import main
from gpr.cli.demo import SURVEY


@pytest.fixture(scope="session")
def hostile():
    """A name that a careless page would run, and a careless spreadsheet too."""
    return "=1+1</script><img src=x onerror=window.hacked=1><!--"


@pytest.fixture(scope="session")
def demo_out(tmp_path_factory, hostile):
    """The demo's report under hostile names, with its raw files gone."""
    folder, out = tmp_path_factory.mktemp("survey") / "demo", tmp_path_factory.mktemp("out")
    survey = shutil.copytree(SURVEY.parent, folder) / SURVEY.name
    text = survey.read_text().replace("left haunch", hostile)
    survey.write_text(text.replace("[report]", f'[report]\ntitle = "{hostile}"\nclient = "<r>x</r>"'))
    assert CliRunner().invoke(main, ["detect", str(survey), "-o", str(out)]).exit_code == 0
    shutil.rmtree(folder)
    return out
