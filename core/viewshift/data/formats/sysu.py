"""SYSU 3D Human-Object Interaction: `<person>/video1..12/sklWorld.mat`."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from viewshift.clip import Clip, ClipTable, DataSet, Masks, Skeleton, SplitProtocol, tested_on
from viewshift.data.discovery.clip_names import safe_name
from viewshift.data.io import matlab
from viewshift.data.tracking import people_as_given
from viewshift.errors import BadFile
from viewshift.files import reading
from viewshift.geometry.layouts import KINECT20

_ACTIONS = (
    *("drinking", "pouring", "calling phone", "playing phone", "wearing backpacks", "packing backpacks"),
    *("sitting chair", "moving chair", "taking out wallet", "taking from wallet", "mopping", "sweeping"),
)


def _half(performers: np.ndarray, fold: int, salt: int = 0) -> np.ndarray:
    """Tell whether each clip's performer is in a seeded half of them. An odd one out stays in the other half."""
    distinct = np.unique(performers)
    return np.isin(performers, np.random.default_rng([fold, salt]).permutation(distinct)[: len(distinct) // 2])


def _half_of_each_action(clips: ClipTable, fold: int) -> Masks:
    """Test on half of each action's clips. A performer does each action once."""
    held = np.zeros(len(clips), bool)
    for label in np.unique(clips.label).tolist():
        held[clips.label == label] = _half(clips.performer[clips.label == label], fold, max(label, 0) + 1)
    return tested_on(held)


def _half_of_performers(clips: ClipTable, fold: int) -> Masks:
    return tested_on(_half(clips.performer, fold))


SYSU = DataSet(
    "sysu",
    "SYSU 3D HOI",
    _ACTIONS,
    fps=30,  # the sensor's rate; the files give none
    protocols=(SplitProtocol("sysu-1", _half_of_each_action, 30), SplitProtocol("sysu-2", _half_of_performers, 30)),
)
FILE = re.compile(r"sklWorld\.mat", re.IGNORECASE)
_VIDEO = re.compile(r"video0?([1-9]|1[0-2])", re.IGNORECASE)


def clips(path: Path) -> list[Clip]:
    folder = path.absolute().parent
    match = _VIDEO.fullmatch(folder.name)
    if match is None:
        raise BadFile(path, "its folders give its performer and class, and must be <person>/video1 to video12")
    person = folder.parent
    action = int(match[1])
    # Counted on disk, so that a performer has the same number when one folder is opened as when all are.
    with reading(person.parent, "a folder"):
        earlier = [other for other in person.parent.iterdir() if other.name < person.name]
        performer = 1 + sum(map(_is_person, earlier))
    name = f"{safe_name(person.name)}_video{action:02d}"
    read = partial(read_skeleton, path)
    return [Clip(name, SYSU, name, action - 1, {"skeleton": path}, read, performer)]


def _is_person(folder: Path) -> bool:
    try:
        return not folder.name.startswith(".") and any(_VIDEO.fullmatch(entry.name) for entry in folder.iterdir())
    except OSError:
        return False


def read_skeleton(path: Path) -> Skeleton:
    """Read the variable `SW`: (20, 3, T) in metres, in the sensor's space."""
    return people_as_given(matlab.read_frames(path, "SW", (20, 3))[:, None], KINECT20)
