"""The arrays in a JSON file, each under the path of keys that leads to it, such as "instances/keypoints".

A list is an axis, and so is a record whose keys are numbers or joints' names. A record with x, y and z is a point.
"""

import json
import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.data.io.field_names import JOINT, ROTATION, numbers_in, plain
from viewshift.data.io.text import MAX_WORDS, read_text
from viewshift.data.limits import check_values
from viewshift.errors import BadFile
from viewshift.files import reading
from viewshift.geometry.joint_names import KNOWN, understood

_SPACE = re.compile(r"\s*")
_MOST_KEYS = 2000
_MOST_AXES = 8
_FEWEST_JOINTS = 5

Key = tuple[str, ...]
Place = tuple[int, ...]


@dataclass
class JsonArrays:
    """A file's values by their paths. Each value has a place: its position in every list on the way to it."""

    path: Path
    values: dict[Key, list[tuple[Place, Any]]] = field(default_factory=lambda: defaultdict(list))
    # For a path and an axis that is a record, the position of each of its keys.
    names: dict[tuple[Key, int], dict[str, int]] = field(default_factory=lambda: defaultdict(dict))

    def shape(self, key: Key) -> tuple[int, ...]:
        """Give the shape that holds all the numbers under a key. It is empty if they are text, or nested unevenly."""
        ends = {
            (*(at + 1 for at in place), *getattr(value, "shape", ()))
            for place, value in self.values[key]
            if not isinstance(value, str)
        }
        return tuple(map(max, zip(*ends, strict=True))) if len(set(map(len, ends))) == 1 else ()

    def array(self, key: Key) -> np.ndarray:
        """Give the numbers under a key, with NaN where a list is shorter than others."""
        shape = self.shape(key)
        check_values(self.path, math.prod(shape))
        array = np.full(shape, np.nan, np.float32)
        with np.errstate(over="ignore"):
            for place, value in self.values[key]:
                if not isinstance(value, str):
                    array[place + tuple(slice(length) for length in np.shape(value))] = value
        return array

    def names_along(self, key: Key, axis: int) -> list[str]:
        """List the names of an axis' positions, or none if it is a plain list."""
        found = (self.names.get((key[:length], axis)) for length in range(len(key) + 1))
        return list(next(filter(None, found), ()))

    def add(self, node: Any, key: Key = (), place: Place = ()) -> None:
        if len(self.values) > _MOST_KEYS or len(place) > _MOST_AXES:
            raise BadFile(self.path, f"has over {_MOST_KEYS:,} keys or {_MOST_AXES} levels, too many for one clip")
        if isinstance(node, list):
            self._add_list(node, key, place)
        elif isinstance(node, dict):
            self._add_record(node, key, place)
        elif node is not None:
            self.values[key].append((place, node))

    def _add_list(self, items: list[Any], key: Key, place: Place) -> None:
        if items and isinstance(items[0], dict):
            name = _naming_key(tuple(items[0]))
            names = [str(item.get(name)) for item in items if isinstance(item, dict)] if name else []
            if len(set(names)) == len(items):
                self._add_named(dict(zip(names, items, strict=True)), key, place)
                return
        elif (block := _block(items)) is not None:
            self.values[key].append((place, block))
            return
        for at, item in enumerate(items):
            self.add(item, key, (*place, at))

    def _add_record(self, record: dict[str, Any], key: Key, place: Place) -> None:
        keys = tuple(record)
        if _is_axis(keys):
            self._add_named(record, key, place)
            return
        points, others = _points(keys)
        for name, coordinates in points:
            point = _block([record[one] for one in coordinates])
            if point is not None:
                self.values[(*key, name) if name else key].append(
                    (place, np.moveaxis(point, 0, -1) if point.ndim > 1 else point)
                )
        for name in others:
            self.add(record[name], (*key, name), place)

    def _add_named(self, items: dict[str, Any], key: Key, place: Place) -> None:
        positions = self.names[key, len(place)]
        for name, item in items.items():
            self.add(item, key, (*place, positions.setdefault(name, len(positions))))


def read_json(path: Path) -> Any:
    """Read a JSON file. Several values in a row, as JSON Lines has, are a list."""
    text = read_text(path)
    if text.count(",") > MAX_WORDS:
        raise BadFile(path, f"has over {MAX_WORDS:,} values, too many for one clip")
    decoder = json.JSONDecoder()
    values = []
    end = 0
    with reading(path, "JSON"):
        while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = decoder.raw_decode(text, start)
            values.append(value)
    return values[0] if len(values) == 1 else values


def arrays_of(path: Path, content: Any) -> JsonArrays:
    arrays = JsonArrays(path)
    with reading(path, "JSON"):
        arrays.add(content)
    return arrays


def _block(items: list[Any]) -> np.ndarray | None:
    """Make one array of evenly nested numbers, with NaN for null. Gives None for anything else."""
    try:
        block = np.array(items, float)
    except (ValueError, TypeError, OverflowError):
        return None
    # A null may stand for a whole list, whose shape only the others tell.
    return block if block.size and not np.isnan(block).all() else None


@lru_cache(maxsize=256)
def _is_axis(keys: tuple[str, ...]) -> bool:
    """Whether a record's keys number frames, people or joints, or name joints."""
    if keys and numbers_in(keys) is not None:
        return True
    return len(keys) <= _MOST_KEYS and len(KNOWN.intersection(understood(keys))) >= _FEWEST_JOINTS


@lru_cache(maxsize=256)
def _naming_key(keys: tuple[str, ...]) -> str | None:
    """Find the key by which a list's records say which joint each is. A plain "id" may also be a person's."""
    is_point = bool(_points(keys)[0]) or "position" in map(plain, keys)
    named = [key for key in keys if JOINT.fullmatch(plain(key)) and (is_point or plain(key) not in ("id", "name"))]
    return min(named, key=lambda key: plain(key) == "id", default=None)


@lru_cache(maxsize=256)
def _points(keys: tuple[str, ...]) -> tuple[list[tuple[str, list[str]]], list[str]]:
    """Part a record's keys into points, such as "camera" for cameraX, cameraY and cameraZ, and the rest."""
    by_name: dict[str, dict[str, str]] = defaultdict(dict)
    for key in keys:
        name, _, axis = plain(key).rpartition("_")
        if axis in ("x", "y", "z", "w"):
            by_name[name][axis] = key
    points = [
        (name, [axes[axis] for axis in "xyz" if axis in axes])
        for name, axes in by_name.items()
        if {"x", "y"} <= axes.keys() and "w" not in axes and not ROTATION.fullmatch(name)
    ]
    used = {key for _, coordinates in points for key in coordinates}
    return points, [key for key in keys if key not in used]
