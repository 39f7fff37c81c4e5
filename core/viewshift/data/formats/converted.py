"""A whole data set in a file, as other projects convert it: CTR-GCN's, SGN's, ST-GCN's, 2s-AGCN's and pyskl's forms.

What has NTU's joints and NTU's clip names, or else NTU's number of classes, is NTU. All else is the user's own.

Clips without names are called after their file, as in `NTU60_CS_test_00003`. SGN's `valid_x` stays on the training
side. `.npy` and uncompressed `.npz` files are memory-mapped; a pyskl file and a compressed `.npz` are loaded whole.
CTR-GCN's and pyskl's converters delete frames without a body, so such a clip can run ahead of its video.

In a user's own pyskl file, `frame_dir`, `label` and a single `split` are read. In CTR-GCN's and SGN's forms, labels are
one-hot or numbers. A `classes.txt` with exactly one name too many is refused, as its first line may be a heading.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.data.autodetect.clip_source import if_upright
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.overrides import Override
from viewshift.data.autodetect.stored_joints import JointFile, StoredJoints
from viewshift.data.discovery.clip_names import FILE_ENDING, PART, part_in, safe_name
from viewshift.data.formats import array_files, ntu, own, slots
from viewshift.data.io.arrays import StoredArray, Unrelated, in_npy
from viewshift.data.io.pickles import read_pickle
from viewshift.data.limits import check_bodies, check_clips, check_frames, check_values
from viewshift.data.tracking import as_float32
from viewshift.errors import BadFile
from viewshift.files import reading

NTU60 = replace(ntu.NTU, title="NTU RGB+D 60", classes=ntu.NTU.classes[:60])
DATA_FILE = re.compile(r"(.+)_data(_joint)?\.npy", re.IGNORECASE)
DERIVED_FILE = re.compile(r".+_data_.*(bone|motion).*\.npy", re.IGNORECASE)
LABEL_FILE = re.compile(r"(.+)_label\.pkl", re.IGNORECASE)

Rows = array_files.Array  # an array with a row for each clip


@dataclass(frozen=True)
class _Part:
    """The keys of one part of a file's clips, and the side of the split that they are on."""

    name: str
    joints: str
    labels: str
    side: str | None


def row_clips(path: Path, arrays: Mapping[str, Rows]) -> list[Clip]:
    """List the clips of arrays (N, T, people * joints * 3) with labels, under CTR-GCN's keys or the VA authors'."""
    # The VA authors and SGN cut `valid_x` from the training side.
    has_test = "test_x" in arrays and arrays["test_x"].shape[:1] != (0,)
    parts = [
        *(_Part(name, f"x_{name}", f"y_{name}", part_in(name)) for name in ("train", "val", "test")),
        _Part("train", "x", "y", "train" if has_test or "valid_x" in arrays else None),
        _Part("valid", "valid_x", "valid_y", "train" if has_test else "test"),
        _Part("test", "test_x", "test_y", "test"),
    ]
    keys = [repr(part.joints) for part in parts if part.joints in arrays]
    parts = [part for part in parts if part.joints in arrays and arrays[part.joints].shape[:1] != (0,)]
    if not parts:
        raise BadFile(path, f"{' and '.join(keys)} hold no clips")
    labels = {part: _row_labels(path, arrays, part) for part in parts}
    widths = {arrays[part.labels].shape[1:] for part in parts}
    is_ntu = widths <= {(60,), (120,)} and all(arrays[part.joints].shape[2:] == (150,) for part in parts)
    if is_ntu:
        dataset = NTU60 if widths == {(60,)} else ntu.NTU
    else:
        last_classes = [width[0] - 1 for width in widths if width]
        dataset = own.numbered_classes(path, [*last_classes, *(label for some in labels.values() for label in some)])
    note = "centred on the main actor's first frame; the converter left out frames without a body"
    made = []
    for part in parts:
        x = arrays[part.joints]
        for index, label in enumerate(labels[part]):
            name = f"{safe_name(path.stem)}_{part.name}_{index:05d}"
            if is_ntu:
                read = partial(_read_row, x, index)
                made.append(Clip(name, dataset, name, label, {"skeleton": path}, read, group=part.side, note=note))
            else:
                file = JointFile(path, partial(_stored_row, x, index, Convention()))
                made.append(own.converted_clip(name, dataset, label, file, group=part.side))
    return made


