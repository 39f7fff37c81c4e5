"""A user's own skeletons with their labels: a `.npz` with `skeleton` and `layout`, for one clip or many.

docs/own-data.md describes the format. The own clips of other forms are joined with these into one data set here.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.data.autodetect import body_cues
from viewshift.data.autodetect.clip_groups import Group, Members
from viewshift.data.autodetect.clip_source import USUAL_FPS, AutoDetected, if_upright
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.overrides import Override, Overrides
from viewshift.data.autodetect.stored_joints import JointFile, StoredJoints
from viewshift.data.discovery.clip_names import Names, part_in, safe_name
from viewshift.data.formats import array_files, slots
from viewshift.data.io.arrays import StoredArray
from viewshift.data.io.text import MAX_BYTES, read_text
from viewshift.data.limits import MAX_CLIPS, check_clips, check_frames, check_values
from viewshift.data.tracking import MAX_PEOPLE, people_as_given
from viewshift.errors import BadFile, UserError
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import KINECT20, LAYOUTS, NTU25, OPENNI15, layout_named

KEY = "own"
VERSION = 2  # version 1 had only three layouts, in metres with y up
MAX_CLASSES = 10_000
_TITLE = "own skeletons"
_CONVENTION_KEYS = ("up", "handedness", "unit")
_CLASS_LISTS = ("classes.txt", "label_map.txt")
_FIRST_LAYOUTS = (NTU25, KINECT20, OPENNI15)  # whose files have always been read as right-handed


@dataclass(frozen=True)
class _OneFile(DataSet):
    """The classes as far as one file knows them."""

    is_users_own: bool = True
    listed: bool = False  # they come from `classes`, so their order is meant
    numbered: bool = False  # the labels are numbers that the file does not name


class _Entries:
    """The small arrays of a file, checked and as Python values."""

    def __init__(self, path: Path, arrays: Mapping[str, array_files.Array]) -> None:
        self.path = path
        self.arrays = arrays

    def all(self, key: str, *kinds: type) -> list[Any]:
        """The values of `key`, each of one of those kinds; none if the file lacks it."""
        if key not in self.arrays:
            return []
        stored = self.arrays[key]
        if sum(length > 1 for length in stored.shape) > 1:
            raise BadFile(self.path, f"{key!r} has shape {stored.shape}; it must be one value or a list")
        size = math.prod(stored.shape) * stored.dtype.itemsize
        if math.prod(stored.shape) > MAX_CLIPS or size > MAX_BYTES:
            raise BadFile(self.path, f"{key!r} is too large: it has shape {stored.shape} and {size:,} bytes")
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


def clips(path: Path, arrays: Mapping[str, array_files.Array], is_stack: bool = False) -> list[Clip]:
    """The clips of one file, with that file's classes. `unite` makes one data set of several files' clips.

    `is_stack` says that each place of the first axis is a clip, whatever the shape suggests.
    """
    entries = _Entries(path, arrays)
    version = entries.one("version", int)
    if version not in (None, 1, VERSION):
        raise BadFile(path, f"is in version {version} of the format, and this viewshift reads up to version {VERSION}")
    joints = arrays["skeleton"] if "skeleton" in arrays else array_files.joints_among(path, arrays)
    stated = _stated(entries, joints.shape)
    layout = None if stated.layout is None else layout_named(stated.layout)
    many, is_documented = _check_shape(joints, layout, is_stack)
    count = joints.shape[0] if many else 1
    check_clips(path, count)
    dataset, labels = _classes(entries, count)
    fps = array_files.stated_rate(path, arrays)
    names = entries.each("names", count, str, int)
    takes = entries.each("take", count, str, int)
    performers = entries.each("performer", count, int)
    cameras = entries.each("camera", count, int)
    has_confidence = not many and "confidence" in arrays
    lengths = array_files.stated_lengths(arrays, joints) if many else None
    made = []
    for i, split in enumerate(entries.each("split", count, str)):
        if split and part_in(split) is None:
            raise BadFile(path, f"'split' has {split!r:.40}, not train, val or test")
        name = safe_name(str(names[i]) if names[i] is not None else f"{path.stem}_{i:05d}" if many else path.stem)
        take = "" if takes[i] in (None, "") else safe_name(str(takes[i]))
        index = i if many else None
        load = partial(_load, arrays, joints, index, stated, is_documented, fps, lengths[i] if lengths else None)
        documented = (
            partial(_as_documented, joints, index, stated)
            if is_documented and not has_confidence and not lengths
            else None
        )
        source = AutoDetected.alone(JointFile(path, load, documented))
        where = {"performer": performers[i], "camera": cameras[i], "group": part_in(split or "")}
        clip = Clip(name, dataset, take, labels[i], {"skeleton": path}, source.skeleton, source=source, **where)
        if take:
            split_key = f"{take} {clip.action}"
        elif many or names[i] is not None:
            split_key = name
        else:  # a file's name may be that of many others, as in ann/wave.npz and bob/wave.npz
            split_key = str(joints.checksum) if isinstance(joints, StoredArray) else name
        made.append(replace(clip, split_key=split_key))
    return made


def _stated(entries: _Entries, shape: tuple[int, ...]) -> Convention:
    """Give what a file's keys state of its joints."""
    values = {key: value.lower() for key in _CONVENTION_KEYS if (value := entries.one(key, str)) is not None}
    named = entries.one("layout", str)
    # A layout's name may lack its number of joints, as "mediapipe" does.
    in_full = [name for name in (f"{named}{length}".lower() for length in shape) if name in LAYOUTS]
    try:
        return Convention(next(iter(in_full), named) or array_files.stated_layout(entries.arrays), **values)
    except BadFile:
        raise
    except UserError as error:
        raise BadFile(entries.path, str(error)) from None


