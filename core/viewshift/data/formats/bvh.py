"""BVH motion capture: a hierarchy of joints with their offsets, and each joint's turn in every frame.

No library serves: bvhio never returns from a file that ends early, and pybvh refuses position channels below the root.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from viewshift.data.autodetect.body_cues import stature
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.formats.motion_capture import Capture, checked_rate
from viewshift.data.io.text import read_text
from viewshift.data.limits import check_frames, check_values
from viewshift.errors import BadFile, UserError
from viewshift.geometry.joint_names import KNOWN, understood
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layout_trees import NO_PARENT, own_layout

_MOTION = re.compile(r"\bMOTION\s+Frames\s*:\s*(\d{1,12})\s+Frame\s+Time\s*:[ \t]*(\S+)", re.IGNORECASE)
# One statement of the hierarchy. A name runs to the end of its line, or to a brace.
_STATEMENT = re.compile(
    r"(?:ROOT|JOINT)[ \t]+(?P<name>[^\n{]{1,200}+)\s*\{|(?P<end>End[ \t]+Site)[^\n{]{0,200}+\s*\{|(?P<close>\})"
    r"|OFFSET(?P<offset>(?:\s+[^\s{}]+){3})|CHANNELS\s+\d+(?P<channels>(?:\s+[xyz](?:position|rotation|scale))*)"
    r"|HIERARCHY|(?P<other>\S+)",
    re.IGNORECASE,
)
_MAX_JOINTS = 2000
_MAX_HEADER = 300_000  # characters: a figure with fingers and a face has a tenth of that
_AXES = "xyz"
_WITHIN_HEAD = {"head top", "left eye", "right eye"}  # left out, as they would stick out of the drawn head


@dataclass
class _Joint:
    name: str
    parent: int
    offset: np.ndarray = field(default_factory=lambda: np.zeros(3))  # from the parent, at rest
    channels: tuple[str, ...] = ()  # such as "xposition" and "zrotation", in the order of the file's columns
    first_column: int = 0


def frame_rate(path: Path) -> float:
    """Read the frames a second, without reading the motion."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return _rate(path, _motion_heading(path, file.read(_MAX_HEADER)))
    except OSError as error:
        raise BadFile(path, error.strerror or str(error)) from None


def read(path: Path) -> Capture:
    """Read the places of the trunk's, the head's and the limbs' joints. A BVH file states no unit."""
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    heading = _motion_heading(path, text[:_MAX_HEADER])
    fps = _rate(path, heading)
    frames = int(heading[1])
    check_frames(path, frames)
    joints = _hierarchy(path, text[: heading.start()])
    kept, layout = _layout(path, joints)
    columns = sum(len(joint.channels) for joint in joints)
    motion = _motion(path, text[heading.end() :], text.count("\n", 0, heading.end()) + 1, frames, columns)
    places = _places(joints, motion, kept)
    note = ""
    if _starts_with_t_pose(places, layout):
        places = places[1:]
        note = "its first frame, a T-pose, is left out"
    return Capture(places[:, None], Convention(layout.name, "T,P,J,C", handedness="right"), fps, note)


def _motion_heading(path: Path, text: str) -> re.Match[str]:
    heading = _MOTION.search(text)
    if heading is None:
        raise BadFile(path, "is cut short, or no BVH file: it lacks the lines MOTION, Frames and Frame Time")
    return heading


def _rate(path: Path, heading: re.Match[str]) -> float:
    try:
        return checked_rate(path, 1 / float(heading[2]))
    except (ValueError, ZeroDivisionError):
        raise BadFile(path, f"its Frame Time is {heading[2]!r:.30}, not a number of seconds such as 0.0333") from None


def _hierarchy(path: Path, text: str) -> list[_Joint]:
    """List the joints, parents first. The end of a limb counts as a joint, named after its parent."""
    joints: list[_Joint] = []
    current = NO_PARENT  # the joint whose braces are open
    column = 0
    for statement in _STATEMENT.finditer(text):
        try:
            if statement["other"] or (current == NO_PARENT and statement.lastgroup not in ("name", None)):
                raise ValueError
            if statement["name"] or statement["end"]:
                joints.append(_Joint((statement["name"] or f"{joints[current].name}_End").strip(), current))
                current = len(joints) - 1
            elif statement["offset"]:
                joints[current].offset = np.array(statement["offset"].split(), float)
            elif statement["channels"]:
                joints[current].channels = tuple(statement["channels"].lower().split())
                joints[current].first_column = column
                column += len(joints[current].channels)
            elif statement["close"]:
                current = joints[current].parent
        except ValueError:
            line = text.count("\n", 0, statement.start()) + 1
            raise BadFile(path, f"its hierarchy cannot be read at line {line}: {statement[0]!r:.60}") from None
    if current != NO_PARENT:
        raise BadFile(path, f"its hierarchy cannot be read: the brace of {joints[current].name!r:.40} is not closed")
    if len(joints) > _MAX_JOINTS:
        raise BadFile(path, f"has {len(joints):,} joints; a hierarchy has at most {_MAX_JOINTS:,}")
    return joints


