"""MSRAction3D (Li, Zhang and Liu 2010): `aAA_sSS_eEE_skeleton3D.txt`, with a line for each joint of each frame."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from viewshift.clip import Clip, ClipTable, DataSet, Masks, Skeleton, SplitProtocol, even_performers_test, tested_on
from viewshift.data.io.arrays import Unrelated
from viewshift.data.io.text import TextLines
from viewshift.data.limits import check_frames
from viewshift.data.tracking import as_float32, inferred_by, people_as_given
from viewshift.errors import BadFile
from viewshift.geometry.layouts import KINECT20

FILE = re.compile(r"(a(\d\d)_s(\d\d)_e\d\d)_skeleton3D\.txt", re.IGNORECASE)
_ACTIONS = (
    *("high arm wave", "horizontal arm wave", "hammer", "hand catch", "forward punch", "high throw", "draw x"),
    *("draw tick", "draw circle", "hand clap", "two hand wave", "side boxing", "bend", "forward kick", "side kick"),
    *("jogging", "tennis swing", "tennis serve", "golf swing", "pick up and throw"),
)
# The paper's three action sets, counted from 1.
_ACTION_SETS = ((2, 3, 5, 6, 10, 13, 18, 20), (1, 4, 7, 8, 9, 11, 12, 14), (6, 14, 15, 16, 17, 18, 19, 20))


def _within_action_set(actions: tuple[int, ...], clips: ClipTable, fold: int) -> Masks:
    return tested_on(clips.performer % 2 == 0, np.isin(clips.label + 1, actions))


ACTION3D = DataSet(
    "action3d",
    "MSRAction3D",
    _ACTIONS,
    fps=15,
    solo=frozenset(range(len(_ACTIONS))),
    protocols=(
        SplitProtocol("action3d-xsub", even_performers_test),
        *(
            SplitProtocol(f"action3d-as{number}", partial(_within_action_set, actions))
            for number, actions in enumerate(_ACTION_SETS, 1)
        ),
    ),
)


def clips(path: Path) -> list[Clip]:
    match = FILE.fullmatch(path.name)
    assert match is not None
    name = match[1].lower()
    action = int(match[2])
    if not 1 <= action <= len(_ACTIONS):
        raise Unrelated(path, f"MSRAction3D has actions a01 to a{len(_ACTIONS)} only")
    return [Clip(name, ACTION3D, name, action - 1, {"skeleton": path}, partial(read_skeleton, path), int(match[3]))]


def read_skeleton(path: Path) -> Skeleton:
    """Read lines of x, y and z in metres and a confidence."""
    lines = TextLines(path)
    frames, rest = divmod(len(lines), 20)
    if rest or lines.widths[-1] < lines.widths[0]:
        raise BadFile(path, f"cut short in frame {frames + bool(rest)}: a frame has 20 lines of 4 values")
    check_frames(path, frames)
    values = as_float32(lines.table(range(len(lines)), 4, range(4))).reshape(frames, 1, 20, 4)
    values = values[:, :, list(KINECT20.other_orders["MSR Action3D"])]
    # Lists of these joints disagree on left and right. The performers face the sensor, so their right is at greater x.
    left, right = KINECT20.shoulders
    if np.nansum(values[:, 0, right, 0] - values[:, 0, left, 0]) < 0:
        values = values[:, :, KINECT20.mirror]
    return people_as_given(values[..., :3], KINECT20, inferred_by(values[..., 3]))
