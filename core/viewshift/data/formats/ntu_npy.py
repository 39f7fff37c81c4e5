"""`<clip>.skeleton.npy`, which NTU's own script makes of a skeleton file: a pickled dict of arrays."""

import math
from pathlib import Path

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.autodetect.clip_source import if_upright
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.detection import auto_detect
from viewshift.data.formats import slots
from viewshift.data.io.arrays import StoredArray, in_npy
from viewshift.data.io.pickles import read_pickle
from viewshift.data.limits import MAX_BODIES, check_frames, check_values
from viewshift.data.tracking import Track, as_float32, found, people_from_tracks
from viewshift.errors import BadFile
from viewshift.geometry.layouts import NTU25

NOTE = "converted by NTU's script, which drops the body IDs"


def is_npy(name: str) -> bool:
    return name.lower().endswith(".npy")


def _read_plain(stored: StoredArray) -> Skeleton:
    """Read a bare array of NTU's joints that was saved under the script's name, in any usual order of axes."""
    check_values(stored.path, math.prod(stored.shape))
    values = stored.values()
    verdict = auto_detect(values, Convention(NTU25.name, up="y", handedness="right", unit="m"))
    if not verdict.is_settled:
        cause = verdict.fault or "may have its axes in several orders"
        raise BadFile(stored.path, f"not what NTU's script writes, and as a bare array it {cause}")
    joints = verdict.interpretations[0].joints(values)
    check_frames(stored.path, len(joints))
    skeleton = slots.ntu_people(joints)
    if not if_upright(skeleton):
        raise BadFile(
            stored.path, "is not upright as NTU's joints are; end its name in .npy alone to have that auto-detected"
        )
    return skeleton


def read_skeleton(path: Path) -> Skeleton:
    stored = in_npy(path)
    if not stored.dtype.hasobject:
        return _read_plain(stored)
    content = read_pickle(path, stored.offset or 0)
    entries = content.item() if isinstance(content, np.ndarray) and content.size == 1 else None
    if not isinstance(entries, dict) or "skel_body0" not in entries:
        raise BadFile(path, "not what NTU's script writes: it has no dict with 'skel_body0'")

    def array(key: str, frames: int | None, width: int) -> np.ndarray:
        value = entries[key]
        fits = isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.shape[1:] == (25, width)
        if not fits or frames not in (None, len(value)):
            raise BadFile(path, f"{key!r} is not an array of numbers of shape ({frames or 'frames'}, 25, {width})")
        return as_float32(value)

    frames = len(array("skel_body0", None, 3))
    check_frames(path, frames)
    tracks = []
    for slot in (slot for slot in range(MAX_BODIES) if f"skel_body{slot}" in entries):
        values = array(f"skel_body{slot}", frames, 3)
        here = found(values)
        if f"depth_body{slot}" in entries and f"rgb_body{slot}" in entries:
            pixels = np.concatenate([array(f"{kind}_body{slot}", frames, 2) for kind in ("depth", "rgb")], -1)
            values = np.concatenate([values, np.where(np.isfinite(pixels), pixels, np.nan)], -1)
        if here.any():
            tracks.append(Track(np.flatnonzero(here), values[here], NTU25))
    return people_from_tracks(tracks, frames, NTU25)
