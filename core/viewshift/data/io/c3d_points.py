"""The points of a C3D file, as ezc3d reads them.

A cut or damaged file can crash that library, hang it or make it fill the memory. So it runs in a process of its own,
which is kept from one sound file to the next.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from viewshift.data.io.c3d_header import Header, with_analog_rate_rounded_up
from viewshift.data.io.text import read_bytes
from viewshift.errors import BadFile
from viewshift.files import reading

_SECONDS = 5.0  # that ezc3d may take, and one more for each megabyte
_LOCK = threading.Lock()
_readers: dict[int, subprocess.Popen[bytes]] = {}  # by the process that started it, which a fork is not


@dataclass(frozen=True, eq=False)
class Points:
    """A file's named points."""

    labels: list[str]
    places: np.ndarray  # (T, points, 3), NaN where a point was not seen
    fps: float
    unit: str


def read_points(path: Path, header: Header) -> Points:
    if find_spec("ezc3d") is None:
        raise BadFile(path, "reading C3D needs ezc3d, which has no wheel for this platform; install conda-forge's")
    content = with_analog_rate_rounded_up(read_bytes(path), header)
    size = len(content)
    with reading(path, "a C3D file"), TemporaryDirectory() as folder:
        (copy := Path(folder, "copy.c3d")).write_bytes(content)
        with _LOCK:
            answer = _ask((str(copy), _SECONDS + size / 1e6, size))
        if isinstance(answer, str):
            raise ValueError(answer)
    return Points(*answer)


def _ask(request: tuple[str, float, int]) -> tuple[list[str], np.ndarray, float, str] | str:
    """Have the reading process read a file, or say why it cannot. After a fault it is not trusted again."""
    if os.getpid() not in _readers or _readers[os.getpid()].poll() is not None:
        _stop()
        _readers[os.getpid()] = _start()
    reader = _readers[os.getpid()]
    assert reader.stdin is not None and reader.stdout is not None
    answer: tuple[list[str], np.ndarray, float, str] | str = "ezc3d crashed on it, or found no end"
    try:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            pickle.dump(request, reader.stdin)
            reader.stdin.flush()
            answer = pickle.load(reader.stdout)  # written by our own process, never by a user
    finally:
        if isinstance(answer, str):
            _stop()
    return answer


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("c3d_process.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


@atexit.register
def _stop() -> None:
    if reader := _readers.pop(os.getpid(), None):
        reader.kill()
        reader.communicate()
