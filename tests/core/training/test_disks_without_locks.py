"""Some network disks refuse every lock. Files are still written there, and a run still has one writer."""

import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tiny
from viewshift import locks
from viewshift.data.autodetect import overrides
from viewshift.files import replacing, write_whole
from viewshift.training.loop import train
from viewshift.training.run_folder import RunFolder

fcntl = pytest.importorskip("fcntl")

HOLDER = """
import fcntl, os, pathlib, socket, sys
def refuse(*_): raise OSError(int(sys.argv[2]), "no locks")
fcntl.flock = refuse
socket.gethostname = lambda: "another-node"
from viewshift.locks import locked
with locked(pathlib.Path(sys.argv[1])):
    os._exit(9)
"""


@pytest.fixture(params=[errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def refusal(request, monkeypatch):
    def refuse(*_):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr(fcntl, "flock", refuse)
    return request.param


def test_ordinary_files_are_written(refusal, tmp_path):
    write_whole(tmp_path / "table.csv", b"whole")
    with replacing(tmp_path / "film.mp4") as draft:
        draft.write_bytes(b"whole")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(
        ("table.csv", "film.mp4"), b"whole"
    )


def test_an_answer_is_saved(refusal, tmp_path):
    overrides.save(tmp_path, overrides.Override.of(up="z"))
    assert overrides.forget(tmp_path) == 1


def test_a_run_has_one_writer_and_is_free_afterwards(refusal, tmp_path):
    def intrude(report):
        with pytest.raises(locks.Locked), locks.locked(RunFolder(tmp_path).lock):
            pass

    train(tiny.va_run(tmp_path, "steps=2"), intrude)
    with locks.locked(RunFolder(tmp_path).lock):
        assert RunFolder(tmp_path).finished()


@pytest.mark.parametrize("wait", [False, True])
def test_the_refusal_names_the_file_that_a_killed_process_left(refusal, wait, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "WAIT_SECONDS", 0.1)
    assert subprocess.run([sys.executable, "-c", HOLDER, tmp_path / ".lock", str(refusal)]).returncode == 9
    with pytest.raises(locks.Locked) as refused, locks.locked(tmp_path / ".lock", wait):
        pass
    Path(re.search("delete (.+)", str(refused.value))[1]).unlink()
    with locks.locked(tmp_path / ".lock", wait):
        pass
