"""The batch as users run it: stopped, killed, out of disk, changed, and on a cluster."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import gpr
from gpr.cli import main
from gpr.cli.demo import SURVEY
from gpr.report.outputs import OUTPUT_NAMES
from gpr.survey.inference import files, workers
from gpr.survey.inference.store import Store

#: With processes, however little work there is.
PROGRAM = "from gpr.survey.inference import workers; workers.PROCESS_TRACES = 0"
# A shell's background job inherits a deafness to Ctrl-C, which a user's terminal does not have.
PROGRAM += "; import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
PROGRAM += "; from gpr.cli import main; main()"


def detect(*arguments):
    return CliRunner().invoke(main, ["detect", *map(str, arguments)], catch_exceptions=False)


def outputs(out):
    return {name: (out / name).read_bytes() for name in OUTPUT_NAMES}


def pieces(out):
    return {path.name: path.stat().st_mtime_ns for path in (out / ".gpr/pieces").glob("[!.]*")}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """A folder of twelve different files, and what one core makes of it."""
    folder, out = tmp_path_factory.mktemp("files"), tmp_path_factory.mktemp("out")
    line = gpr.read(SURVEY.with_name("left-haunch.DZT"))
    for index in range(12):
        gpr.write(line.replace(data=np.roll(line.data, 37 * index, axis=1)), folder / f"{index}.dzt")
    assert detect(folder, "-o", out, "--jobs", 1).exit_code == 0
    return folder, outputs(out)


@pytest.mark.skipif(os.name != "posix", reason="it signals process groups")
def test_after_ctrl_c_and_a_kill_the_same_command_carries_on(unbroken, tmp_path):
    command = [sys.executable, "-c", PROGRAM, "detect", unbroken[0], "-o", tmp_path, "--jobs", "2"]
    for number, send, status in ((signal.SIGINT, os.killpg, 130), (signal.SIGKILL, os.kill, -9)):
        before = len(pieces(tmp_path))
        child = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
        )
        wait_for(lambda before=before: len(pieces(tmp_path)) > before)
        send(child.pid, number)
        errors = child.communicate(timeout=60)[1]  # returns only when the workers, too, have ended
        assert child.returncode == status
        assert b"Traceback" not in errors
    kept = pieces(tmp_path)
    assert 2 <= len(kept) < 12
    assert detect(unbroken[0], "-o", tmp_path).exit_code == 0
    assert kept.items() <= pieces(tmp_path).items()
    assert outputs(tmp_path) == unbroken[1]


def test_a_full_disk_or_a_torn_result_loses_nothing(unbroken, tmp_path, monkeypatch):
    write = Path.write_bytes

    def filling(path, content):
        if len(pieces(tmp_path)) < 5:
            return write(path, content)
        write(path, content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", filling)
        result = detect(unbroken[0], "-o", tmp_path)
    assert result.exit_code == 1
    assert "No space left" in result.stderr
    torn = tmp_path / ".gpr/pieces" / min(pieces(tmp_path))
    torn.write_bytes(torn.read_bytes()[:-500])
    assert "4 of 12 files are unchanged" in detect(unbroken[0], "-o", tmp_path).stdout
    assert outputs(tmp_path) == unbroken[1]


def test_only_what_changed_is_redone(tmp_path, monkeypatch):
    survey, out = shutil.copytree(SURVEY.parent, tmp_path / "demo") / "survey.toml", tmp_path / "out"
    text = survey.read_text()
    survey.write_text(
        text[: text.index("[[files]]")] + "[[files]]" + "[[files]]".join(text.split("[[files]]")[3:6])
    )

    def redone(*options, old="", new=""):
        survey.write_text(survey.read_text().replace(old, new))
        before = pieces(out)
        assert detect(survey, "-o", out, *options).exit_code == 0
        assert len(pieces(out)) == 3
        return len(pieces(out).items() - before.items())

    assert redone() == 3
    assert redone("--permittivity", 8, "--language", "zh") == 0
    assert redone(old='start = "DK12+402"', new='start = "DK12+402.2"') == 0
    assert redone(old='crown-2.DZT"', new='crown-2.DZT"\npolarity = "negative"') == 1
    changed = survey.with_name("crown-1.DZT")
    was = changed.stat()
    changed.write_bytes(changed.read_bytes()[:-2] + b"\x01\x80")
    os.utime(changed, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert redone() == 1
    digest = files.file_digest
    monkeypatch.setattr(
        files, "file_digest", lambda path: digest(path) + "new" * (path.name == "structure.onnx")
    )
    assert redone() == 3


def test_a_folder_has_one_writer(unbroken, tmp_path):
    with Store(tmp_path).locked():
        result = detect(unbroken[0], "-o", tmp_path)
    assert result.exit_code == 1
    assert "another gpr command" in result.stderr


class Crashing:
    """A task that ends the process that receives it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_crashed_process_fails_only_its_own_file(monkeypatch):
    crashing = Crashing()
    monkeypatch.setattr(workers, "infer", str)
    results = dict(workers._in_processes([1, crashing, 2], 2))
    assert "ended abruptly" in results.pop(crashing)
    assert results == {1: "1", 2: "2"}


def test_a_cluster_gives_the_same_results_when_a_worker_is_killed(unbroken, tmp_path):
    distributed = pytest.importorskip("distributed")
    file, out = tmp_path / "scheduler.json", tmp_path / "out"
    with ExitStack() as stack:

        def start(*arguments):
            child = subprocess.Popen([sys.executable, *arguments], cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.callback(child.wait)
            stack.callback(child.kill)
            return child

        local = (
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        )
        start("-m", "dask", "scheduler", "--port", "0", *local)
        doomed, _ = (start("-m", "dask", "worker", "--no-nanny", "--nthreads", "1", *local) for _ in range(2))
        wait_for(file.exists)
        client = stack.enter_context(distributed.Client(scheduler_file=str(file), set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        run = start("-c", PROGRAM, "detect", unbroken[0], "-o", out, "--cluster", client.scheduler.address)
        wait_for(lambda: pieces(out))
        doomed.kill()
        assert len(pieces(out)) < 12
        assert run.wait(120) == 0
        assert len(client.nthreads()) == 1
    assert outputs(out) == unbroken[1]


def test_a_scheduler_that_dies_ends_the_command_with_one_line(unbroken, tmp_path):
    pytest.importorskip("distributed")
    file = tmp_path / "scheduler.json"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    command = [sys.executable, "-m", "dask", "scheduler", "--port", "0", *local, "--scheduler-file", file]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as scheduler:
        try:
            wait_for(lambda: file.exists() and file.read_text().endswith("}"))
            address = json.loads(file.read_text())["address"]
            command = [sys.executable, "-uc", PROGRAM, "detect", unbroken[0], "-o", tmp_path / "out"]
            run = subprocess.Popen(
                [*command, "--cluster", address], stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
            assert b"waiting for a worker" in run.stdout.readline()
        finally:
            scheduler.kill()
    (line,) = run.communicate(timeout=60)[1].splitlines()
    assert (run.returncode, b"the cluster failed" in line) == (1, True)
