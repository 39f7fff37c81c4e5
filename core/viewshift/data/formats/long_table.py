"""Tables with a row for each joint of each body."""

import re
from dataclasses import replace

import numpy as np

from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.stored_joints import StoredJoints
from viewshift.data.formats.body_rows import RowFacts, placed, with_joint_names
from viewshift.data.formats.table_columns import names_of_leading, refuse_too_many, row_facts
from viewshift.data.io import field_names
from viewshift.data.io.arrays import Unrelated
from viewshift.data.io.field_names import CONFIDENCE, JOINT, MOST_JOINTS, column_named, columns_named, plain
from viewshift.data.io.tables import Table
from viewshift.data.limits import check_values
from viewshift.errors import BadFile


def joints_of(table: Table, names: list[str], coordinates: list[int]) -> StoredJoints:
    """Read a table whose columns have these plain names, and whose x, y and z are in `coordinates`."""
    table = table.without_empty_rows()
    # An "id" may be the joint's or the person's. The joints' column has the most values, and their names come first.
    candidates = {column: len(set(table.words(column)) - {""}) for column in columns_named(names, JOINT)}
    likely = [column for column, count in candidates.items() if 4 < count <= MOST_JOINTS]
    if not likely and any(names[column] != "id" for column in candidates):
        column = next(column for column in candidates if names[column] != "id")
        raise Unrelated(table.path, f"its column {table.header[column]!r:.40} names {candidates[column]:,} joints")
    if not likely:  # the joints of each frame follow each other, so only their number is missing
        return StoredJoints(table.numbers(coordinates), Convention(axes="TJ,C"))
    joint_column = min(likely, key=lambda column: (names[column] == "id", column))
    joints, joint = _joint_of_rows(table, joint_column)
    table, facts = row_facts(table, ["" if column in likely else name for column, name in enumerate(names)])
    if facts.times is not None and 2 * len(np.unique(facts.times)) > len(table):  # each joint has a time of its own
        body = _body_of_rows(replace(facts, times=None), joint)
    else:
        body = _body_of_rows(facts, joint)
    first_rows = np.unique(body, return_index=True)[1]
    facts = facts.at(first_rows)
    refuse_too_many(facts, len(first_rows))
    check_values(table.path, len(first_rows) * len(joints) * 3)
    confidence_column = column_named(names, CONFIDENCE)
    columns = coordinates if confidence_column is None else [*coordinates, confidence_column]
    values = np.zeros((len(first_rows), len(joints), len(columns)), np.float32)
    values[body[joint >= 0], joint[joint >= 0]] = table.numbers(columns)[joint >= 0]
    return with_joint_names(
        placed(facts, values[..., :3], None if confidence_column is None else values[..., 3]), joints
    )


def _joint_of_rows(table: Table, column: int) -> tuple[list[str], np.ndarray]:
    """List the joints that a column names, and give each row's. That is -1 for a row that only marks a frame."""
    first: dict[str, str] = {}
    distinct = dict.fromkeys(table.words(column))
    spellings = {word: first.setdefault(re.sub(r"_(?!\d)", "", plain(word)), plain(word)) for word in distinct}
    words = [spellings[word] for word in table.words(column)]
    joints = field_names.in_order([word for word in dict.fromkeys(words) if word])
    place = {name: number for number, name in enumerate(joints)}
    joint = np.array([place.get(word, -1) for word in words])
    counts = np.bincount(joint[joint >= 0], minlength=1)
    if counts.min() == 1 and np.median(counts) > 3:
        row = int(np.flatnonzero(joint == counts.argmin())[0])
        raise BadFile(table.path, f"{table.name_of(row)} names a joint, {words[row]!r:.40}, that no other line has")
    return joints, joint


def _body_of_rows(facts: RowFacts, joint: np.ndarray) -> np.ndarray:
    """Number the bodies of a long table. Rows of one moment and one ID are one body, until a joint comes again."""
    moments = facts.times if facts.numbers is None else facts.numbers
    parts = [np.zeros(len(joint)) if moments is None else np.nan_to_num(moments)]
    # An ID that changes within a body, as a joint's tracking state does, is no person's.
    parts += [ids for ids in facts.ids if _is_of_whole_bodies(ids, parts[0], joint)]
    latest: dict[object, tuple[int, set[int]]] = {}
    bodies = []
    count = 0
    for one, *key in zip(joint.tolist(), *(part.tolist() for part in parts), strict=True):
        body, seen = latest.get(tuple(key), (0, None))
        if seen is None or one in seen:
            body, seen = latest[tuple(key)] = count, set()
            count += 1
        seen.add(one)
        bodies.append(body)
    return np.array(bodies)


def _is_of_whole_bodies(ids: np.ndarray, moments: np.ndarray, joint: np.ndarray) -> bool:
    """Whether the rows of some moment give one joint under two IDs."""
    places = list(zip(moments.tolist(), joint.tolist(), strict=True))
    return len(set(zip(places, ids.tolist(), strict=True))) > len(set(places))


def names_without_header(table: Table) -> list[str]:
    """Name the columns of a narrow table without a header, if one goes through the joints again and again."""
    for column in range(table.width - 3):
        words = table.words(column)
        count = len(set(words) - {""})
        before = [set(table.words(other)[:count]) for other in range(column)]
        is_cycle = 4 < count == len(set(words[:count])) and (2 * count <= len(words) or column > 0)
        has_fractions = any(re.search(r"[.,]\d*[1-9]", word) for word in words[:count]) and "e+" not in words[0]
        if is_cycle and not has_fractions and all(len(values) == 1 for values in before):
            after = ["x", "y", "z", "confidence"][: 4 if table.width == column + 5 else 3]
            leading = names_of_leading(table, list(range(column)), rows_a_body=count)
            return [*leading, "joint", *after, *[""] * table.width][: table.width]
    return [""] * table.width
