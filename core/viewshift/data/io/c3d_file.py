"""The header of a C3D file, and its points as ezc3d reads them.

A cut or damaged file can crash that library, hang it or make it fill the memory. So it runs in a process of its own,
which is kept from one sound file to the next.

The header is parsed here: ezc3d cannot read it alone, and overwrites its counts with what it finds.
"""

import atexit
import os
import pickle
import re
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

from viewshift.data.io.text import read_bytes
from viewshift.errors import BadFile
from viewshift.files import reading

_BLOCK = 512  # bytes
_DEC, _MIPS = 85, 86  # the codes of processors other than Intel's
_RATE = re.compile(rb"(RATE..\x04(?:\x00|\x01\x01))(....)", re.DOTALL)  # a parameter of one float

_SECONDS = 5.0  # that ezc3d may take, and one more for each megabyte
_LOCK = threading.Lock()
_readers: dict[int, subprocess.Popen[bytes]] = {}  # by the process that started it, which a fork is not


@dataclass(frozen=True)
class Header:
    """What the start of a file promises."""

    frames: int
    fps: float
    analog_samples: int  # of each channel in a frame
    data_start: int  # bytes
    processor: int


def read_header(path: Path) -> Header:
    with reading(path, "a C3D file"), path.open("rb") as file:
        block = file.read(_BLOCK).lstrip(b"\0")
        if len(block) < 24 or block[1] != 0x50:
            raise BadFile(path, "is no C3D file, or is cut short")
        file.seek((block[0] - 1) * _BLOCK + 3)
        processor = int.from_bytes(file.read(1))
        size = file.seek(0, os.SEEK_END)
    first, last, data_block, samples = struct.unpack_from(f"{'>' if processor == _MIPS else '<'}HH6xHH", block, 6)
    data_start = max(data_block - 1, 0) * _BLOCK
    if size <= data_start:
        raise BadFile(path, "is cut short: it ends before its first frame")
    return Header(last - first + 1, _float(block[20:24], processor), samples, data_start, processor)


def with_analog_rate_rounded_up(content: bytes, header: Header) -> bytes:
    """Raise a file's analog rate by a trifle.

    ezc3d divides it by the frame rate and rounds down. For 899.1 and 59.94 it gets 14 samples a frame in place of 15,
    and then takes analog values for points.
    """
    exact = header.fps * header.analog_samples
    if header.analog_samples < 2 or not 0 < exact < 1e9:
        return content

    def raised(match: re.Match[bytes]) -> bytes:
        is_analog = abs(_float(match[2], header.processor) / exact - 1) < 1e-4
        return match[1] + _bytes(exact * (1 + 1e-5), header.processor) if is_analog else match[0]

    return _RATE.sub(raised, content[: header.data_start]) + content[header.data_start :]


def _float(raw: bytes, processor: int) -> float:
    if processor == _DEC:  # its floats have their halves swapped, and an exponent that is 2 higher
        return struct.unpack("<f", raw[2:] + raw[:2])[0] / 4
    return struct.unpack(">f" if processor == _MIPS else "<f", raw)[0]


def _bytes(value: float, processor: int) -> bytes:
    if processor == _DEC:
        raw = struct.pack("<f", 4 * value)
        return raw[2:] + raw[:2]
    return struct.pack(">f" if processor == _MIPS else "<f", value)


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
