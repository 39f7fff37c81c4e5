"""Joints in a table of text: wide, with a row for each frame, or long, with a row for each joint of each frame."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from viewshift.clip import MAX_FRAMES
from viewshift.data.io.arrays import Unrelated
from viewshift.data.io.tables import Table, read_table
from viewshift.data.limits import MAX_BODIES, check_frames
from viewshift.data.stored_joints import StoredJoints
from viewshift.errors import BadFile, UserError
from viewshift.geometry.conventions import Convention
from viewshift.geometry.own_layouts import layout_from_names

_CONFIDENCE = "visibility|confidence(?:_level)?|conf|score|likelihood|tracking_?state|state|v|c"
_VALUE = rf"(?P<value>[xyzw]|{_CONFIDENCE})"
_POSITION = r"(?:pos(?:ition)?_?)?"
# A column's name, in lower case and with "_" between its words, has its joint before or after its kind of value.
_JOINT_COLUMNS = (
    re.compile(rf"(?P<joint>.+?)_?{_POSITION}{_VALUE}(?:_(?:m|cm|mm))?"),
    re.compile(rf"{_VALUE}_?(?P<joint>.+?)"),
)
_ROTATION = re.compile(r".*(rot|rotation|orient|orientation|ori|quat|quaternion|_q|angle|(?<!na)vel|velocity)")
_WORLD = re.compile(r"^world_|_world(?=_|$)")
_RATE = re.compile(r"fps|frame_?rate")
_FRAME = re.compile(r"frames?_?(id|idx|index|no|nr|num|number|count)?")
_TIME = re.compile(r"(t|time|time_?stamp|seconds|elapsed)(_.*)?")
_PERSON = re.compile(r"(person|body|track|tracking|skeleton|user)_?(id|idx|index|no|number)?")
_JOINT = re.compile(r"((joint|landmark|keypoint|marker|body_?part)_?(id|idx|index|no|number|name|type)?|name|id)")
_MOST_JOINTS = 1000
_LONG_WIDTH = 12  # columns; a wide table has more
_BODY_WIDTH = 36  # columns; a row with so many holds a whole body


def read(path: Path, start_only: bool = False) -> StoredJoints:
    """Read a table of either kind, with or without a header."""
    table = read_table(path, start_only)
    names = [_plain(name) for name in table.header]
    if any(map(_WORLD.search, names)):
        names = _preferring_world(names)
    joints = max((_joint_columns(names, pattern) for pattern in _JOINT_COLUMNS), key=len)
    if len(joints) > 4:
        return _wide(table, names, joints)
    coordinates = [_column(names, re.compile(rf"{_POSITION}{axis}(_(m|cm|mm))?")) for axis in "xyz"]
    if None not in coordinates[:2]:
        return _long(table, names, [column for column in coordinates if column is not None])
    return _unnamed(table, names)


def _plain(name: str) -> str:
    """Write a column's name in lower case, with "_" between its words."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()).strip("_")


def _preferring_world(names: list[str]) -> list[str]:
    """Put columns such as "world_x" in the place of "x". MediaPipe's users often save the picture's beside them."""
    replaced = {_WORLD.sub("", name) for name in names if _WORLD.search(name)}
    return ["" if name in replaced else _WORLD.sub("", name) for name in names]


