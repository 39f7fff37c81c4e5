"""MSRDailyActivity3D: `aAA_sSS_eEE_skeleton.txt` and `aAA_sSS_eEE_depth.bin`."""

import re
import struct
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from viewshift.clip import Clip, DataSet, DepthFormat, Skeleton, SplitProtocol, even_performers_test
from viewshift.data.io.arrays import Unrelated
from viewshift.data.io.images import MAX_FRAMES
from viewshift.data.io.text import TextLines, first_lines
from viewshift.data.limits import check_bodies, check_frames
from viewshift.data.tracking import people_from_bodies
from viewshift.errors import BadFile
from viewshift.files import reading
from viewshift.geometry.cameras import FIRST_KINECT
from viewshift.geometry.layouts import KINECT20

_ACTIONS = (
    *("drink", "eat", "read book", "call cellphone", "write on a paper", "use laptop", "use vacuum cleaner"),
    *("cheer up", "sit still", "toss paper", "play game", "lie down on sofa", "walk", "play guitar"),
    *("stand up", "sit down"),
)
FILE = re.compile(r"(a(\d\d)_s(\d\d)_e\d\d)_(skeleton\.txt|depth\.bin)", re.IGNORECASE)
_ROWS = 40  # of a body: for each joint, metres and then its place on the screen
_DEPTH_HEADER = struct.Struct("<3i")
_DEPTH_ROW = np.dtype([("depth", "<i4", FIRST_KINECT.width), ("body", np.uint8, FIRST_KINECT.width)])
_DEPTH_FRAME_BYTES = _DEPTH_ROW.itemsize * FIRST_KINECT.height


def _count_depth_frames(path: Path) -> int:
    with reading(path, "MSRDailyActivity3D's depth"), path.open("rb") as file:
        frames, width, height = _DEPTH_HEADER.unpack(file.read(_DEPTH_HEADER.size))
        whole_frames = (path.stat().st_size - _DEPTH_HEADER.size) // _DEPTH_FRAME_BYTES
    if (width, height) != (FIRST_KINECT.width, FIRST_KINECT.height):
        raise BadFile(path, f"declares {width}x{height} pixels; MSRDailyActivity3D's depth has 320x240")
    check_frames(path, frames, most=MAX_FRAMES)
    if whole_frames < frames:
        raise BadFile(path, f"cut short in frame {whole_frames + 1} of {frames}")
    return int(frames)


def _read_depth(path: Path) -> Iterator[np.ndarray]:
    """Read the depth of those pixels that the sensor took for a person's."""
    frames = _count_depth_frames(path)
    with reading(path, "MSRDailyActivity3D's depth"), path.open("rb") as file:
        file.seek(_DEPTH_HEADER.size)
        for _ in range(frames):
            rows = np.frombuffer(file.read(_DEPTH_FRAME_BYTES), _DEPTH_ROW, FIRST_KINECT.height)
            yield rows["depth"].clip(0, 2**16 - 1).astype(np.uint16) * (rows["body"] > 0)


MSR = DataSet(
    "msr",
    "MSRDailyActivity3D",
    _ACTIONS,
    fps=30,  # the sensor's rate
    solo=frozenset(range(len(_ACTIONS))),
    protocols=(SplitProtocol("msr-xsub", even_performers_test),),
    depth_format=DepthFormat(FIRST_KINECT, _count_depth_frames, _read_depth),
)


def clips(path: Path) -> list[Clip]:
    match = FILE.fullmatch(path.name)
    assert match is not None
    name = match[1].lower()
    action = int(match[2])
    performer = int(match[3])
    if path.suffix.lower() == ".txt" and [len(line.split()) for line in first_lines(path)[:2]] == [4, 4]:
        raise Unrelated(path, f"holds MSRAction3D's joints as pixels; those in metres are in {name}_skeleton3D.txt")
    if not 1 <= action <= len(_ACTIONS):
        raise Unrelated(path, f"MSRDailyActivity3D has actions a01 to a{len(_ACTIONS)} only")
    if path.suffix.lower() == ".bin":
        return [Clip(name, MSR, name, action - 1, {"masked depth": path}, None, performer)]
    return [Clip(name, MSR, name, action - 1, {"skeleton": path}, partial(read_skeleton, path), performer)]


def read_skeleton(path: Path) -> Skeleton:
    lines = TextLines(path)
    frames, joints = (lines.count(0, "numbers of frames and joints", place, width=2) for place in (0, 1))
    check_frames(path, frames)
    if joints != 20:
        raise BadFile(path, f"has bodies of {joints} joints, not 20")
    at = 1
    bodies = []
    starts: list[int] = []
    for frame in range(frames):
        rows = lines.count(at, "number of rows") if at < len(lines) else 0
        if rows % _ROWS:
            raise BadFile(path, f"frame {frame + 1} has {rows} rows, not {_ROWS} for each body")
        check_bodies(path, frame, rows // _ROWS)
        end = at + 1 + rows
        if end > len(lines) or (rows and end == len(lines) and lines.widths[-1] < lines.widths[-2]):
            raise BadFile(path, f"cut short in frame {frame + 1} of {frames}")
        starts += range(at + 1, end, _ROWS)
        bodies += [(frame, b"")] * (rows // _ROWS)  # the files have no body IDs
        at = end
    if at < len(lines):
        raise BadFile(path, f"goes on at line {lines.number(at)}, after the {frames} frames it declares")
    values = lines.table(np.add.outer(starts, np.arange(0, _ROWS, 2)), 4, range(3)).reshape(-1, 20, 3)
    return people_from_bodies(path, frames, bodies, values, KINECT20)