def _row_labels(path: Path, arrays: Mapping[str, Rows], part: _Part) -> list[int]:
    """Check one part's joints, and read its labels, which are one-hot or numbers."""
    x = arrays[part.joints]
    y = arrays.get(part.labels)
    per_frame = math.prod(x.shape[2:])
    if x.dtype.kind != "f" or per_frame < 36 or (per_frame % 3 and not array_files.may_be_one_clip(x.shape[1:])):
        raise Unrelated(path, f"{part.joints!r} is {x.dtype} of shape {x.shape}, not floats as (clips, frames, 150)")
    check_clips(path, x.shape[0])
    check_frames(path, x.shape[1])
    check_values(path, math.prod(x.shape[1:]))
    if (
        y is None
        or y.dtype.kind not in "biuf"
        or y.shape[:1] != x.shape[:1]
        or y.shape[1:] > (own.MAX_CLASSES,)
        or len(y.shape) > 2
    ):
        raise BadFile(path, f"{part.labels!r} must have a label for each of {x.shape[0]} clips, one-hot or as a number")
    values = np.asarray(y.values()).reshape(x.shape[0], -1)
    if values.shape[1] == 1:
        if not (np.abs(values) < own.MAX_CLASSES).all() or (values % 1).any():
            raise BadFile(path, f"{part.labels!r} has labels that are not the numbers of classes")
        return values[:, 0].astype(int).tolist()
    wrong = np.flatnonzero((values != 0).sum(1) != 1)
    if len(wrong):
        raise BadFile(path, f"row {wrong[0]} of {part.labels!r} is not one-hot")
    return (values != 0).argmax(1).tolist()


def _stored_row(rows: Rows, index: int, stated: Convention, _: Override) -> StoredJoints:
    return StoredJoints(rows.row(index), stated, is_padded=True)


def _read_row(x: Rows, index: int) -> Skeleton:
    return slots.centred_people(x.row(index).reshape(-1, 2, 25, 3))


def npy_clips(path: Path) -> list[Clip]:
    """List the clips of `<part>_data[_joint].npy` (N, 3, T, J, P), named and labelled by `<part>_label.pkl`."""
    match = DATA_FILE.fullmatch(path.name)
    assert match is not None
    data = in_npy(path)
    if len(data.shape) != 5 or data.shape[1] not in (3, 4) or data.dtype.kind != "f" or 0 in data.shape:
        cause = f"holds {data.dtype} of shape {data.shape}, not floats as (clips, 3, frames, joints, people)"
        if len(data.shape) == 5 and data.shape[1] == 2:
            cause += ": these are 2D keypoints"
        raise Unrelated(path, cause)
    check_values(path, math.prod(data.shape[1:]))
    check_clips(path, data.shape[0])
    check_frames(path, data.shape[2])
    check_bodies(path, 0, data.shape[4])
    names, labels = _read_labels(_beside(path, f"{match[1]}_label.pkl"), data)

    has_ntus_joints = data.shape[1::2] == (3, 25)
    pinned, turned = _what_was_done(_bodies(data, index) for index in range(len(names)) if has_ntus_joints)
    note = _pinned_note(turned) if pinned else "converted to an array, which drops the body IDs"
    shared: dict[str, Any] = {"group": part_in(match[1]), "aligned": turned, "note": note}
    reads = [partial(_read_bodies, data, index, pinned, turned) for index in range(len(names))]
    matches = [ntu.NAME.search(name) for name in names]
    if has_ntus_joints and all(matches):
        return [
            _named(m[0], read, files={"skeleton": path}, **shared) for m, read in zip(matches, reads, strict=True) if m
        ]
    dataset = own.numbered_classes(path, labels, partial(_labels_beside, path))
    clips = []
    for index, (stored_name, label, read) in enumerate(zip(names, labels, reads, strict=True)):
        name = safe_name(FILE_ENDING.sub("", stored_name) or f"{match[1]}_{index:05d}")
        load = partial(_stored_row, data, index, Convention(axes="C,T,J,P"))
        file = JointFile(path, load, partial(_if_upright, read) if has_ntus_joints else None)
        clips.append(own.converted_clip(name, dataset, label, file, **shared))
    return clips


def _labels_beside(path: Path) -> list[int]:
    """Read the labels of all the parts in a file's folder. One part may lack a class."""
    labels = []
    for other in path.parent.iterdir():
        if LABEL_FILE.fullmatch(other.name):
            with suppress(BadFile, TypeError, ValueError, OverflowError):
                _, numbers = read_pickle(other)
                labels += [int(label) for label in numbers]
    return labels


def _if_upright(read: Callable[[], Skeleton]) -> Skeleton | None:
    return if_upright(read())


def npy_clips_as_ntu(path: Path) -> list[Clip]:
    """List arrays that lack NTU's clip names as 0.2.0 did: named by their rows, with their labels taken to be NTU's.

    Gives no clips if a label is beyond NTU's.
    """
    match = DATA_FILE.fullmatch(path.name)
    assert match is not None
    data = in_npy(path)
    _, labels = _read_labels(_beside(path, f"{match[1]}_label.pkl"), data)
    if max(labels) >= len(ntu.NTU.classes) or data.shape[1::2] != (3, 25):
        return []
    dataset = NTU60 if max(labels) < len(NTU60.classes) else ntu.NTU
    pinned, turned = _what_was_done(_bodies(data, index) for index in range(len(labels)))
    clips = []
    for index, label in enumerate(labels):
        name = f"{safe_name(match[1])}_{index:05d}"
        read = partial(_read_bodies, data, index, pinned, turned)
        clips.append(
            Clip(name, dataset, name, label, {"skeleton": path}, read, group=part_in(match[1]), aligned=turned)
        )
    return clips