def _column(names: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((column for column, name in enumerate(names) if pattern.fullmatch(name)), None)


def _joint_columns(names: list[str], pattern: re.Pattern[str]) -> dict[str, dict[str, int]]:
    """For each joint that has an x and a y, its columns by "x", "y", "z" and "confidence". Rotations are left out."""
    joints: dict[str, dict[str, int]] = defaultdict(dict)
    for column, name in enumerate(names):
        if match := pattern.fullmatch(name):
            value = match["value"] if match["value"] in "xyzw" else "confidence"
            joints[match["joint"]].setdefault(value, column)
    return {
        joint: columns
        for joint, columns in joints.items()
        if {"x", "y"} <= columns.keys() and not _ROTATION.fullmatch(joint)
    }


def _wide(table: Table, names: list[str], joints: dict[str, dict[str, int]]) -> StoredJoints:
    _refuse_2d(table, has_depth=any("z" in columns for columns in joints.values()))
    for joint, columns in joints.items():
        if "z" not in columns:
            raise BadFile(table.path, f"has columns for the x and y of {joint!r:.40}, but none for its z")
    frame, fps = _frames(table, names, np.arange(len(table)))
    ordered = _in_order(list(joints))
    values = table.numbers([joints[joint][axis] for joint in ordered for axis in "xyz"]).reshape(len(table), -1, 3)
    confidence = None
    if all("confidence" in columns for columns in joints.values()):
        confidence = table.numbers([joints[joint]["confidence"] for joint in ordered])
    every_joint = np.arange(len(ordered))[None]
    person = _people(table, names, frame)
    return _placed(table, frame[:, None], person[:, None], every_joint, ordered, values, confidence, fps)


def _long(table: Table, names: list[str], coordinates: list[int]) -> StoredJoints:
    _refuse_2d(table, has_depth=len(coordinates) == 3)
    joint_column = _column(names, _JOINT)
    if joint_column is None:  # the joints of each frame follow each other, so only their number is missing
        return StoredJoints(table.numbers(coordinates), Convention(axes="TJ,C"))
    spellings = {word: _plain(word) for word in set(table.words(joint_column))}
    words = [spellings[word] for word in table.words(joint_column)]
    joints = _in_order(list(dict.fromkeys(words)))
    if not 4 < len(joints) <= _MOST_JOINTS:
        raise Unrelated(table.path, f"its column {table.header[joint_column]!r:.40} names {len(joints):,} joints")
    place = {name: number for number, name in enumerate(joints)}
    joint = np.array([place[word] for word in words])
    counts = np.bincount(joint)
    if counts.min() == 1 and np.median(counts) > 3:
        row = int(np.flatnonzero(counts[joint] == 1)[0])
        raise BadFile(table.path, f"line {table.line(row)} names a joint, {words[row]!r:.40}, that no other line has")
    frame, fps = _frames(table, names, np.cumsum(joint == joint[0]) - 1)
    values = table.numbers(coordinates)
    confidence_column = _column(names, re.compile(_CONFIDENCE))
    confidence = None if confidence_column is None else table.numbers([confidence_column])[:, 0]
    return _placed(table, frame, _people(table, names, frame), joint, joints, values, confidence, fps)


def _unnamed(table: Table, names: list[str]) -> StoredJoints:
    """Read a table whose header names no joints, or that has none. Its order of axes is left to be worked out."""
    columns = table.numeric_columns
    if not names and table.width <= _LONG_WIDTH and _is_frame_and_joint(table):
        named = ["frame", "joint", "x", "y", "z", "confidence"][: table.width if table.width <= 6 else 5]
        return _long(table, named, [2, 3, 4])
    names = names or [""] * table.width
    columns = [
        column for column in columns if not any(p.fullmatch(names[column]) for p in (_FRAME, _TIME, _PERSON, _RATE))
    ]
    if len(columns) < 3:
        raise Unrelated(table.path, "is no table of joints: it has fewer than three columns of numbers")
    if len(columns) >= _BODY_WIDTH and len(table) > MAX_FRAMES:
        _frames(table, names, np.arange(len(table)))  # refuses too many before their joints are converted
    values = table.numbers(columns)
    while len(table) > 2 and values.shape[1] > _LONG_WIDTH and _is_counter(values[:, 0], values.shape[1]):
        is_frame = (values[:, 0] % 1 == 0).all() and np.median(np.diff(values[:, 0])) < 4
        names = [*names]
        names[columns.pop(0)] = "frame" if is_frame else "time"
        values = values[:, 1:]
    if values.shape[1] <= _LONG_WIDTH or (_column(names, _FRAME) is None and _column(names, _TIME) is None):
        return StoredJoints(values, fps=_stated_rate(table, names))
    frame, fps = _frames(table, names, np.arange(len(table)))
    person = _people(table, names, frame)
    _refuse_repeats(table, frame * MAX_BODIES + person)
    placed = np.zeros((frame.max() + 1, person.max() + 1, values.shape[1]), values.dtype)
    placed[frame, person] = values
    return StoredJoints(placed if person.any() else placed[:, 0], fps=fps)


def _is_frame_and_joint(table: Table) -> bool:
    """Whether the first two columns of a table without a header count the frames and name the joints."""
    if table.width < 5 or 0 not in table.numeric_columns:
        return False
    joints = table.words(1)
    frames = table.words(0)
    count = len(set(joints))
    return count > 4 and len(set(frames[:count])) == 1 and len(set(joints[:count])) == count


def _is_counter(column: np.ndarray, width: int) -> bool:
    """Whether the first of `width` columns counts frames or time. A joint's x may rise too, but not so evenly."""
    steps = np.diff(column)
    if not (steps > 0).all() or not np.isfinite(column).all():
        return False
    usual = np.median(steps)
    unevenness = np.median(np.abs(steps - usual)) / usual
    if usual == 1 and not unevenness:
        return True
    return bool(width % 3 and column[0] >= 0 and unevenness < (0.2 if width % 4 else 0.01))


def _refuse_2d(table: Table, has_depth: bool) -> None:
    if not has_depth:
        raise Unrelated(table.path, "has columns for x and y only: these are 2D keypoints, and 3D joints are needed")


def _in_order(joints: list[str]) -> list[str]:
    """Sort joints that are only numbered, as "joint_2" and "joint_10", by their numbers. Others keep their order."""
    parts = [re.fullmatch(r"(\D*)(\d{1,6})", joint) for joint in joints]
    numbers = {part[0]: int(part[2]) for part in parts if part}
    if len(numbers) < len(joints) or len({part[1] for part in parts if part}) > 1:
        return joints
    return sorted(joints, key=numbers.__getitem__)


def _frames(table: Table, names: list[str], by_position: np.ndarray) -> tuple[np.ndarray, float | None]:
    """Give each row's frame, and the frame rate if a column of times tells it. Frames that were skipped stay empty."""
    numeric = table.numeric_columns
    frame_column, time_column = (_column(names, pattern) for pattern in (_FRAME, _TIME))
    clocks = [column for column in (frame_column, time_column) if column in numeric]
    fps = _stated_rate(table, names)
    if not clocks:
        check_frames(table.path, int(by_position[-1]) + 1)
        return by_position, fps
    readings = table.numbers(clocks, np.float64)
    unknown = np.flatnonzero(~np.isfinite(readings).all(1))
    if len(unknown):
        raise BadFile(table.path, f"line {table.line(unknown[0])} has no frame number or time")
    ticks, first_row, tick_of_row = np.unique(readings[:, 0], return_index=True, return_inverse=True)
    steps = np.diff(ticks)
    if not len(steps):
        return tick_of_row, fps
    places = np.cumsum([0, *(steps / np.median(steps)).round().clip(1, 1e9)])
    check_frames(table.path, int(places[-1]) + 1)
    if time_column in clocks:
        fps = _rate((readings[first_row[-1], -1] - readings[first_row[0], -1]) / places[-1])
    elif fps:
        fps /= max(float(np.median(steps)), 1)  # only every so many frames were kept
    return places.astype(int)[tick_of_row], fps


def _stated_rate(table: Table, names: list[str]) -> float | None:
    """Give the frame rate in a column named "fps", if there is one."""
    column = _column(names, _RATE)
    if column is None or column not in table.numeric_columns:
        return None
    fps = round(float(np.median(table.numbers([column]))), 2)
    return fps if 1 <= fps <= 1000 else None


def _rate(step: float) -> float | None:
    """Give the frame rate for a step of time in seconds, or in thousandths, millionths or billionths of one."""
    for unit in (1, 1e-3, 1e-6, 1e-9):
        if step > 0 and 2 <= (fps := 1 / (step * unit)) < 1000:
            return float(round(fps) if abs(fps / round(fps) - 1) < 0.01 else round(fps, 2))
    return None


def _people(table: Table, names: list[str], frame: np.ndarray) -> np.ndarray:
    """Number each row's person from 0, in the order that they first appear.

    A tracker that loses someone gives them a new ID, so an ID takes the number of the one that ended last.
    """
    column = _column(names, _PERSON)
    if column is None:
        return np.zeros(len(table), int)
    words = table.words(column)
    frames_of = defaultdict(list)
    for word, number in zip(words, frame.tolist(), strict=True):
        frames_of[word].append(number)
    last_frames = [-1] * MAX_BODIES
    numbers = {}
    for word, frames in sorted(frames_of.items(), key=lambda track: min(track[1])):
        start = min(frames)
        free = [number for number, last in enumerate(last_frames) if last < start]
        if not free:
            raise BadFile(table.path, f"has over {MAX_BODIES} people at once, more than a table may have")
        numbers[word] = max(free, key=last_frames.__getitem__)
        last_frames[numbers[word]] = max(frames)
    return np.array([numbers[word] for word in words])


def _refuse_repeats(table: Table, places: np.ndarray) -> None:
    _, first = np.unique(places, return_index=True)
    if len(first) < len(places):
        line = table.line(np.setdiff1d(np.arange(len(places)), first)[0])
        remedy = "keep one clip in a file, and tell people apart by a column named person"
        raise BadFile(table.path, f"line {line} gives a frame's joints a second time; {remedy}")


def _placed(
    table: Table,
    frame: np.ndarray,
    person: np.ndarray,
    joint: np.ndarray,
    joints: list[str],
    values: np.ndarray,
    confidence: np.ndarray | None,
    fps: float | None,
) -> StoredJoints:
    """Put each row's `values` at its frame, person and joint."""
    shape = (int(frame.max()) + 1, int(person.max()) + 1, len(joints))
    check_frames(table.path, shape[0])
    if shape[2] > _MOST_JOINTS:
        raise BadFile(table.path, f"has {shape[2]:,} joints; a body has at most {_MOST_JOINTS:,}")
    places = np.ravel_multi_index((frame, person, joint), shape)
    _refuse_repeats(table, places.reshape(len(table), -1)[:, 0])
    array = np.zeros((*shape, 3), np.float32)
    array[frame, person, joint] = values
    confidences = None
    if confidence is not None:
        confidences = np.zeros(shape, np.float32)
        confidences[frame, person, joint] = confidence
    return StoredJoints(array, Convention(layout_by_names(joints), "T,P,J,C"), fps, confidences)


def layout_by_names(joints: list[str], parents: list[int] | None = None) -> str | None:
    """Give the name of the layout that these joints make, or None if their names do not tell a body's parts."""
    try:
        return layout_from_names(joints, parents).name
    except UserError:
        return None
