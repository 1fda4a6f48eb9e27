import os
import stat
import subprocess
import sys

import pytest

from gpr_utils.atomic import atomic_path, remove_leftovers

KILLED = """
import os, sys
from gpr_utils.atomic import atomic_path
with atomic_path(sys.argv[1]) as partial:
    partial.mkdir()
    (partial / "page.html").write_text("half")
    (partial / "page.html").chmod(0o444)
    os._exit(1)
"""


def test_the_next_writer_removes_what_a_killed_one_left(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "revision"], check=False)
    assert len(list(tmp_path.glob(".partial-*"))) == 1
    with atomic_path(tmp_path / "a.txt") as partial:
        partial.write_text("whole")
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_what_is_being_written_here_or_elsewhere_stays(tmp_path):
    for name in (".partial-elsewher-1-ab.h5", ".partial-0123456789ab.h5"):
        (tmp_path / name).touch()
    os.utime(tmp_path / ".partial-0123456789ab.h5", (1e9, 1e9))
    with atomic_path(tmp_path / "a.txt") as partial:
        partial.write_text("whole")
        remove_leftovers(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".partial-elsewher-1-ab.h5", "a.txt"]


def test_every_file_is_on_the_disk_before_it_has_its_name(tmp_path, monkeypatch):
    flushed = []

    def fsync(file):
        if not isinstance(file, int):
            flushed.append((os.fstat(file.fileno()).st_size, (tmp_path / "revision").exists()))

    monkeypatch.setattr(os, "fsync", fsync)
    with atomic_path(tmp_path / "revision") as partial:
        (partial / "tiles").mkdir(parents=True)
        (partial / "tiles/0.js").write_text("1")
        (partial / "page.html").write_text("22")
        (partial / "page.html").chmod(0o444)
    assert sorted(flushed) == [(1, False), (2, False)]
    assert not (tmp_path / "revision/page.html").stat().st_mode & stat.S_IWUSR


def test_an_error_names_the_users_file(tmp_path):
    (tmp_path / "a.csv/inner").mkdir(parents=True)
    with pytest.raises(OSError) as error, atomic_path(tmp_path / "a.csv") as partial:
        partial.write_text("whole")
    assert error.value.filename == str(tmp_path / "a.csv")


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to replace an open file")
def test_a_file_that_is_open_elsewhere_is_named_and_kept(tmp_path):
    (path := tmp_path / "缺陷.csv").write_text("earlier")
    refusal = pytest.raises(PermissionError, match="open in another program")
    with path.open(), refusal as error, atomic_path(path) as partial:
        partial.write_text("later")
    assert (error.value.filename, path.read_text()) == (str(path), "earlier")
    assert list(tmp_path.iterdir()) == [path]
