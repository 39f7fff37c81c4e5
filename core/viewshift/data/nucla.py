"""Northwestern-UCLA Multiview Action 3D, as the JSON files that skeleton methods pass around."""

import json
import re
from functools import partial
from pathlib import Path

import numpy as np

from viewshift.clip import MAX_FRAMES, Clip, DataSet, Skeleton
from viewshift.data.text import read_text
from viewshift.data.tracking import people_as_given
from viewshift.errors import BadFile
from viewshift.geometry.layouts import KINECT20

_ACTIONS = {
    1: "pick up with one hand",
    2: "pick up with two hands",
    3: "drop trash",
    4: "walk around",
    5: "sit down",
    6: "stand up",
    8: "donning",
    9: "doffing",
    11: "throw",
    12: "carry",
}
# The files give no frame rate. At 15 a second the actions take as long as they do in life.
NUCLA = DataSet("nucla", "N-UCLA", tuple(_ACTIONS.values()), fps=15)
FILE = re.compile(r"(a(\d\d)_s(\d\d)_e\d\d)_v(\d\d)\.json", re.IGNORECASE)


def clips(path: Path) -> list[Clip]:
    match = FILE.fullmatch(path.name)
    assert match is not None
    action, performer, camera = map(int, match.groups()[1:])
    label = list(_ACTIONS).index(action) if action in _ACTIONS else None
    read = partial(read_skeleton, path)
    return [Clip(path.stem.lower(), NUCLA, match[1].lower(), label, {"skeleton": path}, read, performer, camera)]


def read_skeleton(path: Path) -> Skeleton:
    try:
        joints = np.array(json.loads(read_text(path))["skeletons"], np.float32)
    except json.JSONDecodeError as error:
        raise BadFile(path, f"not whole JSON: {error}") from None
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
        raise BadFile(path, "has no 'skeletons' entry with 20 joints of 3 numbers a frame") from None
    if joints.shape[1:] != (20, 3) or len(joints) > MAX_FRAMES:
        raise BadFile(path, f"'skeletons' has shape {joints.shape}, not (1 to {MAX_FRAMES} frames, 20, 3)")
    return people_as_given(joints[:, None], KINECT20)