def _what_was_done(clips: Iterable[np.ndarray]) -> tuple[bool, bool]:
    """Whether clips (T, P, 25, 3) were pinned, and whether turned too. No file says so, but a few clips' values do."""
    sample = list(islice((joints for joints in islice(clips, 100) if joints[:, :1].any()), 5))
    pinned = bool(sample) and all(map(slots.is_pinned, sample))
    return pinned, pinned and 2 * sum(map(slots.is_turned, sample)) > len(sample)


def _pinned_note(turned: bool) -> str:
    note = "centred on the main actor in every frame"
    return f"{note} and turned to face the camera" if turned else note


def data_beside(labels: Path) -> Path:
    """The joints that belong to a `<part>_label.pkl`."""
    part = labels.name[: -len("_label.pkl")]
    for name in (f"{part}_data.npy", f"{part}_data_joint.npy"):
        data = _beside(labels, name)
        if data.is_file():
            return data
    raise Unrelated(labels, f"holds labels only, and neither {part}_data_joint.npy nor {part}_data.npy is beside it")


def _beside(path: Path, name: str) -> Path:
    """The file of that name in the same folder, in whatever letter case it has."""
    if path.with_name(name).exists():
        return path.with_name(name)
    return next((other for other in path.parent.glob("*") if other.name.lower() == name.lower()), path.with_name(name))


def derived(path: Path) -> list[Clip]:
    """Refuse a file of bones or motion, and name the file to open instead."""
    raise Unrelated(path, "holds bones or motion, not joint positions; open the _data_joint.npy it was made from")


def _read_labels(path: Path, data: StoredArray) -> tuple[list[str], list[int]]:
    if not path.is_file():
        kind = BadFile if array_files.may_be_one_clip(data.shape[1:]) else Unrelated
        raise kind(data.path, f"its names and labels should be beside it in {path.name}")
    content = read_pickle(path)
    try:
        names, labels = content
        names = [_text(name) for name in names]
        labels = [int(label) for label in labels]
    except (TypeError, ValueError, OverflowError):
        raise BadFile(path, "is not a pair of lists, (names, labels)") from None
    if not len(names) == len(labels) == data.shape[0]:
        counts = f"{len(names)} names and {len(labels)} labels"
        raise BadFile(path, f"has {counts}, but {data.path.name} has {data.shape[0]} clips")
    return names, labels


def _bodies(data: StoredArray, index: int) -> np.ndarray:
    """(T, P, 25, 3) as stored."""
    return as_float32(data.values()[index].transpose(1, 3, 2, 0))


def _read_bodies(data: StoredArray, index: int, pinned: bool, turned: bool) -> Skeleton:
    joints = _bodies(data, index)
    return slots.pinned_people(joints, turned) if pinned else slots.ntu_people(joints)


def pyskl_clips(path: Path) -> list[Clip]:
    """List the clips of pyskl's `annotations`, each a `frame_dir` and a `keypoint` (P, T, 25, 3) in metres."""
    _check_looks_like_pyskl(path)
    content = read_pickle(path)
    if isinstance(content, list):  # MMAction2 once wrote a bare list for each part
        content = {"annotations": content}
    if not isinstance(content, dict) or not isinstance(content.get("annotations"), list):
        raise Unrelated(path, "a pickle without pyskl's list of 'annotations'")
    entries = _annotations(path, content["annotations"])
    matches = [ntu.NAME.search(name) for name, _ in entries]
    is_ntu = all(matches) and all(entry["keypoint"].shape[2] == 25 for _, entry in entries)
    sides = _sides(path, content.get("split") or {}, _ntu_name if is_ntu else str)
    group = None if content.get("split") else part_in(path.stem)
    if not is_ntu:
        return _own_pyskl_clips(path, entries, sides, group)
    named = [(_ntu_name(name), np.asarray(entry["keypoint"])) for name, entry in entries]
    pinned, turned = _what_was_done(joints.swapaxes(0, 1) for _, joints in named)
    note = "the converter left out frames without a body, so the skeleton may be out of step with the video"
    if pinned:  # by MMAction2 0.x
        note = _pinned_note(turned)
    shared: dict[str, Any] = {"files": {"skeleton": path}, "aligned": turned, "note": note}
    clips = []
    for name, joints in named:
        read = partial(_read_keypoints, path, joints, pinned, turned)
        clips.append(_named(name, read, group=sides.get(name.upper(), group), **shared))
    return clips


