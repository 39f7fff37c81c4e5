"""A user's own joint layout, from its joints' names and parents, or from a file of those. See docs/layouts.md."""

import csv
import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from viewshift.data.io.text import read_text
from viewshift.errors import BadFile, UserError
from viewshift.geometry.joint_names import SIDES, understood
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layout_trees import MAX_JOINTS, NO_PARENT, own_layout
from viewshift.geometry.layouts import LAYOUTS

# Where a joint hangs if no parents are given: on the first of these that the layout has. `{}` is the joint's side.
_USUAL_PARENTS = {
    "hip": ("pelvis", "spine", "left hip"),
    "knee": ("{} hip",),
    "ankle": ("{} knee",),
    "foot": ("{} ankle",),
    "heel": ("{} ankle",),
    "collar": ("chest", "neck", "{} hip"),
    "shoulder": ("{} collar", "neck", "chest", "{} hip"),
    "elbow": ("{} shoulder",),
    "wrist": ("{} elbow",),
    "hand": ("{} wrist",),
    "hand tip": ("{} hand", "{} wrist"),
    **dict.fromkeys(("thumb", "index", "pinky"), ("{} wrist",)),
    "spine": ("pelvis",),
    "chest": ("spine", "pelvis"),
    "neck": ("chest", "spine", "pelvis", "left hip"),
    "head": ("neck", "chest", "left shoulder"),
    "head top": ("head", "neck"),
    "nose": ("head", "neck", "left shoulder"),
    **dict.fromkeys(("eye", "inner eye", "outer eye", "mouth"), ("head", "nose")),
    "ear": ("head", "{} eye", "nose"),
}


_NAME_HEADINGS = ("joints", "joint", "names", "name", "joint_names", "joint_name", "keypoints")
_PARENT_HEADINGS = ("parents", "parent", "parent_name", "parent_index")
_NO_PARENT_WORDS = ("", "-", "none", "null", "n/a", "na", "nan")
_MAX_CHARACTERS = 100_000


def layout_from_names(names: Sequence[str], parents: Sequence[int] | None = None) -> Layout:
    """Make the layout of joints with these names, in any usual spelling.

    Args:
        names: The joints, in the order of the arrays.
        parents: The place in `names` of each joint's parent, or -1 for none. Without them, the joints that are
            understood are joined as in any body, and the names of a built-in layout give that layout.

    Raises:
        UserError: If a limb's joint is not among them, or if the parents do not form a tree.
    """
    if len(names) > MAX_JOINTS:
        raise UserError(f"a layout has at most {MAX_JOINTS} joints, not {len(names):,}")
    joints = understood(names)
    if parents is not None:
        return own_layout(joints, parents)
    for layout in LAYOUTS.values():
        if layout.joints == tuple(joints):
            return layout
    return own_layout(joints, [_usual_parent(name, joints) for name in joints])


def _usual_parent(name: str, joints: Sequence[str]) -> int:
    side, _, part = name.partition(" ")
    if side not in SIDES:
        part = name
    for pattern in _USUAL_PARENTS.get(part, ()):
        parent = pattern.format(side)
        if parent in joints and parent != name:
            return joints.index(parent)
    return NO_PARENT


def read_layout(path: Path) -> Layout:
    """Read a layout from JSON, or from a table that has a joint's name and its parent in each row."""
    text = re.sub(
        r"(?m)^[ \t]*(#|//|```|sep=).*", "", read_text(path)
    )  # comments, and what programs put around a table
    if len(text) > _MAX_CHARACTERS:
        raise BadFile(path, "is too large for a list of joints")
    try:
        names, parents = _from_json(text) if text.lstrip().startswith(("{", "[")) else _from_table(text)
        if not names:
            raise UserError("names no joints")
        for name, count in Counter(names).items():
            if count > 1:
                raise UserError(f"has the joint {name!r:.40} {count} times")
        return layout_from_names(names, None if parents is None else [_place(parent, names) for parent in parents])
    except UserError as error:
        raise BadFile(path, str(error)) from None


def _from_json(text: str) -> tuple[list[str], list[str] | None]:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"is not valid JSON: {error}") from None
    lists = {"joints": content} if isinstance(content, list) else {_heading(key): content[key] for key in content}
    names = next((lists[key] for key in _NAME_HEADINGS if key in lists), None)
    parents = next((lists[key] for key in _PARENT_HEADINGS if key in lists), None)
    is_names = isinstance(names, list) and all(isinstance(name, str) for name in names)
    if not is_names or not isinstance(parents, list | None):
        raise UserError('should be like {"joints": ["Hips", "Spine", ...], "parents": [-1, 0, ...]}')
    assert names is not None
    return [name.strip() for name in names], None if parents is None else [str(parent).strip() for parent in parents]


def _from_table(text: str) -> tuple[list[str], list[str] | None]:
    lines = [line for line in text.split("\n") if line.strip()]
    delimiter = max(",;\t| ", key=lambda mark: (sum(mark in line for line in lines) > len(lines) / 2, mark != " "))
    if not any(delimiter in line for line in lines[1:]):
        delimiter = ","
    if delimiter == " ":
        lines = [line.strip() for line in lines]
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)]
    except csv.Error as error:
        raise UserError(f"is not a table: {error}") from None
    rows = [row for row in rows if any(row)]
    name_column = 0
    parent_column = 1 if any(any(row[1:2]) for row in rows) else None
    for number, row in enumerate(rows):
        headings = [_heading(cell) for cell in row]
        if set(headings) & set(_NAME_HEADINGS):
            name_column = max(at for at, heading in enumerate(headings) if heading in _NAME_HEADINGS)
            parent_column = next((at for at, heading in enumerate(headings) if heading in _PARENT_HEADINGS), None)
            rows = [other for other in rows[number + 1 :] if other != row]
            break

    def column(at: int) -> list[str]:
        return [row[at] if at < len(row) else "" for row in rows]

    if "" in column(name_column):
        raise UserError(f"joint {column(name_column).index('')} has no name")
    return column(name_column), None if parent_column is None else column(parent_column)


def _heading(text: str) -> str:
    return "_".join(text.lower().split())


def _place(parent: str, names: list[str]) -> int:
    """Find a parent that is given by its name, or by its place from 0."""
    if parent in names:
        return names.index(parent)
    if parent.lower() in _NO_PARENT_WORDS:
        return NO_PARENT
    number = re.fullmatch(r"(-?\d{1,6})(\.0*)?", parent)
    if number is None:
        raise UserError(f"the parent {parent!r:.40} is not one of the joints")
    return int(number[1])
