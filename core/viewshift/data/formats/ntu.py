"""NTU RGB+D 60 and 120: what the name of a clip says, and its skeleton from either kind of file."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from viewshift.clip import VIEWS, DataSet, Skeleton
from viewshift.data.formats import ntu_npy, ntu_text
from viewshift.data.tracking import ordered_like
from viewshift.errors import BadFile
from viewshift_assets import ROOT

Numbers = TypeVar("Numbers", int, np.ndarray)

NTU = DataSet(
    "ntu",
    "NTU RGB+D",
    tuple((ROOT / "ntu-actions.txt").read_text(encoding="utf-8").splitlines()),
    fps=30,
    solo=frozenset([*range(49), *range(60, 105)]),
)
NAME = re.compile(r"S(\d{3})C(\d{3})P(\d{3})R(\d{3})A(\d{3})", re.IGNORECASE | re.ASCII)
_MISSING_LINES = (ROOT / "ntu-missing-skeletons.txt").read_text(encoding="utf-8").splitlines()
MISSING_SKELETONS = tuple(filter(NAME.fullmatch, _MISSING_LINES))  # the published splits leave these clips out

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
    """The digits of a name without its camera's."""
    return ((setup * 1000 + performer) * 1000 + replication) * 1000 + action


def read_in_take(path: Path, first_camera: Path) -> Skeleton:
    """Two people come in the order that the take's first camera has them."""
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
