"""UTD-MHAD (Chen et al. 2015): `aA_sS_tT_skeleton.mat` and `aA_sS_tT_depth.mat`, from one first-generation Kinect."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from viewshift.clip import Clip, DataSet, DepthFormat, Skeleton, SplitProtocol, even_performers_test
from viewshift.data.io import matlab
from viewshift.data.io.arrays import Unrelated
from viewshift.data.io.images import MAX_FRAMES
from viewshift.data.tracking import people_as_given
from viewshift.geometry.cameras import FIRST_KINECT
from viewshift.geometry.layouts import KINECT20

FILE = re.compile(r"a([0-9]{1,2})_s([0-9]{1,2})_t([0-9]{1,2})_(skeleton|depth)\.mat", re.IGNORECASE)
# The files' depth runs this many frames behind their skeleton: quick joints lie nearest to the depth at this shift.
DEPTH_LAG = 2
_ACTIONS = (
    *("swipe left", "swipe right", "wave", "clap", "throw", "cross arms", "basketball shoot", "draw x"),
    *("draw circle clockwise", "draw circle counterclockwise", "draw triangle", "bowling", "boxing"),
    *("baseball swing", "tennis swing", "arm curl", "tennis serve", "push", "knock", "catch", "pick up and throw"),
    *("jog", "walk", "sit to stand", "stand to sit", "lunge", "squat"),
)
_DEPTH_SHAPE = (FIRST_KINECT.height, FIRST_KINECT.width)


def _count_depth_frames(path: Path) -> int:
    return matlab.count_frames(path, "d_depth", _DEPTH_SHAPE, MAX_FRAMES)


def _read_depth(path: Path) -> Iterator[np.ndarray]:
    """Read the depth, whose background is removed already, in step with the skeleton. The last frame is held."""
    depth = matlab.read_frames(path, "d_depth", _DEPTH_SHAPE, MAX_FRAMES)
    for frame in range(len(depth)):
        millimetres = depth[min(frame + DEPTH_LAG, len(depth) - 1)]
        if millimetres.dtype != np.uint16:  # MATLAB turns numbers into doubles at the least touch
            millimetres = np.nan_to_num(millimetres.astype(float)).clip(0, 2**16 - 1).round().astype(np.uint16)
        yield millimetres


UTD = DataSet(
    "utd",
    "UTD-MHAD",
    _ACTIONS,
    fps=30,
    solo=frozenset(range(len(_ACTIONS))),
    protocols=(SplitProtocol("utd-xsub", even_performers_test),),
    depth_format=DepthFormat(FIRST_KINECT, _count_depth_frames, _read_depth),
)


def sort_key(file_name: str) -> str:
    """Give what to sort a folder's names by, so that this data set's a2 comes before its a10."""
    match = FILE.fullmatch(file_name)
    return "a{:0>2}_s{:0>2}_t{:0>2}_{}".format(*match.groups()) if match else file_name


def clips(path: Path) -> list[Clip]:
    """Make the clip that a skeleton or a depth file belongs to. The scan joins the two by their name."""
    match = FILE.fullmatch(path.name)
    assert match is not None
    action, performer, trial = map(int, match.groups()[:3])
    if not 1 <= action <= len(_ACTIONS):
        raise Unrelated(path, f"UTD-MHAD has actions a1 to a{len(_ACTIONS)} only")
    name = f"a{action}_s{performer}_t{trial}"
    if match[4].lower() == "depth":
        return [Clip(name, UTD, name, action - 1, {"masked depth": path}, None, performer)]
    return [Clip(name, UTD, name, action - 1, {"skeleton": path}, partial(read_skeleton, path), performer)]


def read_skeleton(path: Path) -> Skeleton:
    """Read the variable `d_skel`: (20, 3, T) in metres, in the sensor's space, with the head first."""
    joints = matlab.read_frames(path, "d_skel", (20, 3))
    return people_as_given(joints[:, None, list(KINECT20.other_orders["UTD-MHAD"])], KINECT20)
