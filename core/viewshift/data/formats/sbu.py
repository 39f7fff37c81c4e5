"""SBU Kinect Interaction: `<pair>/<class>/<take>/skeleton_pos.txt`."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from viewshift.clip import Clip, ClipTable, DataSet, Masks, Skeleton, SplitProtocol, tested_on
from viewshift.data.io.text import CSV, TextLines
from viewshift.data.limits import check_frames
from viewshift.data.tracking import people_as_given
from viewshift.errors import BadFile
from viewshift.geometry.layouts import OPENNI15

_FOLDS = (
    ("s01s02", "s03s04", "s05s02", "s06s04"),
    ("s02s03", "s02s07", "s03s05", "s05s03"),
    ("s01s03", "s01s07", "s07s01", "s07s03"),
    ("s02s01", "s02s06", "s03s02", "s03s06"),
    ("s04s02", "s04s03", "s04s06", "s06s02", "s06s03"),
)
_ACTIONS = ("approach", "depart", "kick", "push", "shake hands", "hug", "exchange", "punch")


def _pairs_of_fold_test(clips: ClipTable, fold: int) -> Masks:
    return tested_on(np.isin(clips.group, _FOLDS[fold - 1]))


SBU = DataSet("sbu", "SBU", _ACTIONS, fps=15, protocols=(SplitProtocol("sbu-folds", _pairs_of_fold_test, len(_FOLDS)),))
FILE = re.compile(r"skeleton_pos\.txt", re.IGNORECASE)


def clips(path: Path) -> list[Clip]:
    match = re.search(r"/(s(\d\d)s(\d\d))/0?([1-8])/([^/]+)$", path.absolute().parent.as_posix().lower())
    if match is None:
        raise BadFile(path, "its folders give its class, and must be <pair>/<class>/<take>, as in s01s02/03/001")
    pair, first, second, action, take = match.groups()
    name = f"{pair}_0{action}_{take}"
    # A pair stands for the performer: the folds keep pairs apart, and validation must do the same.
    performer = 100 * int(first) + int(second)
    read = partial(read_skeleton, path)
    return [Clip(name, SBU, name, int(action) - 1, {"skeleton": path}, read, performer, group=pair)]


def read_skeleton(path: Path) -> Skeleton:
    lines = TextLines(path, CSV)
    check_frames(path, len(lines))
    if len(lines) > 1 and lines.widths[-1] < lines.widths[0] == 91:
        raise BadFile(path, f"cut short in frame {len(lines)}")
    if (lines.widths == 61).all():
        raise BadFile(path, "has two values a joint: these are 2D keypoints, and 3D joints are needed")
    stored = lines.table(range(len(lines)), 91, range(1, 91)).reshape(-1, 2, 15, 3)
    metres = stored.clip(-1e30, 1e30) * [-2.56, -1.92, 1.28] + [1.28, 0.96, 0]
    return people_as_given(metres * stored.any((2, 3), keepdims=True), OPENNI15)