def _layout(path: Path, joints: list[_Joint]) -> tuple[list[int], Layout]:
    """Choose the joints whose names are understood, with those of the spine, and make their layout."""
    names = understood([joint.name for joint in joints])
    kept = {place for place, name in enumerate(names) if name in KNOWN - _WITHIN_HEAD}
    kept -= {place for place in kept if joints[place].name.endswith("_End") and not joints[place].offset.any()}
    if "neck" in names:
        spine = _ancestors(joints, names.index("neck"))
        kept |= {place for place in spine if joints[place].offset.any() and kept & set(_ancestors(joints, place))}
    for part in ("hand", "foot"):  # a layout has both of a pair or neither
        pair = {place for place in kept if names[place] in (f"left {part}", f"right {part}")}
        if len(pair) == 1:
            kept -= pair
    order = sorted(kept)
    parents = [
        next((order.index(above) for above in _ancestors(joints, place) if above in kept), NO_PARENT) for place in order
    ]
    try:
        return order, own_layout([names[place] for place in order], parents)
    except UserError as error:
        raise BadFile(path, str(error)) from None


def _ancestors(joints: list[_Joint], place: int) -> list[int]:
    """List a joint's parent, that one's parent, and so on."""
    found = []
    while (place := joints[place].parent) != NO_PARENT:
        found.append(place)
    return found


def _motion(path: Path, text: str, first_line: int, frames: int, columns: int) -> np.ndarray:
    """Read the (frames, columns) values of the channels."""
    rows = [(number, line) for number, line in enumerate(text.split("\n"), first_line) if line.strip()]
    if len(rows) != frames:
        raise BadFile(path, f"says that it has {frames:,} frames, and has {len(rows):,} lines of motion")
    check_values(path, frames * columns)
    motion = np.empty((frames, columns))
    for frame, (number, line) in enumerate(rows):
        words = line.split()
        if len(words) != columns:
            raise BadFile(path, f"line {number} has {len(words)} values, and the joints have {columns} channels")
        try:
            motion[frame] = words
        except ValueError as error:
            raise BadFile(path, f"line {number}: {error!s:.70}") from None
    return motion


def _places(joints: list[_Joint], motion: np.ndarray, kept: list[int]) -> np.ndarray:
    """Compute the (T, kept, 3) places of some joints, by following the turns from the root outwards."""
    needed = set(kept).union(*(_ancestors(joints, place) for place in kept))
    places = {NO_PARENT: np.zeros((len(motion), 3))}
    turns = {NO_PARENT: np.eye(3)[None]}
    with np.errstate(invalid="ignore", over="ignore"):
        for place in sorted(needed):
            joint = joints[place]
            offset = np.tile(joint.offset, (len(motion), 1))
            turn = turns[joint.parent]
            for column, channel in enumerate(joint.channels, joint.first_column):
                if channel.endswith("position"):
                    offset[:, _AXES.index(channel[0])] = motion[:, column]
                elif channel.endswith("rotation"):
                    turn = turn @ _turns_about(_AXES.index(channel[0]), motion[:, column])
            places[place] = places[joint.parent] + (turns[joint.parent] @ offset[..., None])[..., 0]
            turns[place] = turn
    return np.stack([places[place] for place in kept], 1)


def _turns_about(axis: int, degrees: np.ndarray) -> np.ndarray:
    first = (axis + 1) % 3
    second = (axis + 2) % 3
    turns = np.zeros((len(degrees), 3, 3))
    turns[:, axis, axis] = 1
    turns[:, first, first] = turns[:, second, second] = np.cos(np.radians(degrees))
    turns[:, second, first] = np.sin(np.radians(degrees))
    turns[:, first, second] = -turns[:, second, first]
    return turns


def _starts_with_t_pose(places: np.ndarray, layout: Layout) -> bool:
    """Whether the first of (T, J, 3) has the arms spread, and the motion then starts with a jump from it."""
    if len(places) < 4 or not (np.abs(places[:12]) < 1e12).all():
        return False
    height = stature(places[:1], layout)
    left, right = places[0, layout.pair("wrist")]
    steps = np.linalg.norm(np.diff(places[:12], axis=0), axis=-1).mean(1)
    return bool(np.linalg.norm(right - left) > 0.6 * height and steps[0] > max(5 * steps[1:].max(), 0.03 * height))
