"""Arrays in MATLAB files. The data sets' have time as their last axis."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from viewshift.cache import last_touched
from viewshift.clip import MAX_FRAMES
from viewshift.data.io.hdf5 import Hdf5Array, in_hdf5
from viewshift.data.limits import check_frames, check_values
from viewshift.errors import BadFile
from viewshift.files import reading

_KIND = "a MATLAB file of version 7 or older"
_NUMBERS = ("double", "single", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)))


@dataclass(frozen=True)
class MatlabArray:
    """Where a variable of numbers is, and what it looks like."""

    path: Path
    variable: str
    shape: tuple[int, ...]
    dtype: np.dtype

    def values(self) -> np.ndarray:
        from scipy.io import loadmat

        with reading(self.path, _KIND), self.path.open("rb") as file:
            return np.asarray(loadmat(file, variable_names=[self.variable])[self.variable])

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
    from scipy.io import loadmat

    count_frames(path, variable, frame_shape, most)
    with reading(path, _KIND), path.open("rb") as file:
        values = loadmat(file, variable_names=[variable]).get(variable)
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "fiu":
        raise BadFile(path, f"has no array of numbers named {variable!r}")
    return np.atleast_3d(values).transpose(2, 0, 1)
