"""NTU's `.skeleton` text."""

import struct
from pathlib import Path

import numpy as np

from viewshift import cache
from viewshift.clip import Skeleton
from viewshift.data.io.text import TextLines
from viewshift.data.limits import check_bodies, check_frames
from viewshift.data.tracking import Body, people_from_bodies
from viewshift.errors import BadFile
from viewshift.geometry.layouts import NTU25

JOINTS = 25
COLUMNS = (0, 1, 2, 3, 4, 5, 6, 11)  # metres, depth pixel, colour pixel, tracking state; orientations are not used
_CACHE = cache.Cache("skeletons", limit=5 * 10**9)  # holds all of NTU-60
_CACHE_VERSION = 3  # raise it when parsing or tracking gives another result
_HEADER = struct.Struct("<5i")  # frames, people, ghosts, arrays of places, and whether `inferred` follows


def read_skeleton(path: Path) -> Skeleton:
    key = cache.key(_CACHE_VERSION, cache.identity(path))
    stored = _CACHE.get(key)
    if stored:
        return _unpacked(stored)
    frames, bodies, values = parse(path)
    skeleton = people_from_bodies(path, frames, bodies, values[..., :7], NTU25, inferred=values[..., 7] != 2)
    _CACHE.put(key, _packed(skeleton))
    return skeleton


def parse(path: Path) -> tuple[int, list[Body], np.ndarray]:
    """The number of frames, the N bodies in them, and their joints' COLUMNS (N, 25, 8)."""
    lines = TextLines(path)
    frames = lines.count(0, "number of frames")
    total = len(lines)
    check_frames(path, frames, least=0)
    if total > 3 and lines.widths[2] > 1:
        joints = lines.count(3, "number of joints")
        if joints != JOINTS:
            raise BadFile(path, f"has bodies of {joints} joints, not {JOINTS}")
    at = 1
    when = []
    heads: list[int] = []  # the first line of each body
    for frame in range(frames):
        count = lines.count(at, "number of bodies") if at < total else 0
        check_bodies(path, frame, count)
        end = at + 1 + count * (JOINTS + 2)
        if end > total or (end == total and count and lines.widths[-1] < lines.widths[-2]):
            raise BadFile(path, f"cut short in frame {frame + 1} of {frames}")
        heads += range(at + 1, end, JOINTS + 2)
        when += [frame] * count
        at = end
    if at < total:
        raise BadFile(path, f"goes on at line {lines.number(at)}, after the {frames} frames it declares")
    starts = np.array(heads, np.int64)
    for frame, declared in zip(when, lines.first_words(starts + 1), strict=True):
        if declared != b"25":
            raise BadFile(path, f"frame {frame + 1} has a body that does not declare {JOINTS} joints")
    rows = starts[:, None] + 2 + np.arange(JOINTS)
    if heads and (lines.widths[rows[0]] == 2).all():
        raise BadFile(path, "has two values a joint: these are 2D keypoints, and 3D joints are needed")
    values = lines.table(rows, 12, COLUMNS).reshape(-1, JOINTS, len(COLUMNS))
    return frames, list(zip(when, lines.first_words(starts), strict=True)), values


def _packed(skeleton: Skeleton) -> bytes:
    arrays = [a for a in (skeleton.joints, skeleton.depth_pixels, skeleton.colour_pixels) if a is not None]
    header = _HEADER.pack(skeleton.frames, skeleton.people, skeleton.ghosts, len(arrays), skeleton.inferred is not None)
    extras = [array for array in (skeleton.inferred, skeleton.lost, skeleton.as_stored) if array is not None]
    return b"".join([header, *(array.tobytes() for array in (*arrays, skeleton.present, *extras))])


def _unpacked(stored: bytes) -> Skeleton:
    frames, people, ghosts, count, has_inferred = _HEADER.unpack_from(stored)
    arrays = []
    at = _HEADER.size
    for width in (3, 2, 2)[:count]:
        arrays.append(np.ndarray((frames, people, JOINTS, width), np.float32, stored, at).copy())
        at += arrays[-1].nbytes
    present = np.ndarray((frames, people), bool, stored, at).copy()
    at += present.nbytes
    inferred = lost = as_stored = None
    if has_inferred:
        inferred = np.ndarray((frames, people, JOINTS), bool, stored, at).copy()
        at += inferred.nbytes
    if at < len(stored):
        lost = np.ndarray((frames, people, JOINTS), bool, stored, at).copy()
        as_stored = np.ndarray((frames, people, JOINTS, 3), np.float32, stored, at + lost.nbytes).copy()
    joints, depth_pixels, colour_pixels = (*arrays, None, None)[:3]
    assert joints is not None
    return Skeleton(joints, present, NTU25, depth_pixels, colour_pixels, ghosts, lost, as_stored, inferred)
