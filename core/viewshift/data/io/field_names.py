"""What the name of a table's column, or of a key, says that it holds. Names are matched as `plain` writes them."""

import re
from collections.abc import Iterable, Sequence

from viewshift.data.own_layouts import layout_from_names
from viewshift.errors import UserError

CONFIDENCE = re.compile(
    "visibility|confidence(?:_level)?|conf|scores?|keypoint_scores?|likelihood|tracking_?state|state|v|c"
)
ROTATION = re.compile(r".*(rot|rotation|orient|orientation|ori|quat|quaternion|_q|angle|(?<!na)vel|velocity)")
RATE = re.compile(r"fps|(mocap_)?frame_?rate")
FRAME = re.compile(r"frames?_?(id|idx|index|no|nr|num|number|count)?")
TIME = re.compile(r"((relative|frame|device|date)_?)?(t|time|time_?stamps?|seconds|elapsed|ticks|ms|millis)(_.*)?")
PERSON = re.compile(r"(person|body|track|tracking|skeleton|user)_?(id|idx|index|no|number)?|id")
JOINT = re.compile(r"(joint|landmark|keypoint|marker|body_?part)_?(id|idx|index|no|number|name|type)?|name|id")
MOST_JOINTS = 1000


def plain(name: str) -> str:
    """Write a name in lower case, with "_" between its words."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()).strip("_")


def columns_named(names: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [column for column, name in enumerate(names) if name and pattern.fullmatch(name)]


def column_named(names: list[str], pattern: re.Pattern[str]) -> int | None:
    return next(iter(columns_named(names, pattern)), None)


def numbers_in(names: Iterable[str]) -> list[int] | None:
    """Give the numbers of names that differ in nothing else, as "joint_2" and "joint_10", or "2.jpg" and "10.jpg"."""
    parts = [re.fullmatch(r"(\D*)(\d{1,9})(?:[._]0|[._]jpe?g|[._]png)?", name) for name in names]
    if not all(parts) or len({part[1] for part in parts if part}) > 1:
        return None
    return [int(part[2]) for part in parts if part]


def in_order(joints: Sequence[str]) -> list[str]:
    """Sort joints that are only numbered by their numbers. Others keep their order."""
    numbers = numbers_in(joints)
    return list(joints) if numbers is None else [joint for _, joint in sorted(zip(numbers, joints, strict=True))]


def layout_by_names(joints: list[str], parents: list[int] | None = None) -> str | None:
    """Give the name of the layout that these joints make, or None if their names do not tell a body's parts."""
    try:
        return layout_from_names(joints, parents).name
    except UserError:
        return None
