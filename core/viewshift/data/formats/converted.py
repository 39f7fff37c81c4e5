"""NTU as other projects convert it, a whole data set to a file: CTR-GCN's, ST-GCN's, 2s-AGCN's and pyskl's forms."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.data import slots
from viewshift.data.clip_names import PART, part_in, safe_name
from viewshift.data.formats import ntu, own
from viewshift.data.io.arrays import StoredArray, Unrelated, in_npy
from viewshift.data.io.hdf5 import Hdf5Array
from viewshift.data.io.pickles import read_pickle
from viewshift.data.limits import check_bodies, check_clips, check_frames
from viewshift.data.tracking import as_float32
from viewshift.errors import BadFile
from viewshift.files import reading

NTU60 = replace(ntu.NTU, title="NTU RGB+D 60", classes=ntu.NTU.classes[:60])
DATA_FILE = re.compile(r"(.+)_data(_joint)?\.npy", re.IGNORECASE)
DERIVED_FILE = re.compile(r".+_data_.*(bone|motion).*\.npy", re.IGNORECASE)
_FILE_ENDING = re.compile(r"\.(skeleton|npy|json|txt|csv|avi|mp4)$", re.IGNORECASE)
LABEL_FILE = re.compile(r"(.+)_label\.pkl", re.IGNORECASE)

Rows = StoredArray | Hdf5Array  # an array with a row for each clip


@dataclass(frozen=True)
class _Part:
    """The keys of one part of a file's clips, and the side of the split that they are on."""

    name: str
    joints: str
    labels: str
    side: str | None


def npz_clips(path: Path, arrays: Mapping[str, Rows]) -> list[Clip]:
    """List the clips of CTR-GCN's `x_train` (N, T, 150) with one-hot `y_train`, and of the other parts."""
    parts = [_Part(name, f"x_{name}", f"y_{name}", part_in(name)) for name in ("train", "val", "test")]
    return _row_clips(path, arrays, parts)


def hdf5_clips(path: Path, arrays: Mapping[str, Rows]) -> list[Clip]:
    """List the same rows as the VA-LSTM authors and SGN name them. They cut `valid_x` from the training side."""
    has_test = "test_x" in arrays and arrays["test_x"].shape[:1] != (0,)
    parts = [
        _Part("train", "x", "y", "train"),
        _Part("valid", "valid_x", "valid_y", "train" if has_test else "test"),
        _Part("test", "test_x", "test_y", "test"),
    ]
    return _row_clips(path, arrays, parts)


def _row_clips(path: Path, arrays: Mapping[str, Rows], parts: list[_Part]) -> list[Clip]:
    made: list[Clip] = []
    note = "centred on the main actor's first frame; the converter left out frames without a body"
    for part in parts:
        x = arrays.get(part.joints)
        y = arrays.get(part.labels)
        if x is None or x.shape[:1] == (0,):
            continue
        if len(x.shape) != 3 or x.shape[2] != 150 or x.dtype.kind != "f":
            raise Unrelated(
                path, f"{part.joints!r} is {x.dtype} of shape {x.shape}, not NTU's floats (clips, frames, 150)"
            )
        check_clips(path, x.shape[0])
        check_frames(path, x.shape[1])
        if y is None or y.dtype.kind not in "biuf" or y.shape not in ((x.shape[0], 60), (x.shape[0], 120)):
            raise BadFile(path, f"{part.labels!r} must be one-hot labels of shape ({x.shape[0]}, 60 or 120)")
        hot = np.asarray(y.values())
        wrong = np.flatnonzero((hot != 0).sum(1) != 1)
        if len(wrong):
            raise BadFile(path, f"row {wrong[0]} of {part.labels!r} is not one-hot")
        dataset = NTU60 if y.shape[1] == 60 else ntu.NTU
        for index, label in enumerate((hot != 0).argmax(1).tolist()):
            name = f"{safe_name(path.stem)}_{part.name}_{index:05d}"
            read = partial(_read_row, x, index)
            made.append(Clip(name, dataset, name, label, {"skeleton": path}, read, group=part.side, note=note))
    if not made:
        raise BadFile(path, f"{parts[0].joints!r} and {parts[-1].joints!r} hold no clips")
    return made


def _read_row(x: Rows, index: int) -> Skeleton:
    return slots.centred_people(x.row(index).reshape(-1, 2, 25, 3))


