"""A file is whole or absent, and nothing of a writer stays behind."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from viewshift import files
from viewshift.errors import BadFile

WRITER = """
import sys, pathlib
from viewshift.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_bytes(b"half")
    print("begun", flush=True)
    input()
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def write_as_film(path, content):
    with files.replacing(path) as draft:
        draft.write_bytes(content)


@pytest.mark.parametrize("write", [files.write_whole, write_as_film])
def test_the_next_writer_removes_what_a_killed_one_left_and_spares_a_live_one(tmp_path, write):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", WRITER, tmp_path / "live.mp4"], **pipes) as live,
        subprocess.Popen([sys.executable, "-c", WRITER, tmp_path / "killed.gif"], **pipes) as killed,
    ):
        assert live.stdout.readline() and killed.stdout.readline()
        killed.kill()
        killed.wait()
        assert len(list(tmp_path.glob(".*.partial"))) == 2
        long_ago = (time.time() - files.ABANDONED_SECONDS - 60,) * 2
        for part in [*tmp_path.glob(".*.partial"), *tmp_path.glob(".*.partial/draft.gif")]:
            os.utime(part, long_ago)  # the live one began as long ago, and is still writing its draft
        write(tmp_path / "next.pdf", b"whole")
        live.communicate(b"\n")
    assert names(tmp_path) == ["live.mp4", "next.pdf"]


def test_a_failed_writer_leaves_the_old_file(tmp_path):
    (path := tmp_path / "film.mp4").write_bytes(b"old")
    with pytest.raises(BadFile, match="cannot be written: full"), files.replacing(path) as draft:
        draft.write_bytes(b"half")
        raise OSError("full")
    assert path.read_bytes() == b"old" and names(tmp_path) == ["film.mp4"]


def test_writers_of_one_file_do_not_mix(tmp_path):
    contents = [bytes([number]) * 200_000 for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda content: files.write_whole(tmp_path / "table", content), contents))
    assert (tmp_path / "table").read_bytes() in contents and names(tmp_path) == ["table"]


def test_a_file_that_is_being_read_is_replaced_once_it_is_free(tmp_path, monkeypatch):
    replace, readers = Path.replace, [1, 2]

    def as_on_windows(source, target):
        if readers:
            readers.pop()
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    files.write_whole(path := tmp_path / "last.safetensors", b"new")
    assert path.read_bytes() == b"new"
    readers += range(100)
    monkeypatch.setattr(files, "READER_SECONDS", 0)
    with pytest.raises(BadFile, match="Access is denied"):
        files.write_whole(path, b"newer")
    assert path.read_bytes() == b"new" and names(tmp_path) == [path.name]
