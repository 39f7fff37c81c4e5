"""Joints in JSON, as pose estimators and recorders write it: nested lists, or records of frames, people and joints.

    {"fps": 25, "frames": [{"frame_id": 0, "instances": [{"track_id": 1, "keypoints": [[0.1, 0.4, 3.2], ...]}]}, ...]}

A joint is a list, or a record with x, y and z. Joints may be keyed by their names, and frames by numbered names such as
`frame_0.jpg`. Among several keys that hold a body, one with `world` in its name is taken. Keys for frames, times,
people and scores work as a table's columns do. People without an ID are followed by their poses.
"""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.data.autodetect.arrangements import NO_FIT, least_misfit
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.joints_in import Unlocated, key_in, listed
from viewshift.data.autodetect.overrides import Override, laid_over
from viewshift.data.autodetect.stored_joints import StoredJoints
from viewshift.data.formats import joint_table
from viewshift.data.formats.array_files import FEWEST_VALUES, JOINT_KEYS
from viewshift.data.formats.body_rows import RowFacts, placed, seconds_in
from viewshift.data.io import field_names
from viewshift.data.io.arrays import Unrelated
from viewshift.data.io.field_names import CONFIDENCE, FRAME, PERSON, RATE, ROTATION, TIME, plain
from viewshift.data.io.json_arrays import JsonArrays, Key, arrays_of, read_json
from viewshift.data.io.tables import Table
from viewshift.data.limits import MAX_BODIES, check_values


def read(path: Path, override: Override) -> StoredJoints:
    """Read the joints under the override's key, or else under the one key that holds a body."""
    content = read_json(path)
    if table := as_table(path, content):
        return joint_table.joints_of(table, override)
    arrays = arrays_of(path, content)
    keys = joint_keys(arrays)
    if override.joints_in:
        return _joints(arrays, keys[key_in(path, override.joints_in, list(keys))])
    if not keys:
        raise Unrelated(path, "holds no array of joints")
    found = {name: _joints(arrays, key) for name, key in keys.items()}
    if len(found) > 1:
        bodies = {name: one for name, one in found.items() if _is_body(one, override)}
        is_world = [name for name in bodies if "world" in name.lower()]
        found = {name: bodies[name] for name in is_world} or bodies or _by_usual_key(found)
    if len(found) != 1:
        raise Unlocated(path, f"may have its joints under {listed(found or keys)}; say which with --joints-in")
    return next(iter(found.values()))


def _is_body(stored: StoredJoints, override: Override) -> bool:
    return least_misfit(stored.values, laid_over(replace(override.convention, axes=None), stored.stated)) < NO_FIT


def _by_usual_key(found: dict[str, StoredJoints]) -> dict[str, StoredJoints]:
    return {name: one for name, one in found.items() if plain(name.rpartition("/")[2]) in JOINT_KEYS}


def as_table(path: Path, content: Any) -> Table | None:
    """Make a table of a list of records that hold only single values, as a data frame is saved."""
    if not isinstance(content, list) or not content or not all(isinstance(record, dict) for record in content):
        return None
    if any(isinstance(value, list | dict) for record in content for value in record.values()):
        return None
    header = list(dict.fromkeys(key for record in content for key in record))
    if not header:
        return None
    check_values(path, len(content) * len(header))
    rows = [["" if record.get(key) is None else str(record[key]) for key in header] for record in content]
    return Table(path, header, rows, list(range(1, len(rows) + 1)), list(range(1, len(header) + 1)), row_word="record")


def joint_keys(arrays: JsonArrays) -> dict[str, Key]:
    """Find the keys whose arrays may be joints, by their names. A list at the top of the file is named "/"."""
    keys = {}
    for key in list(arrays.values):
        shape = arrays.shape(key)
        name = plain(key[-1]) if key else ""
        is_other = CONFIDENCE.fullmatch(name) or ROTATION.fullmatch(name)
        has_bodies = len(shape) > 1 and math.prod(shape) >= FEWEST_VALUES and min(shape[-2:]) > 1
        if has_bodies and not is_other:
            keys["/".join(key) or "/"] = key
    return keys


def _joints(arrays: JsonArrays, key: Key) -> StoredJoints:
    """Read the array under a key, with what the records around it say of its frames, its people and its joints."""
    values = arrays.array(key)
    confidence = _confidence(arrays, key, values.shape[:-1]) if values.shape[-1] == 3 else None
    fps = _rate(arrays)
    if values.ndim == 3 and (layout := field_names.layout_by_names(arrays.names_along(key, 0))):
        return StoredJoints(values, Convention(layout, "J,T,C"), fps, None if confidence is None else confidence.T)
    names = arrays.names_along(key, values.ndim - 2) if values.ndim > 2 else []
    layout = None
    if len(names) == values.shape[-2] and values.shape[-1] <= 4:
        order = [names.index(name) for name in field_names.in_order(names)]
        values = values[..., order, :]
        confidence = None if confidence is None else confidence[..., order]
        layout = field_names.layout_by_names(field_names.in_order(names))
    # The leading axes that count bodies: frames, and in each frame its people.
    axes = values.ndim - (2 if values.shape[-1] <= 12 and values.ndim > 2 else 1)
    if axes > 2 or (axes == 2 and values.shape[1] > MAX_BODIES):
        return StoredJoints(values, Convention(layout), fps, confidence)
    stored = _placed(arrays, key, values, confidence, axes, fps)
    if stored.values.shape[1] == 1:
        return replace(stored, values=stored.values[:, 0], stated=Convention(layout))
    return replace(stored, stated=Convention(layout, "T,P,J,C" if stored.values.ndim == 4 else None))