def _annotations(path: Path, annotations: list[Any]) -> list[tuple[str, dict[str, Any]]]:
    """Check pyskl's entries, and give each with its clip's name."""
    check_clips(path, len(annotations))
    entries: list[tuple[str, dict[str, Any]]] = []
    for index, entry in enumerate(annotations):
        if entry is None:  # what pyskl writes for a clip without a body
            continue
        name = _text(entry.get("frame_dir")) if isinstance(entry, dict) else ""
        if not name:
            raise BadFile(path, f"annotation {index} has no clip name as its 'frame_dir'")
        joints = entry.get("keypoint")
        if not isinstance(joints, np.ndarray) or joints.dtype.kind != "f":
            raise BadFile(path, f"{name:.40} has no 'keypoint' array of floats")
        if joints.shape[3:] != (3,):
            kind = BadFile if entries else Unrelated
            hint = ": these are 2D keypoints" if joints.shape[3:] == (2,) else ""
            raise kind(
                path, f"'keypoint' of {name:.40} has shape {joints.shape}, not (people, frames, joints, 3){hint}"
            )
        entries.append((name, entry))
    return entries


def _own_pyskl_clips(
    path: Path, entries: list[tuple[str, dict[str, Any]]], sides: Mapping[str, str | None], group: str | None
) -> list[Clip]:
    for name, entry in entries:
        if not isinstance(entry.get("label"), int):
            raise BadFile(path, f"{name:.40} has no whole number as its 'label'")
    dataset = own.numbered_classes(path, [entry["label"] for _, entry in entries])
    clips = []
    for name, entry in entries:
        file = JointFile(
            path, partial(_stored_keypoints, path, np.asarray(entry["keypoint"]), entry.get("keypoint_score"))
        )
        clip_name = safe_name(FILE_ENDING.sub("", name))
        clips.append(own.converted_clip(clip_name, dataset, entry["label"], file, group=sides.get(name, group)))
    return clips


def _stored_keypoints(path: Path, joints: np.ndarray, scores: object, _: Override) -> StoredJoints:
    check_frames(path, joints.shape[1])
    check_bodies(path, 0, len(joints))
    confidence = None
    if isinstance(scores, np.ndarray) and scores.shape == joints.shape[:3] and scores.dtype.kind == "f":
        confidence = np.asarray(scores).swapaxes(0, 1)
    return StoredJoints(joints, Convention(axes="P,T,J,C"), confidence=confidence)


def _check_looks_like_pyskl(path: Path) -> None:
    """A pickle can only be read whole, so judge by the words near its start whether it is worth that."""
    with reading(path, "a pickle"), path.open("rb") as file:
        start = file.read(200_000)
        if re.search(rb"split|annotations|frame_dir", start):
            start += file.read(16_000_000)  # the lists of names come first
    has_ntus_names = re.search(ntu.NAME.pattern.encode(), start[:200_000]) and re.search(rb"split|annotations", start)
    if b"frame_dir" not in start and not has_ntus_names:
        raise Unrelated(path, "not pyskl's annotations, nor a <part>_label.pkl")
    if b"keypoint_score" in start and has_ntus_names:
        raise Unrelated(path, "holds 2D keypoints; the 3D joints are in pyskl's ntu60_3danno.pkl or ntu120_3danno.pkl")


def _ntu_name(text: str) -> str:
    match = ntu.NAME.search(text)
    return match[0].upper() if match else ""


def _sides(path: Path, split: object, name_in: Callable[[str], str]) -> dict[str, str | None]:
    """The side of each clip, if `split` is one split. Of several, the user picks one by its protocol's name."""
    if not isinstance(split, dict) or not all(isinstance(v, list | tuple) for v in split.values()):
        raise BadFile(path, "'split' is not a dict of lists of clip names")
    if len({PART.sub("", _text(key)) for key in split}) > 1:
        return {}
    sides: dict[str, str | None] = {}
    for key, names in split.items():
        side = part_in(_text(key))
        for name in filter(None, (name_in(_text(name)) for name in names)):
            if sides.setdefault(name, side) != side:
                raise BadFile(path, f"'split' puts {name:.40} on both sides")
    return sides


def _read_keypoints(path: Path, joints: np.ndarray, pinned: bool, turned: bool) -> Skeleton:
    check_frames(path, joints.shape[1])
    check_bodies(path, 0, len(joints))
    by_frame = joints.swapaxes(0, 1)
    return slots.pinned_people(by_frame, turned) if pinned else slots.ntu_people(by_frame)


def _named(name: str, read: Callable[[], Skeleton], **fields: Any) -> Clip:
    return Clip(dataset=ntu.NTU, read_skeleton=read, **ntu.name_fields(name), **fields)


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode("latin1")
    return str(value) if isinstance(value, str) else ""
