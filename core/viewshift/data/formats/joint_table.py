"""Joints in a table: wide, with a row for each body, or long, with a row for each joint of each body."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from viewshift.clip import MAX_FRAMES
from viewshift.data.autodetect.joints_in import columns_in
from viewshift.data.autodetect.overrides import Override
from viewshift.data.autodetect.stored_joints import StoredJoints
from viewshift.data.formats import long_table, table_columns
from viewshift.data.formats.body_rows import placed, with_joint_names
from viewshift.data.formats.table_columns import names_of_leading, refuse_too_many, row_facts, stated_rate
from viewshift.data.io import field_names
from viewshift.data.io.arrays import Unrelated
from viewshift.data.io.field_names import (
    CONFIDENCE,
    FRAME,
    JOINT,
    MOST_JOINTS,
    PERSON,
    RATE,
    ROTATION,
    TIME,
    column_named,
    plain,
)
from viewshift.data.io.tables import Table, read_table
from viewshift.errors import BadFile

_VALUE = rf"(?P<value>[xyzw]|{CONFIDENCE.pattern})"
_POSITION = r"(?:pos(?:ition)?_?)?"
# A column's name has its joint before or after its kind of value.
_JOINT_COLUMNS = (
    re.compile(rf"(?P<joint>.+?)_?{_POSITION}{_VALUE}(?:_(?:m|cm|mm))?"),
    re.compile(rf"{_VALUE}_?(?P<joint>.+?)"),
)
_COORDINATES = [re.compile(rf"{_POSITION}{axis}(_(m|cm|mm))?") for axis in "xyz"]
_WORLD = re.compile(r"^world_|_world(?=_|$)")
_ABOUT_ROWS = re.compile("|".join(pattern.pattern for pattern in (FRAME, TIME, PERSON, RATE)))
_LONG_WIDTH = 12  # columns; a wide table has more
_BODY_WIDTH = 36  # columns; a row with so many holds a whole body


def read(path: Path, override: Override) -> StoredJoints:
    return joints_of(read_table(path), override)


def joints_of(table: Table, override: Override) -> StoredJoints:
    """Read a table of either kind, with or without a header."""
    names = [plain(name) for name in table.header] or [""] * table.width
    chosen = None
    if override.joints_in:
        chosen = columns_in(table.path, override.joints_in, table.column_numbers, table.header)
        names = _with_only(names, chosen)
    if any(map(_WORLD.search, names)):
        names = _preferring_world(names)
    joints = max((_joint_columns(names, pattern) for pattern in _JOINT_COLUMNS), key=len)
    if len(joints) > 4:
        return _wide(table, names, joints)
    if chosen is None and not table.header and table.width <= _LONG_WIDTH:
        names = long_table.names_without_header(table)
    coordinates = [column_named(names, pattern) for pattern in _COORDINATES]
    if None not in coordinates[:2]:
        _refuse_2d(table, has_depth=None not in coordinates)
        return long_table.joints_of(table, names, [column for column in coordinates if column is not None])
    return _unnamed(table, names, chosen, override)


def _with_only(names: list[str], chosen: list[int]) -> list[str]:
    """Leave the joints to some columns. Three or four are those of a long table: x, y, z and a confidence."""
    is_long = len(chosen) in (3, 4)
    kept = dict(zip(chosen, (*"xyz", "confidence") if is_long else (names[at] for at in chosen), strict=False))
    about = (_ABOUT_ROWS, JOINT, CONFIDENCE) if is_long else (_ABOUT_ROWS,)
    return [kept.get(at, name if any(one.fullmatch(name) for one in about) else "") for at, name in enumerate(names)]


def _preferring_world(names: list[str]) -> list[str]:
    """Put columns such as "world_x" in the place of "x". MediaPipe's users often save the picture's beside them."""
    replaced = {_WORLD.sub("", name) for name in names if _WORLD.search(name)}
    return ["" if name in replaced else _WORLD.sub("", name) for name in names]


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
        if {"x", "y"} <= columns.keys() and not ROTATION.fullmatch(joint)
    }


def _wide(table: Table, names: list[str], joints: dict[str, dict[str, int]]) -> StoredJoints:
    _refuse_2d(table, has_depth=any("z" in columns for columns in joints.values()))
    for joint, columns in joints.items():
        if "z" not in columns:
            raise BadFile(table.path, f"has columns for the x and y of {joint!r:.40}, but none for its z")
    if len(joints) > MOST_JOINTS:
        raise BadFile(table.path, f"has {len(joints):,} joints; a body has at most {MOST_JOINTS:,}")
    used = {column for columns in joints.values() for column in columns.values()}
    table, facts = row_facts(table, ["" if column in used else name for column, name in enumerate(names)])
    refuse_too_many(facts, len(table))
    ordered = field_names.in_order(list(joints))
    values = table.numbers([joints[joint][axis] for joint in ordered for axis in "xyz"]).reshape(len(table), -1, 3)
    confidence = None
    if all("confidence" in columns for columns in joints.values()):
        confidence = table.numbers([joints[joint]["confidence"] for joint in ordered])
    return with_joint_names(placed(facts, values, confidence), ordered)


def _unnamed(table: Table, names: list[str], chosen: list[int] | None, override: Override) -> StoredJoints:
    """Read a table whose header names no joints, or that has none. Its order of axes is left to be auto-detected."""
    columns = chosen or [column for column in table.numeric_columns if not _ABOUT_ROWS.fullmatch(names[column])]
    if len(columns) < 3:
        raise Unrelated(table.path, "is no table of joints: it has fewer than three columns of numbers")
    if len(columns) <= _LONG_WIDTH:
        return StoredJoints(table.without_empty_rows().numbers(columns), fps=stated_rate(table, names))
    if len(columns) >= _BODY_WIDTH and len(table) > MAX_FRAMES:
        counters = names_of_leading(table, [0]) if not names[0] else []
        refuse_too_many(row_facts(table, [*counters, *names[len(counters) :]])[1], len(table))
    values = table.numbers(columns, np.float64)
    note = ""
    if chosen is None:
        numbers = [table.column_numbers[column] for column in columns]
        kept = table_columns.joint_columns(table.path, values, numbers, replace(override.convention, axes=None))
        if len(kept) < len(columns):
            note = f"the joints are {len(kept)} of its {len(columns)} columns of numbers"
        columns, values = [columns[place] for place in kept], values[:, kept]
    leading = [column for column in range(min(columns)) if not _ABOUT_ROWS.fullmatch(names[column])]
    guessed = dict(zip(leading, names_of_leading(table, leading), strict=True))
    names = ["" if column in columns else name for column, name in enumerate(names)]
    used, facts = row_facts(table, [*names, *guessed.values()], [*range(len(names)), *guessed])
    if len(used) < len(table):
        values = values[~table.is_empty]
    with np.errstate(over="ignore"):
        stored = placed(facts, values.astype(np.float32))
    values = stored.values if stored.values.shape[1] > 1 else stored.values[:, 0]
    return replace(stored, values=values, note="; ".join(filter(None, [note, stored.note])))


def _refuse_2d(table: Table, has_depth: bool) -> None:
    if not has_depth:
        raise Unrelated(table.path, "has columns for x and y only: these are 2D keypoints, and 3D joints are needed")
