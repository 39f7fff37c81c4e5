"""Arrays in `.npy` and `.npz` files: their shapes without their values, and their values without a copy."""

import io
import math
import struct
import threading
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from viewshift.cache import last_touched
from viewshift.errors import BadFile
from viewshift.files import reading

_SMALL = 1_000_000  # bytes; smaller arrays are read outright, so that one-clip files are not kept open
_TINY = 1000  # bytes; such arrays of a .npz, as its labels are, are read along with their shapes
_LOADING = threading.Lock()


class Unrelated(BadFile):
    """A sound file that holds no clips. The scan of a folder passes over it."""


@dataclass(frozen=True)
class StoredArray:
    """Where an array is and what it looks like."""

    path: Path
    member: str | None  # within a .npz
    shape: tuple[int, ...]
    dtype: np.dtype
    fortran: bool
    offset: int | None  # of the values in the file; None if they are compressed
    stamp: tuple[int, int]  # the file's size and time when the rest was noted
    touched: int  # tells a replacement of the same size and time from what `_load_large` has kept
    checksum: int | None = None  # the CRC-32 that a .npz keeps of each array
    content: bytes | None = None  # the values of a tiny array

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def values(self) -> np.ndarray:
        """The array, which must not be written to: mapped if the file allows, else unpacked once and kept."""
        if self.dtype.hasobject:
            what = repr(self.member.removesuffix(".npy")) if self.member else "the array"
            raise BadFile(self.path, f"{what} holds Python objects; save plain numbers or text")
        with reading(self.path, "a NumPy file"):
            if self.content:
                return np.ndarray(self.shape, self.dtype, self.content, order="F" if self.fortran else "C")
            if _stamp(self.path) != self.stamp:
                raise BadFile(self.path, "has changed since it was opened; open it again")
            if self.nbytes < _SMALL:
                return _load(self)
            with _LOADING:  # two threads must not both unpack several GB
                return _load_large(self)

    def row(self, index: int) -> np.ndarray:
        """Give the values at one place of the first axis."""
        return self.values()[index]


def _read_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """The shape, Fortran order and type at the start of a `.npy` stream, which is left at the values."""
    first = npy.read_magic(file) == (1, 0)
    length = file.read(2 if first else 4)
    return _parsed_header(length + file.read(min(int.from_bytes(length, "little"), _SMALL)), first)


@lru_cache(maxsize=1024)  # parsing is most of the time that listing a file takes, and a folder's headers repeat
def _parsed_header(header: bytes, first: bool) -> tuple[tuple[int, ...], bool, np.dtype]:
    file = io.BytesIO(header)
    shape, fortran, dtype = npy.read_array_header_1_0(file) if first else npy.read_array_header_2_0(file)
    if min(shape, default=0) < 0:
        raise ValueError(f"its shape is {shape}")
    return shape, fortran, dtype


def in_npy(path: Path) -> StoredArray:
    """Describe the array of a `.npy` file, without reading its values."""
    with reading(path, "a .npy file"), path.open("rb") as file:
        shape, fortran, dtype = _read_header(file)
        stored = StoredArray(path, None, shape, dtype, fortran, file.tell(), _stamp(path), last_touched(path))
        whole = file.tell() + stored.nbytes
        if not dtype.hasobject and whole > stored.stamp[0]:
            raise BadFile(path, f"cut short: it has {stored.stamp[0]:,} of {whole:,} bytes")
        return stored


def in_npz(path: Path) -> dict[str, StoredArray]:
    """The arrays of a `.npz` by key."""
    arrays = {}
    touched = last_touched(path)
    with reading(path, "a .npz file"), path.open("rb") as file, zipfile.ZipFile(path) as archive:
        stamp = _stamp(path)
        for entry in archive.infolist():
            if not entry.filename.endswith(".npy"):
                continue
            with archive.open(entry) as member:
                shape, fortran, dtype = _read_header(member)
                header = member.tell()
                content = member.read() if entry.file_size <= _TINY else None
            offset = None
            if entry.compress_type == zipfile.ZIP_STORED:
                # A member's own zip header has 30 bytes, a name and an extra field unlike the directory's.
                file.seek(entry.header_offset + 26)
                offset = entry.header_offset + 30 + sum(struct.unpack("<HH", file.read(4))) + header
            key = entry.filename.removesuffix(".npy")
            arrays[key] = StoredArray(
                path, entry.filename, shape, dtype, fortran, offset, stamp, touched, entry.CRC, content
            )
            if not dtype.hasobject and header + arrays[key].nbytes > entry.file_size:
                raise BadFile(path, f"{key!r} is cut short")
    return arrays


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _load(stored: StoredArray) -> np.ndarray:
    if stored.member is None:
        return np.load(stored.path, allow_pickle=False)
    with zipfile.ZipFile(stored.path) as archive, archive.open(stored.member) as member:
        return npy.read_array(member, allow_pickle=False)


@lru_cache(maxsize=8)
def _load_large(stored: StoredArray) -> np.ndarray:
    if stored.offset is None:
        return _load(stored)
    return np.memmap(stored.path, stored.dtype, "r", stored.offset, stored.shape, "F" if stored.fortran else "C")