def npy_clips(path: Path) -> list[Clip]:
    """List the clips of `<part>_data[_joint].npy` (N, 3, T, 25, P), named and labelled by `<part>_label.pkl`."""
    match = DATA_FILE.fullmatch(path.name)
    assert match is not None
    data = in_npy(path)
    if len(data.shape) != 5 or data.shape[1::2] != (3, 25) or data.dtype.kind != "f" or 0 in data.shape:
        raise Unrelated(path, f"holds {data.dtype} of shape {data.shape}, not NTU's floats (clips, 3, frames, 25, 2)")
    check_clips(path, data.shape[0])
    check_frames(path, data.shape[2])
    check_bodies(path, 0, data.shape[4])
    names, labels = _read_labels(_beside(path, f"{match[1]}_label.pkl"), data)

    pinned, turned = _what_was_done(_bodies(data, index) for index in range(len(names)))
    note = _pinned_note(turned) if pinned else "converted to an array, which drops the body IDs"
    shared: dict[str, Any] = {"files": {"skeleton": path}, "group": part_in(match[1]), "aligned": turned, "note": note}
    reads = [partial(_read_bodies, data, index, pinned, turned) for index in range(len(names))]
    matches = [ntu.NAME.search(name) for name in names]
    if all(matches):
        return [_named(m[0], read, **shared) for m, read in zip(matches, reads, strict=True) if m]
    dataset = own.numbered_classes(path, labels)
    clips = []
    for index, (stored_name, label, read) in enumerate(zip(names, labels, reads, strict=True)):
        name = safe_name(_FILE_ENDING.sub("", stored_name) or f"{match[1]}_{index:05d}")
        checked = partial(own.checked, path, name, read)
        clips.append(Clip(name, dataset, "", label, read_skeleton=checked, split_key=name, **shared))
    return clips


def npy_clips_as_ntu(path: Path) -> list[Clip]:
    """List arrays that lack NTU's clip names as 0.2.0 did: named by their rows, with their labels taken to be NTU's.

    Gives no clips if a label is beyond NTU's.
    """
    match = DATA_FILE.fullmatch(path.name)
    assert match is not None
    data = in_npy(path)
    _, labels = _read_labels(_beside(path, f"{match[1]}_label.pkl"), data)
    if max(labels) >= len(ntu.NTU.classes):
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
        raise BadFile(data.path, f"its names and labels should be beside it in {path.name}")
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
    sides = _sides(path, content.get("split") or {})
    group = None if content.get("split") else part_in(path.stem)
    named: list[tuple[str, np.ndarray]] = []
    for index, entry in enumerate(content["annotations"]):
        if entry is None:  # what pyskl writes for a clip without a body
            continue
        match = ntu.NAME.search(_text(entry.get("frame_dir"))) if isinstance(entry, dict) else None
        if match is None:
            raise BadFile(path, f"annotation {index} has no NTU clip name as its 'frame_dir'")
        joints = entry.get("keypoint")
        if not isinstance(joints, np.ndarray) or joints.dtype.kind != "f":
            raise BadFile(path, f"{match[0]} has no 'keypoint' array of floats")
        if joints.shape[2:] != (25, 3):
            kind = BadFile if named else Unrelated
            hint = ": these are 2D keypoints" if joints.shape[3:] == (2,) else ""
            raise kind(path, f"'keypoint' of {match[0]} has shape {joints.shape}, not (people, frames, 25, 3){hint}")
        named.append((match[0], np.asarray(joints)))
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


def _check_looks_like_pyskl(path: Path) -> None:
    """A pickle can only be read whole, so judge by the words near its start whether it is worth that."""
    with reading(path, "a pickle"), path.open("rb") as file:
        start = file.read(200_000)
        if not (re.search(rb"split|annotations|frame_dir", start) and re.search(ntu.NAME.pattern.encode(), start)):
            raise Unrelated(path, "not pyskl's annotations of NTU clips, nor a <part>_label.pkl")
        if b"keypoint_score" in start + file.read(16_000_000):  # the lists of names come first
            raise Unrelated(
                path, "holds 2D keypoints; the 3D joints are in pyskl's ntu60_3danno.pkl or ntu120_3danno.pkl"
            )


def _sides(path: Path, split: object) -> dict[str, str | None]:
    """The side of each clip, if `split` is one split. Of several, the user picks one by its protocol's name."""
    if not isinstance(split, dict) or not all(isinstance(v, list | tuple) for v in split.values()):
        raise BadFile(path, "'split' is not a dict of lists of clip names")
    if len({PART.sub("", _text(key)) for key in split}) > 1:
        return {}
    sides: dict[str, str | None] = {}
    for key, names in split.items():
        side = part_in(_text(key))
        for match in filter(None, (ntu.NAME.search(_text(name)) for name in names)):
            if sides.setdefault(match[0].upper(), side) != side:
                raise BadFile(path, f"'split' puts {match[0]} on both sides")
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
