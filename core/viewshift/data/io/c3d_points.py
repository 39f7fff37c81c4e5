"""The points of a C3D file, as ezc3d reads them.

A cut or damaged file can crash that library, hang it or make it fill the memory. So it runs in a process of its own,
which is kept from one sound file to the next.
"""

import atexit
import os
import pickle
import shutil
import struct
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from viewshift.errors import BadFile
from viewshift.files import reading

_KIND = "a C3D file"
_BLOCK = 512  # bytes
_DEC, _MIPS = 85, 86  # the codes of processors other than Intel's
_MAX_BYTES = 200_000_000
_SECONDS = 5.0  # that ezc3d may take, and one more for each megabyte
_LOCK = threading.Lock()
_readers: dict[int, subprocess.Popen[bytes]] = {}  # by the process that started it, which a fork is not


@dataclass(frozen=True)
class Header:
    """What the start of a file promises."""

    frames: int
    fps: float


@dataclass(frozen=True, eq=False)
class Points:
    """A file's named points."""

    labels: list[str]
    places: np.ndarray  # (T, points, 3), NaN where a point was not seen
    fps: float
    unit: str


def read_header(path: Path) -> Header:
    """Read the first block. ezc3d cannot read that alone, and overwrites its count of frames with what it finds."""
    with reading(path, _KIND), path.open("rb") as file:
        block = file.read(_BLOCK).lstrip(b"\0")
        if len(block) < 24 or block[1] != 0x50:
            raise BadFile(path, "is no C3D file, or is cut short")
        file.seek((block[0] - 1) * _BLOCK + 3)
        processor = int.from_bytes(file.read(1))
        size = file.seek(0, os.SEEK_END)
    order = ">" if processor == _MIPS else "<"
    first, last, data_start = struct.unpack_from(f"{order}HH6xH", block, 6)
    if size <= (data_start - 1) * _BLOCK:
        raise BadFile(path, "is cut short: it ends before its first frame")
    if processor == _DEC:  # its floats have their halves swapped, and an exponent that is 2 higher
        return Header(last - first + 1, struct.unpack("<f", block[22:24] + block[20:22])[0] / 4)
    return Header(last - first + 1, struct.unpack_from(f"{order}f", block, 20)[0])


def read_points(path: Path) -> Points:
    if find_spec("ezc3d") is None:
        raise BadFile(path, "reading C3D needs ezc3d, which has no wheel for this platform; install conda-forge's")
    with reading(path, _KIND), TemporaryDirectory() as folder:
        size = path.stat().st_size
        if size > _MAX_BYTES:
            raise BadFile(path, f"larger than {_MAX_BYTES // 10**6} MB, too large for one clip")
        copy = shutil.copyfile(path, Path(folder, "copy.c3d"))  # ezc3d cannot open every name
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
