"""Arrays in MATLAB files. The data sets' have time as their last axis."""

import math
import struct
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from viewshift.cache import last_touched
from viewshift.clip import MAX_FRAMES
from viewshift.data.io.hdf5 import Hdf5Array, in_hdf5
from viewshift.data.limits import check_frames, check_values
from viewshift.errors import BadFile
from viewshift.files import reading

_KIND = "a MATLAB file of version 7 or older"
# Codes of the MAT-file format.
_COMPRESSED = 15
_COMPLEX = 0x800
_NUMBER_CLASSES = range(6, 16)
_NUMBER_TYPES = (1, 2, 3, 4, 5, 6, 7, 9, 12, 13)
_NUMBERS = ("double", "single", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)))


@dataclass(frozen=True)
class MatlabArray:
    """Where a variable of numbers is, and what it looks like."""

    path: Path
    variable: str
    shape: tuple[int, ...]
    dtype: np.dtype

    def values(self) -> np.ndarray:
        return _load(self.path, self.variable)

    def row(self, index: int) -> np.ndarray:
        """Give the values at one place of the first axis."""
        return _kept(self, last_touched(self.path))[index]


@lru_cache(maxsize=2)
def _kept(array: MatlabArray, touched: int) -> np.ndarray:
    check_values(array.path, math.prod(array.shape))
    return array.values()


def in_matlab(path: Path) -> Mapping[str, MatlabArray | Hdf5Array]:
    """Describe a file's arrays of numbers by their names. Those of a version 7.3 file have their axes reversed."""
    from scipy.io.matlab import matfile_version, whosmat  # slow to import, and most data sets do not need it

    with reading(path, "a MATLAB file"), path.open("rb") as file:
        if matfile_version(file)[0] == 2:
            return in_hdf5(path)
        variables = [variable for variable in whosmat(file) if variable[2] in _NUMBERS]
    return {name: MatlabArray(path, name, shape, np.dtype(kind)) for name, shape, kind in variables}


def count_frames(path: Path, variable: str, frame_shape: tuple[int, int], most: int = MAX_FRAMES) -> int:
    """Count the frames of a variable, and check its shape, without reading its values."""
    from scipy.io import whosmat  # slow to import, and most data sets do not need it

    with reading(path, _KIND), path.open("rb") as file:
        shapes = {name: shape for name, shape, _ in whosmat(file)}
    if variable not in shapes:
        raise BadFile(path, f"has no array of numbers named {variable!r}")
    shape = shapes[variable]
    if shape[:2] != frame_shape or len(shape) > 3:
        cause = f"{variable!r} has shape {shape}, not ({frame_shape[0]}, {frame_shape[1]}, frames)"
        if shape[1:2] == (2,):
            cause += ": these are 2D keypoints"
        raise BadFile(path, cause)
    frames = shape[2] if len(shape) == 3 else 1  # MATLAB drops a last axis of length 1
    check_frames(path, frames, most=most)
    return int(frames)


def read_frames(path: Path, variable: str, frame_shape: tuple[int, int], most: int = MAX_FRAMES) -> np.ndarray:
    """Read a variable as (T, *frame_shape), with time first."""
    count_frames(path, variable, frame_shape, most)
    return np.atleast_3d(_load(path, variable)).transpose(2, 0, 1)


def _load(path: Path, variable: str) -> np.ndarray:
    from scipy.io.matlab import loadmat, matfile_version

    with reading(path, _KIND), path.open("rb") as file:
        if matfile_version(file)[0] == 1 and not _holds_real_numbers(file, variable):
            raise BadFile(path, f"damaged, or has no array of numbers named {variable!r}")
        values = loadmat(file, variable_names=[variable]).get(variable)
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "fiu":
        raise BadFile(path, f"has no array of numbers named {variable!r}")
    return values


def _holds_real_numbers(file: IO[bytes], variable: str) -> bool:
    """Check the type of a variable's values in a file of version 5 to 7. An unknown one crashes SciPy."""
    file.seek(126)
    order = "<" if file.read(2) == b"IM" else ">"
    while tag := file.read(8):
        kind, size = struct.unpack(f"{order}II", tag)
        end = file.tell() + size
        start = file.read(min(size, 65_536))
        if kind == _COMPRESSED:
            start = zlib.decompressobj().decompress(start, 4096)[8:]
        parts = _elements(start, order)
        (_, flags), _, (_, name) = islice(parts, 3)
        if name == variable.encode("latin1"):
            (bits,) = struct.unpack_from(f"{order}I", flags)
            return bits & 0xFF in _NUMBER_CLASSES and not bits & _COMPLEX and next(parts)[0] in _NUMBER_TYPES
        file.seek(end)
    return False


def _elements(content: bytes, order: str) -> Iterator[tuple[int, bytes]]:
    """Give the type and the bytes of each part of a variable: its flags, shape, name and values."""
    at = 0
    while True:
        kind, size = struct.unpack_from(f"{order}II", content, at)
        if kind >> 16:  # up to four bytes share the tag's own eight
            yield kind & 0xFFFF, content[at + 4 : at + 4 + (kind >> 16)]
            at += 8
        else:
            yield kind, content[at + 8 : at + 8 + size]
            at += 8 + size + -size % 8
