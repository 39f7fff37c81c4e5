"""Arrays in HDF5 files, which MATLAB 7.3 writes too. Nothing is read that a file keeps in another file."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.errors import BadFile
from viewshift.files import reading

_MAX_BYTES = 2 * 10**9  # read or unpacked at once


@dataclass(frozen=True)
class Hdf5Array:
    """Where an array of numbers is, and what it looks like."""

    path: Path
    key: str
    shape: tuple[int, ...]
    dtype: np.dtype

    def values(self) -> np.ndarray:
        return self._read((), self.shape)

    def row(self, index: int) -> np.ndarray:
        """Read the values at one place of the first axis."""
        return self._read(index, self.shape[1:])

    def _read(self, where: Any, shape: tuple[int, ...]) -> np.ndarray:
        with _opened(self.path) as file:
            array = _array(self.path, file, self.key)
            if array is None or array.shape != self.shape:
                raise BadFile(self.path, "has changed since it was opened; open it again")
            if max(math.prod(shape), math.prod(array.chunks or ())) * array.dtype.itemsize > _MAX_BYTES:
                raise BadFile(self.path, f"{self.key!r} is too large: it has shape {self.shape}")
            return np.asarray(array[where])


def in_hdf5(path: Path, inner: str | None = None) -> dict[str, Hdf5Array]:
    """Describe the arrays of numbers at the top of a file by their keys, and an `inner` one such as "group/array"."""
    with _opened(path) as file:
        arrays = {key: _array(path, file, key) for key in [*file, *filter(None, [inner])]}
        return {key: Hdf5Array(path, key, one.shape, one.dtype) for key, one in arrays.items() if one is not None}


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import h5py  # slow to import, and most data does not need it

    with reading(path, "an HDF5 file"), h5py.File(path, "r", locking=False) as file:
        yield file


def _array(path: Path, file: Any, key: str) -> Any:
    """Give the array of numbers under a key, or None if something else is there."""
    import h5py

    elsewhere = BadFile(path, f"{key!r:.40} is a link, or is kept in another file; only a file's own arrays are read")
    array = file
    for name in filter(None, key.split("/")):
        link = array.get(name, getlink=True) if isinstance(array, h5py.Group) else None
        if link is None:
            return None
        if not isinstance(link, h5py.HardLink):
            raise elsewhere
        array = array[name]
    if not isinstance(array, h5py.Dataset):
        return None
    if array.is_virtual or array.external:
        raise elsewhere
    return array if array.dtype.kind in "biuf" and array.shape is not None else None
