"""SYSU 3D Human-Object Interaction: `<person>/video1..12/sklWorld.mat`."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.data.clip_names import safe_name
from viewshift.data.limits import check_frames
from viewshift.data.tracking import people_as_given
from viewshift.errors import BadFile
from viewshift.files import reading
from viewshift.geometry.layouts import KINECT20

_ACTIONS = (
    *("drinking", "pouring", "calling phone", "playing phone", "wearing backpacks", "packing backpacks"),
    *("sitting chair", "moving chair", "taking out wallet", "taking from wallet", "mopping", "sweeping"),
)
SYSU = DataSet("sysu", "SYSU 3D HOI", _ACTIONS, fps=30)  # the sensor's rate; the files give none
FILE = re.compile(r"sklWorld\.mat", re.IGNORECASE)
_VIDEO = re.compile(r"video0?([1-9]|1[0-2])", re.IGNORECASE)


def clips(path: Path) -> list[Clip]:
    folder = path.absolute().parent
    match = _VIDEO.fullmatch(folder.name)
    if match is None:
        raise BadFile(path, "its folders give its performer and class, and must be <person>/video1 to video12")
    person, action = folder.parent, int(match[1])
    # Counted on disk, so that a performer has the same number when one folder is opened as when all are.
    with reading(person.parent, "a folder"):
        earlier = [other for other in person.parent.iterdir() if other.name < person.name]
        performer = 1 + sum(map(_is_person, earlier))
    name, read = f"{safe_name(person.name)}_video{action:02d}", partial(read_skeleton, path)
    return [Clip(name, SYSU, name, action - 1, {"skeleton": path}, read, performer)]


def _is_person(folder: Path) -> bool:
    try:
        return not folder.name.startswith(".") and any(_VIDEO.fullmatch(entry.name) for entry in folder.iterdir())
    except OSError:
        return False


def read_skeleton(path: Path) -> Skeleton:
    """The variable `SW`: (20, 3, T) in metres, in the sensor's space."""
    from scipy.io import loadmat, whosmat  # slow to import, and no other data set needs it

    with reading(path, "a MATLAB file of version 7 or older"), path.open("rb") as file:
        shape = {name: shape for name, shape, _ in whosmat(file)}.get("SW", (20, 3))
        if shape[:2] != (20, 3) or len(shape) > 3:
            hint = ": these are 2D keypoints" * (shape[1:2] == (2,))
            raise BadFile(path, f"'SW' has shape {shape}, not (20, 3, frames){hint}")
        check_frames(path, (*shape, 1)[2])  # MATLAB drops a last axis of length 1
        joints = loadmat(file, variable_names=["SW"]).get("SW")
    if not isinstance(joints, np.ndarray) or joints.dtype.kind not in "fiu":
        raise BadFile(path, "has no array of numbers named 'SW'")
    return people_as_given(np.atleast_3d(joints).transpose(2, 0, 1)[:, None], KINECT20)