def numbered_classes(path: Path, labels: Sequence[int], labels_beside: Callable[[], list[int]] = list) -> DataSet:
    """The data set of a file that has only numbers for its classes. A text file beside it may have their names.

    `labels_beside` reads the labels of the other files that share those names.
    """
    if min(labels) < 0 or max(labels) >= MAX_CLASSES:
        raise BadFile(path, f"its labels run from {min(labels)} to {max(labels)}, not within 0 to {MAX_CLASSES - 1}")
    listing = next(filter(Path.is_file, map(path.with_name, _CLASS_LISTS)), None)
    if listing is None:
        names = tuple(f"class {number}" for number in range(max(labels) + 1))
        return _OneFile(KEY, _TITLE, names, USUAL_FPS, numbered=True)
    lines = map(str.strip, read_text(listing).split("\n"))
    names = tuple(line for line in lines if line and not line.startswith(("#", "//")))
    if len(set(names)) < len(names) or not max(labels) < len(names) <= MAX_CLASSES:
        raise BadFile(listing, f"must name each class once, a line for each, as {path.name} has label {max(labels)}")
    if len(names) == max(labels) + 2 and len(names) - 1 not in labels_beside():
        raise BadFile(
            listing,
            f"has {len(names)} names for the labels 0 to {max(labels)}, so {names[0]!r:.40} may be a heading; "
            "put # before the heading, or before the last name if no clip has that class",
        )
    return _OneFile(KEY, _TITLE, names, USUAL_FPS, listed=True)


def converted_clip(name: str, dataset: DataSet, label: int, file: JointFile, **fields: Any) -> Clip:
    """Make one of the user's own clips in a file of many, for `unite`."""
    source = AutoDetected.alone(file)
    files: Any = {"skeleton": file.path}
    return Clip(name, dataset, "", label, files, source.skeleton, split_key=name, source=source, **fields)


def _check_shape(joints: array_files.Array, layout: Layout | None, is_stack: bool) -> tuple[bool, bool]:
    """Tell whether an array holds several clips, and whether its axes are the documented ones of its layout."""
    path = joints.path
    shape = joints.shape
    if joints.dtype.kind not in "fiu":
        raise BadFile(path, f"'skeleton' holds {joints.dtype}, not numbers; pad clips with zeros to one length")
    if 0 in shape:
        raise BadFile(path, f"'skeleton' has shape {shape}, and so no joints")
    count = None if layout is None else len(layout.joints)
    has_documented_rank = len(shape) == 5 if is_stack else 3 <= len(shape) <= 5
    if has_documented_rank and shape[-2:] == (count, 3):
        if len(shape) > 3 and shape[-3] > MAX_PEOPLE:
            hint = "; several clips need five axes" if len(shape) == 4 else ""
            raise BadFile(
                path, f"'skeleton' of shape {shape} has {shape[-3]} people, and {MAX_PEOPLE} is the most{hint}"
            )
        check_frames(path, shape[1] if len(shape) == 5 else shape[0])
        return len(shape) == 5, True
    if len(shape) > 2 and shape[-2:] == (count, 2) and 3 not in shape[:2]:
        raise BadFile(path, f"'skeleton' of shape {shape} holds 2D keypoints, and 3D joints are needed")
    many = is_stack or array_files.holds_clips(shape, count)
    if layout and not array_files.may_be_one_clip(shape[1:] if many else shape, count):
        wanted = f"([clips,] frames, [people,] {count}, 3); without 'layout' it is auto-detected"
        raise BadFile(path, f"'skeleton' has shape {shape}; layout {layout.title} needs {wanted}")
    check_values(path, math.prod(shape[1:] if many else shape))
    return many, False


def _classes(entries: _Entries, count: int) -> tuple[_OneFile, list[int | None]]:
    """A file's data set, and each clip's index into its classes."""
    path = entries.path
    fps = entries.one("fps", int, float) or array_files.stated_rate(path, entries.arrays)
    if fps is not None and not 1 <= fps <= 1000:
        raise BadFile(path, f"'fps' is {fps}, not between 1 and 1000")
    listed = [str(name) for name in entries.all("classes", str, int)]
    if len(set(listed)) < len(listed):
        raise BadFile(path, f"'classes' has {Counter(listed).most_common(1)[0][0]!r:.40} more than once")
    label_key = "label" if "label" in entries.arrays else "labels"
    labels = [None if label in ("", -1) else label for label in entries.each(label_key, count, str, int)]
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
    dataset = _OneFile(
        KEY, _TITLE, tuple(classes), fps or USUAL_FPS, listed=bool(listed), numbered=numbers and not listed
    )
    return dataset, labels