def _placed(
    arrays: JsonArrays, key: Key, values: np.ndarray, confidence: np.ndarray | None, axes: int, fps: float | None
) -> StoredJoints:
    """Put each body in its frame. The first `axes` of `values` count the bodies."""
    if axes == 1:
        values, confidence = values[:, None], None if confidence is None else confidence[:, None]
    is_seen = np.isfinite(values).reshape(*values.shape[:2], -1).any(-1)
    is_row = is_seen.copy()
    is_row[:, 0] |= ~is_seen.any(1)  # a frame without a body keeps a row
    records, slots = np.nonzero(is_row)

    def beside(pattern: re.Pattern[str]) -> tuple[str, list[Any]]:
        for other in _beside(arrays, key, pattern):
            by_place = {place: value for place, value in arrays.values[other] if 0 < len(place) <= axes}
            if len(lists := [value for place, value in arrays.values[other] if not place]) == 1:
                by_place = {(at,): one for at, one in enumerate(np.ravel(lists[0])) if np.size(lists[0]) == len(values)}
            if by_place and not any(map(np.ndim, by_place.values())):
                rows = zip(records.tolist(), slots.tolist(), strict=True)
                return plain(other[-1]), [by_place.get(row, by_place.get(row[:1])) for row in rows]
        return "", []

    _, numbers = beside(FRAME)
    time_name, times = beside(TIME)
    _, ids = beside(PERSON)
    if any(isinstance(time, str) and ":" in time for time in times):
        time_name, times = "seconds", [seconds_in(str(time)) for time in times]
    counter: np.ndarray | None = _as_numbers(numbers)
    if not numbers or np.isnan(_as_numbers(numbers)).any():
        in_keys = field_names.numbers_in(arrays.names_along(key, 0))
        counter = np.array(in_keys, float)[records] if in_keys else None
    if counter is None and values.shape[1] > 1:
        counter = records.astype(float)
    told = [np.array(["" if one is None else str(one) for one in ids], object)] if ids else []
    if values.shape[1] > 1:
        is_list_of_records = len(arrays.values[key][0][0]) > 1 and not arrays.names_along(key, 1)
        in_slots = _followed(values, is_seen)[records, slots] if is_list_of_records else slots
        told = [*(one for one in told if (one[is_seen[records, slots]] != "").all()), in_slots.astype(str)]
    facts = RowFacts(arrays.path, lambda row: f"record {records[row] + 1}", counter, None, time_name, told, fps)
    return placed(
        replace(facts, times=_as_numbers(times) if times else None),
        values[is_row],
        None if confidence is None else confidence[is_row],
    )


def _as_numbers(values: list[Any]) -> np.ndarray:
    def number(value: Any) -> float:
        try:
            return float(value)
        except (TypeError, ValueError, OverflowError):
            return math.nan

    return np.array([number(value) for value in values])


def _followed(values: np.ndarray, is_seen: np.ndarray) -> np.ndarray:
    """Number the bodies (T, P) by whose last pose each is nearest to. An estimator lists them in any order."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and one person does not need it

    bodies = np.nan_to_num(values.reshape(*is_seen.shape, -1).astype(float)).clip(-1e12, 1e12)
    numbers = np.zeros(is_seen.shape, int)
    last: list[np.ndarray] = []
    for frame, slots in enumerate(map(np.flatnonzero, is_seen)):
        distances = np.array([[np.abs(bodies[frame, slot] - body).sum() for body in last] for slot in slots])
        matched = dict(zip(*linear_sum_assignment(distances), strict=True)) if distances.size else {}
        for place, slot in enumerate(slots):
            numbers[frame, slot] = number = matched.get(place, len(last))
            last[number : number + 1] = [bodies[frame, slot]]
    return numbers


def _beside(arrays: JsonArrays, key: Key, pattern: re.Pattern[str]) -> list[Key]:
    """List the keys with such a name in the records that lead to a key, the nearest first."""
    found = [
        other
        for other in arrays.values
        if other and other != key and other[:-1] == key[: len(other) - 1] and pattern.fullmatch(plain(other[-1]))
    ]
    return sorted(found, key=lambda other: (plain(other[-1]) == "id", -len(other)))


def _confidence(arrays: JsonArrays, key: Key, shape: tuple[int, ...]) -> np.ndarray | None:
    return next((arrays.array(one) for one in _beside(arrays, key, CONFIDENCE) if arrays.shape(one) == shape), None)


def _rate(arrays: JsonArrays) -> float | None:
    """Find a frame rate, under any key that is named like one."""
    for key, values in arrays.values.items():
        if key and values and RATE.fullmatch(plain(key[-1])):
            (fps,) = _as_numbers([np.ravel(values[0][1])[0]])
            if 1 <= fps <= 1000:
                return round(float(fps), 2)
    return None
