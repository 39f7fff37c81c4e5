"""Arrays of frames in MATLAB files, whose last axis is time."""

from pathlib import Path

import numpy as np

from viewshift.clip import MAX_FRAMES
from viewshift.data.limits import check_frames
from viewshift.errors import BadFile
from viewshift.files import reading

_KIND = "a MATLAB file of version 7 or older"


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