def _load(
    arrays: Mapping[str, array_files.Array],
    joints: array_files.Array,
    index: int | None,
    stated: Convention,
    is_documented: bool,
    fps: float | None,
    frames: int | None,
    _: Override,
) -> StoredJoints:
    values = joints.values() if index is None else joints.row(index)
    if is_documented:
        stated = replace(stated, axes="T,J,C" if values.ndim == 3 else "T,P,J,C")
    confidence = array_files.stated_confidence(arrays, joints) if index is None else None
    return StoredJoints(
        values, stated, fps, confidence, is_padded=index is not None or not is_documented, frames=frames
    )


def _as_documented(stored: array_files.Array, index: int | None, stated: Convention) -> Skeleton | None:
    """Read a clip as metres with y up, or give None if its file or its body says otherwise."""
    if not stated.known().items() <= Convention(stated.layout, up="y", handedness="right", unit="m").known().items():
        return None
    layout = layout_named(str(stated.layout))
    joints = stored.values() if index is None else stored.row(index)
    joints = joints.reshape(len(joints), -1, len(layout.joints), 3)
    if index is not None:
        joints = slots.without_zero_padding(joints)
    skeleton = if_upright(people_as_given(joints, layout), is_up_stated=stated.up is not None)
    if skeleton is None or layout in _FIRST_LAYOUTS:
        return skeleton
    bodies = body_cues.sample_bodies(skeleton.joints, layout)
    if not len(bodies):
        return skeleton
    is_mirrored = not stated.handedness and body_cues.right_handedness(bodies, layout) < -0.5
    return None if is_mirrored or not (stated.unit or body_cues.is_true_to_life(bodies, layout)) else skeleton


def dataset_at(fps: float, rates: Collection[float], classes: tuple[str, ...]) -> DataSet:
    """Make the data set of own clips at one of some frame rates. Those at several cannot be trained on together."""
    title = f"{_TITLE} at {fps:g} fps" if len(rates) > 1 else _TITLE
    return DataSet(KEY, title, classes, fps, is_users_own=True)


def _groups(found: Sequence[Clip], overrides: Overrides, top_of: Callable[[Path], Path]) -> list[Group]:
    """Give each clip the group that reads it, which has those of the same suffix, override and frame rate."""
    paths = [clip.files["skeleton"] for clip in found]
    override_of = {path: overrides.at(path) for path in set(paths)}
    members: dict[tuple[str, Override, float], dict[Path, list[JointFile]]] = defaultdict(lambda: defaultdict(list))
    keys = []
    for clip, path in zip(found, paths, strict=True):
        assert isinstance(clip.source, AutoDetected)
        keys.append((path.suffix.lower(), override_of[path], override_of[path].fps or clip.dataset.fps))
        members[keys[-1]][path].append(clip.source.file)
    groups = {}
    for key, files in members.items():
        alike = Members(list(files.items()), _itself)
        groups[key] = Group(top_of(next(iter(files))), alike.sample(alike.places), *key[1:], members=alike)
    return [groups[key] for key in keys]


def _itself(_: Path, file: JointFile) -> JointFile:
    return file


def unite(found: Sequence[Clip], overrides: Overrides, top_of: Callable[[Path], Path]) -> list[Clip]:
    """The clips of any number of files with one class list, and with names and takes that do not collide.

    `top_of` gives the folder that was opened to find a file.
    """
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
    groups = _groups(found, overrides, top_of)
    rates = {group.fps for group in groups}
    datasets = {fps: dataset_at(fps, rates, classes) for fps in rates}

    repeats = Counter(clip.name.lower() for clip in found)
    clip_names = Names()
    take_names = Names()
    takes: dict[object, str] = {}
    seen: Counter[object] = Counter()
    united = []
    for clip, group in zip(found, groups, strict=True):
        assert isinstance(clip.dataset, _OneFile) and isinstance(clip.source, AutoDetected)
        label = None if clip.label is None else index[names_of[clip.dataset][clip.label]]
        folder = f"{clip.files['skeleton'].absolute().parent.name}_" if repeats[clip.name.lower()] > 1 else ""
        name = clip_names.fresh(safe_name(folder + clip.name))
        # Takes are often numbered anew for each performer and action, and a take has each camera once.
        performance = (clip.take_name, label, clip.performer) if clip.take_name else name
        seen[performance, clip.camera] += 1
        key = (performance, seen[performance, clip.camera])
        if key not in takes:
            takes[key] = take_names.fresh(clip.take_name or name)
        source = AutoDetected(clip.source.file, group)
        read: dict[str, Any] = {"source": source, "read_skeleton": source.skeleton}
        united.append(replace(clip, name=name, take_name=takes[key], label=label, dataset=datasets[group.fps], **read))
    return united
