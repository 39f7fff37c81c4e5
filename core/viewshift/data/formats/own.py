"""A user's own skeletons: a `.npz` with `skeleton` and `layout`, for one clip or many. See docs/data.md."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.data import slots
from viewshift.data.clip_names import Names, part_in, safe_name
from viewshift.data.formats import ntu, ntu_text
from viewshift.data.io.arrays import StoredArray
from viewshift.data.io.text import MAX_BYTES
from viewshift.data.limits import MAX_CLIPS, check_clips, check_frames
from viewshift.data.tracking import MAX_PEOPLE, as_float32, people_as_given
from viewshift.errors import BadFile, UserError
from viewshift.geometry.anatomy import order_fault, other_up_axis
from viewshift.geometry.layouts import LAYOUTS, Layout, layout_named

KEY = "own"
VERSION = 2  # version 1 had no `up`
TEXT_FILE = re.compile(r".+\.skeleton", re.IGNORECASE)
MAX_CLASSES = 10_000
_TITLE = "own skeletons"
# For each axis that may point up in a file, the matrix that its rows of joints are multiplied by to have y up.
# With y down, x is right and z is away, as in OpenCV, so only y changes. With z up, y is taken to point away.
_UP = {
    "y": np.eye(3, dtype=np.float32),
    "-y": np.diag(np.array([1, -1, 1], np.float32)),
    "z": np.array([[1, 0, 0], [0, 0, 1], [0, 1, 0]], np.float32),
    "-z": np.array([[1, 0, 0], [0, 0, -1], [0, -1, 0]], np.float32),
}


@dataclass(frozen=True)
class _OneFile(DataSet):
    """The classes as far as one file knows them."""

    is_users_own: bool = True
    listed: bool = False  # they come from `classes`, so their order is meant
    numbered: bool = False  # the labels are numbers that the file does not name


class _Entries:
    """The small arrays of a file, checked and as Python values."""

    def __init__(self, path: Path, arrays: Mapping[str, StoredArray]) -> None:
        self.path = path
        self.arrays = arrays

    def all(self, key: str, *kinds: type) -> list[Any]:
        """The values of `key`, each of one of those kinds; none if the file lacks it."""
        if key not in self.arrays:
            return []
        stored = self.arrays[key]
        if sum(length > 1 for length in stored.shape) > 1:
            raise BadFile(self.path, f"{key!r} has shape {stored.shape}; it must be one value or a list")
        if math.prod(stored.shape) > MAX_CLIPS or stored.nbytes > MAX_BYTES:
            raise BadFile(self.path, f"{key!r} is too large: it has shape {stored.shape} and {stored.nbytes:,} bytes")
        values = [_plain(value) for value in np.ravel(stored.values()).tolist()]
        for value in values:
            if not isinstance(value, kinds):
                words = {str: "text", int: "a whole number", float: "a decimal"}
                raise BadFile(self.path, f"{key!r} has {value!r:.40}, not {' or '.join(words[k] for k in kinds)}")
            if isinstance(value, int) and abs(value) >= 2**63:
                raise BadFile(self.path, f"{key!r} has {value:.3g}, which is too large")
        return values

    def each(self, key: str, count: int, *kinds: type) -> list[Any]:
        """A value for each of `count` clips, None where the file lacks `key`. One value stands for all."""
        values = self.all(key, *kinds) if key in self.arrays else [None]
        if len(values) not in (1, count):
            raise BadFile(self.path, f"{key!r} has {len(values)} values, not {count}")
        return values * count if len(values) == 1 else values

    def one(self, key: str, *kinds: type) -> Any:
        return self.each(key, 1, *kinds)[0]


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return value.strip() if isinstance(value, str) else value


def clips(path: Path, arrays: Mapping[str, StoredArray]) -> list[Clip]:
    """The clips of one file, with that file's classes. `unite` makes one data set of several files' clips."""
    entries = _Entries(path, arrays)
    version = entries.one("version", int)
    if version not in (None, 1, VERSION):
        raise BadFile(path, f"is in version {version} of the format, and this viewshift reads up to version {VERSION}")
    named = entries.one("layout", str)
    if named is None:
        raise BadFile(path, f"has no 'layout'; the layouts are {', '.join(LAYOUTS)}")
    try:
        layout = layout_named(named)
    except UserError as error:
        raise BadFile(path, str(error)) from None
    joints = arrays["skeleton"]
    _check_shape(joints, layout)
    up = entries.one("up", str)
    if up is not None and up.lower() not in _UP:
        raise BadFile(path, f"'up' is {up!r:.40}, not one of {', '.join(_UP)}")
    many = len(joints.shape) == 5
    count = joints.shape[0] if many else 1
    check_clips(path, count)
    dataset, labels = _classes(entries, count)
    names = entries.each("names", count, str, int)
    takes = entries.each("take", count, str, int)
    performers = entries.each("performer", count, int)
    cameras = entries.each("camera", count, int)
    made = []
    for i, split in enumerate(entries.each("split", count, str)):
        if split and part_in(split) is None:
            raise BadFile(path, f"'split' has {split!r:.40}, not train, val or test")
        name = safe_name(str(names[i]) if names[i] is not None else f"{path.stem}_{i:05d}" if many else path.stem)
        take = "" if takes[i] in (None, "") else safe_name(str(takes[i]))
        unchecked = partial(_read, joints, i if many else None, layout, up)
        read = partial(checked, path, name, unchecked, is_up_stated=up is not None)
        where = {"performer": performers[i], "camera": cameras[i], "group": part_in(split or "")}
        clip = Clip(name, dataset, take, labels[i], {"skeleton": path}, read, **where)
        if take:
            split_key = f"{take} {clip.action}"
        elif many or names[i] is not None:
            split_key = name
        else:  # a file's name may be that of many others, as in ann/wave.npz and bob/wave.npz
            split_key = str(joints.checksum)
        made.append(replace(clip, split_key=split_key))
    return made


def text_clips(path: Path) -> list[Clip]:
    """A file in NTU's text format under a name of the user's own: one clip, without a label."""
    match = ntu.NAME.search(path.name)
    if match:
        raise BadFile(path, f"left out: it is read as that NTU clip only under the name {match[0].upper()}.skeleton")
    name = safe_name(path.stem)
    read = partial(checked, path, name, partial(ntu_text.read_skeleton, path))
    return [Clip(name, _OneFile(KEY, _TITLE, (), 30), "", None, {"skeleton": path}, read, split_key=name)]


def numbered_classes(path: Path, labels: Sequence[int]) -> DataSet:
    """The data set of a file that has only numbers for its classes, and no frame rate."""
    if min(labels) < 0 or max(labels) >= MAX_CLASSES:
        raise BadFile(path, f"its labels run from {min(labels)} to {max(labels)}, not within 0 to {MAX_CLASSES - 1}")
    return _OneFile(KEY, _TITLE, tuple(f"class {number}" for number in range(max(labels) + 1)), 30, numbered=True)


def checked(path: Path, name: str, read: Callable[[], Skeleton], is_up_stated: bool = False) -> Skeleton:
    """Read a user's skeleton, and refuse it if its main actor's joints are out of order, or if y is not up."""
    skeleton = read()
    if not skeleton.people or skeleton.fault():  # Clip.skeleton tells of such a fault, which would mislead these checks
        return skeleton
    body = skeleton.joints[skeleton.present[:, 0], 0]
    fault = order_fault(body, skeleton.layout)
    if fault:
        raise BadFile(path, f"{name} {fault}")
    axis = None if is_up_stated else other_up_axis(body, skeleton.layout)
    if axis:
        seen = "is upside down: y points down" if axis == "-y" else f"lies along z throughout, as if {axis} points up"
        remedy = f'save it in a .npz with up="{axis}", or with up="y" if the person really is that way'
        raise BadFile(path, f"{name} {seen}; {remedy}")
    return skeleton


def _check_shape(joints: StoredArray, layout: Layout) -> None:
    path = joints.path
    shape = joints.shape
    count = len(layout.joints)
    if joints.dtype.kind not in "fiu":
        raise BadFile(path, f"'skeleton' holds {joints.dtype}, not numbers; pad clips with zeros to one length")
    if len(shape) > 2 and shape[-1] == 2:
        raise BadFile(path, f"'skeleton' of shape {shape} holds 2D keypoints, and 3D joints are needed")
    if not 3 <= len(shape) <= 5 or shape[-2:] != (count, 3) or 0 in shape:
        wanted = f"([clips,] frames, [people,] {count}, 3)"
        raise BadFile(path, f"'skeleton' has shape {shape}; layout {layout.name} needs {wanted}")
    if len(shape) > 3 and shape[-3] > MAX_PEOPLE:
        hint = "; several clips need five axes" if len(shape) == 4 else ""
        raise BadFile(path, f"'skeleton' of shape {shape} has {shape[-3]} people, and {MAX_PEOPLE} is the most{hint}")
    check_frames(path, shape[1] if len(shape) == 5 else shape[0])


def _classes(entries: _Entries, count: int) -> tuple[_OneFile, list[int | None]]:
    """A file's data set, and each clip's index into its classes."""
    path = entries.path
    fps = entries.one("fps", int, float)
    if fps is not None and not 1 <= fps <= 1000:
        raise BadFile(path, f"'fps' is {fps}, not between 1 and 1000")
    listed = [str(name) for name in entries.all("classes", str, int)]
    if len(set(listed)) < len(listed):
        raise BadFile(path, f"'classes' has {Counter(listed).most_common(1)[0][0]!r:.40} more than once")
    labels = [None if label in ("", -1) else label for label in entries.each("label", count, str, int)]
    given = sorted({label for label in labels if label is not None})
    numbers = bool(given) and isinstance(given[0], int)
    if numbers:
        limit = len(listed) or MAX_CLASSES
        wrong = [label for label in given if not 0 <= label < limit]
        if wrong:
            raise BadFile(path, f"label {wrong[0]} is not between 0 and {limit - 1}; labels count from 0")
        classes = listed or [f"class {number}" for number in range(given[-1] + 1)]
    else:
        classes = listed or given
        index = {name: number for number, name in enumerate(classes)}
        wrong = [label for label in given if label not in index]
        if wrong:
            raise BadFile(path, f"label {wrong[0]!r:.40} is not in 'classes'")
        labels = [None if label is None else index[label] for label in labels]
    dataset = _OneFile(KEY, _TITLE, tuple(classes), fps or 30, listed=bool(listed), numbered=numbers and not listed)
    return dataset, labels


def _read(stored: StoredArray, index: int | None, layout: Layout, up: str | None) -> Skeleton:
    joints = stored.values() if index is None else stored.values()[index]
    joints = joints.reshape(len(joints), -1, len(layout.joints), 3)
    if index is not None:
        joints = slots.without_zero_padding(joints)
    if up is not None:
        joints = as_float32(joints) @ _UP[up.lower()]
    return people_as_given(joints, layout)


def unite(found: Sequence[Clip]) -> list[Clip]:
    """The clips of any number of files with one class list, and with names and takes that do not collide."""
    files = [dataset for dataset in dict.fromkeys(clip.dataset for clip in found) if isinstance(dataset, _OneFile)]
    lists = list(dict.fromkeys(file.classes for file in files if file.listed))
    # Where all the lists agree, bare numbers in the other files count along that list.
    names_of = {
        file: lists[0] if file.numbered and len(lists) == 1 and len(file.classes) <= len(lists[0]) else file.classes
        for file in files
    }
    numbered = max((names_of[file] for file in files if file.numbered), key=len, default=())
    others = sorted({name for file in files for name in names_of[file]})
    classes = tuple(dict.fromkeys([*(name for one in lists for name in one), *numbered, *others]))
    index = {name: number for number, name in enumerate(classes)}
    # A data set has one frame rate. Files at several still play at their own, but cannot be trained on together.
    rates = {file.fps for file in files}
    datasets = {}
    for fps in rates:
        title = f"{_TITLE} at {fps:g} fps" if len(rates) > 1 else _TITLE
        datasets[fps] = DataSet(KEY, title, classes, fps, is_users_own=True)

    repeats = Counter(clip.name.lower() for clip in found)
    clip_names = Names()
    take_names = Names()
    takes: dict[object, str] = {}
    seen: Counter[object] = Counter()
    united = []
    for clip in found:
        assert isinstance(clip.dataset, _OneFile)
        label = None if clip.label is None else index[names_of[clip.dataset][clip.label]]
        folder = f"{clip.files['skeleton'].absolute().parent.name}_" if repeats[clip.name.lower()] > 1 else ""
        name = clip_names.fresh(safe_name(folder + clip.name))
        # Takes are often numbered anew for each performer and action, and a take has each camera once.
        performance = (clip.take_name, label, clip.performer) if clip.take_name else name
        seen[performance, clip.camera] += 1
        key = (performance, seen[performance, clip.camera])
        if key not in takes:
            takes[key] = take_names.fresh(clip.take_name or name)
        united.append(replace(clip, name=name, take_name=takes[key], label=label, dataset=datasets[clip.dataset.fps]))
    return united
