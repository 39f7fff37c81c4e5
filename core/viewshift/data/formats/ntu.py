"""NTU RGB+D 60 and 120: its protocols, what the name of a clip says, and its skeleton from either kind of file."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from viewshift.clip import NONE, VIEWS, ClipTable, DataSet, Masks, Skeleton, SplitProtocol, tested_on
from viewshift.data.formats import ntu_npy, ntu_text
from viewshift.data.tracking import ordered_like
from viewshift.errors import BadFile
from viewshift_assets import ROOT

Numbers = TypeVar("Numbers", int, np.ndarray)

NAME = re.compile(r"S(\d{3})C(\d{3})P(\d{3})R(\d{3})A(\d{3})", re.IGNORECASE | re.ASCII)
_MISSING_LINES = (ROOT / "ntu-missing-skeletons.txt").read_text(encoding="utf-8").splitlines()
# The published splits leave these clips out.
MISSING_SKELETONS = tuple(filter(NAME.fullmatch, _MISSING_LINES))
_TRAINING_PERFORMERS = (
    *(1, 2, 4, 5, 8, 9, *range(13, 20), 25, 27, 28, 31, 34, 35, 38),
    *(45, 46, 47, 49, 50, *range(52, 60), 70, 74, 78, *range(80, 87), 89, *range(91, 96), 97, 98, 100, 103),
)


def _cross_subject(clips: ClipTable) -> Masks:
    return tested_on(~np.isin(clips.performer.clip(0), _TRAINING_PERFORMERS))


def _cross_view(clips: ClipTable) -> Masks:
    return tested_on(clips.camera == 1)


def _cross_setup(clips: ClipTable) -> Masks:
    return tested_on(clips.setup % 2 == 1)


def _ninth_of_cross_view(clips: ClipTable) -> Masks:
    """Cut cross-view's training side 8:1, as Li et al. do to test their flow prediction, which needs two cameras.

    A take's side follows from its name alone, so that it is the same whichever setups a user has.
    """
    letters = clips.name.astype("U20").view(np.uint32).reshape(-1, 20)
    mixed = np.zeros(len(clips), np.uint64)
    for column in np.delete(letters, range(4, 8), 1).T:  # all but the camera
        mixed = (mixed ^ column) * np.uint64(0x9E3779B97F4A7C15)
    return tested_on((mixed >> 32) % 9 == 0, clips.camera != 1)


def _within_classes(classes: int, sides: Callable[[ClipTable], Masks], clips: ClipTable, fold: int) -> Masks:
    takes_part = (clips.setup != NONE) & (clips.label != NONE) & (clips.label < classes)
    train, test = sides(clips)
    return train & takes_part, test & takes_part


def _protocol(name: str, classes: int, sides: Callable[[ClipTable], Masks]) -> SplitProtocol:
    divide = partial(_within_classes, classes, sides)
    return SplitProtocol(name, divide, classes=classes, leaves_out=MISSING_SKELETONS, needs_setups=True)


_PROTOCOLS = (
    _protocol("ntu60-xsub", 60, _cross_subject),
    _protocol("ntu60-xview", 60, _cross_view),
    _protocol("ntu60-xview-8to1", 60, _ninth_of_cross_view),
    _protocol("ntu120-xsub", 120, _cross_subject),
    _protocol("ntu120-xset", 120, _cross_setup),
)
NTU = DataSet(
    "ntu",
    "NTU RGB+D",
    tuple((ROOT / "ntu-actions.txt").read_text(encoding="utf-8").splitlines()),
    fps=30,
    solo=frozenset([*range(49), *range(60, 105)]),
    protocols=_PROTOCOLS,
    tuned_on_odd_setups=True,
    has_converted_forms=True,
)

# By replication, then camera.
_VIEWS = {1: ("right 45°", "right side", "front"), 2: ("left 45°", "front", "left side")}


def name_fields(name: str) -> dict[str, Any]:
    """The fields of a Clip that its NTU name gives."""
    match = NAME.fullmatch(name)
    if match is None:
        raise ValueError(f"{name!r} is not an NTU clip name")
    setup, camera, performer, replication, action = map(int, match.groups())
    known = replication in _VIEWS and 1 <= camera <= 3
    return {
        "name": name.upper(),
        "take_name": (name[:4] + name[8:]).upper(),
        "label": action - 1 if 1 <= action <= len(NTU.classes) else None,
        "performer": performer,
        "camera": camera,
        "setup": setup,
        "view": VIEWS.index(_VIEWS[replication][camera - 1]) if known else None,
    }


def take_number(setup: Numbers, camera: Numbers, performer: Numbers, replication: Numbers, action: Numbers) -> Numbers:
    """Number a take by the digits of its clips' names, without the camera's."""
    return ((setup * 1000 + performer) * 1000 + replication) * 1000 + action


def read_in_take(path: Path, first_camera: Path) -> Skeleton:
    """Read a skeleton, with two people in the order that the take's first camera has them."""
    skeleton = read_skeleton(path)
    if skeleton.people == 2 and path != first_camera:
        with suppress(BadFile):  # that file's fault is reported under its own clip
            return ordered_like(skeleton, read_skeleton(first_camera))
    return skeleton


def read_skeleton(path: Path) -> Skeleton:
    """The people of a `.skeleton` or `.skeleton.npy` file."""
    return ntu_npy.read_skeleton(path) if ntu_npy.is_npy(path.name) else ntu_text.read_skeleton(path)


def skeleton_text(skeleton: Skeleton) -> str:
    """The text of a `.skeleton` file. Orientations are not known and are written as zero."""
    assert skeleton.depth_pixels is not None and skeleton.colour_pixels is not None
    values = np.concatenate([skeleton.joints, skeleton.depth_pixels, skeleton.colour_pixels], -1)
    lines = [str(skeleton.frames)]
    for bodies, present in zip(values, skeleton.present, strict=True):
        lines.append(str(present.sum()))
        for person in np.flatnonzero(present):
            lines += [f"{person + 1} 0 0 0 0 0 0 0 0 2", str(ntu_text.JOINTS)]
            lines += [" ".join(f"{value:.7g}" for value in joint) + " 0 0 0 0 2" for joint in bodies[person]]
    return "\n".join(lines) + "\n"
