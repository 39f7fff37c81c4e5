"""Northwestern-UCLA Multiview Action 3D, as the JSON files that skeleton methods pass around, or as first published."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from viewshift.clip import Clip, ClipTable, DataSet, Masks, Modality, Skeleton, SplitProtocol, tested_on
from viewshift.data.io.images import NUCLA_DEPTH, NUCLA_SKELETON, depth_pictures, numbered
from viewshift.data.io.text import CSV, TextLines, read_bytes, read_text
from viewshift.data.limits import check_bodies, check_frames
from viewshift.data.tracking import inferred_by, people_as_given, people_from_bodies
from viewshift.errors import BadFile
from viewshift.geometry.cameras import FIRST_KINECT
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


def _third_view_tests(clips: ClipTable, fold: int) -> Masks:
    return tested_on(clips.camera == 3)


NUCLA = DataSet(
    "nucla",
    "N-UCLA",
    tuple(_ACTIONS.values()),
    fps=15,  # the files give no rate; at this one the actions take as long as they do in life
    solo=frozenset(range(len(_ACTIONS))),
    protocols=(SplitProtocol("nucla-view3", _third_view_tests),),
    depth_format=depth_pictures(FIRST_KINECT),
    cameras_in_step=False,
    depth_may_keep_room=True,  # its depth often comes without skeletons
)
FOLDER = re.compile(r"a(\d\d)_s(\d\d)_e\d\d", re.IGNORECASE)
FILE = re.compile(rf"(?P<take>{FOLDER.pattern})_v(?P<view>\d\d)\.json", re.IGNORECASE)
_VIEW = re.compile(r"view_?0?(\d)", re.IGNORECASE)


def clips(path: Path) -> list[Clip]:
    match = FILE.fullmatch(path.name)
    assert match is not None
    return [_clip(match["take"], int(match["view"]), {"skeleton": path}, partial(read_skeleton, path))]


def folder_clips(folder: Path) -> list[Clip]:
    """Make the clip of a `view_<k>/aAA_sSS_eEE` folder, which has each frame's depth, skeleton or both."""
    kinds: dict[Modality, re.Pattern[str]] = {"skeleton": NUCLA_SKELETON, "full depth": NUCLA_DEPTH}
    files = {modality: folder for modality, pattern in kinds.items() if numbered(folder, pattern)}
    if not files:
        return []
    view = _VIEW.fullmatch(folder.absolute().parent.name)
    if view is None:
        raise BadFile(folder, "the folder above it gives its camera, and must be view_1, view_2 or view_3")
    return [_clip(folder.name, int(view[1]), files, partial(_read_frames, folder) if "skeleton" in files else None)]


def _clip(take: str, camera: int, files: dict[Modality, Path], read: Callable[[], Skeleton] | None) -> Clip:
    action = int(take[1:3])
    performer = int(take[5:7])
    label = list(_ACTIONS).index(action) if action in _ACTIONS else None
    return Clip(f"{take.lower()}_v{camera:02d}", NUCLA, take.lower(), label, files, read, performer, camera)


def read_skeleton(path: Path) -> Skeleton:
    try:
        text = read_text(path)
        joints = np.array(json.loads(text)["skeletons"], float)
    except json.JSONDecodeError as error:
        raise BadFile(path, f"{'not' if text.rstrip().endswith('}') else 'cut short, or not'} JSON: {error}") from None
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
        raise BadFile(path, "has no 'skeletons' entry with 20 joints of 3 numbers a frame") from None
    if joints.shape[1:] != (20, 3):
        hint = ": these are 2D keypoints" if joints.shape[2:] == (2,) else ""
        raise BadFile(path, f"'skeletons' has shape {joints.shape}, not (frames, 20, 3){hint}")
    check_frames(path, len(joints))
    return people_as_given(joints[:, None], KINECT20)


def _read_frames(folder: Path) -> Skeleton:
    """Read a folder of skeleton files, in step with any depth. A body is a line with its ID, then 20 joints."""
    names = numbered(folder, NUCLA_SKELETON)
    numbers = sorted(numbered(folder, NUCLA_DEPTH) or names)
    check_frames(folder, len(numbers))
    bodies = []
    joints = [np.zeros((0, 4))]  # metres, and the confidence
    for frame, number in enumerate(numbers):
        if number not in names:
            continue
        path = folder / names[number]
        if len(read_bytes(path).split()) < 2:
            continue  # nobody was seen
        lines = TextLines(path, CSV)
        if len(lines) % 21:
            raise BadFile(
                path, f"cut short, or not a frame's skeletons: it has {len(lines)} lines, not 21 for each body"
            )
        check_bodies(path, frame, len(lines) // 21)
        bodies += [(frame, name) for name in lines.first_words(range(0, len(lines), 21))]
        joints.append(lines.table([line for line in range(len(lines)) if line % 21], 4, range(4)))
    values = np.concatenate(joints).reshape(-1, 20, 4)
    return people_from_bodies(folder, len(numbers), bodies, values[..., :3], KINECT20, inferred_by(values[..., 3]))
