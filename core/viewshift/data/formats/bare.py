"""Files that hold one clip's joints and little else: arrays, tables, NTU's text under any name, and motion capture."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.answers import laid_over
from viewshift.data.formats import bvh, c3d, joint_table, ntu, ntu_text
from viewshift.data.formats.capture import Capture
from viewshift.data.io.arrays import StoredArray, Unrelated, in_npy, in_npz
from viewshift.data.io.hdf5 import Hdf5Array, in_hdf5
from viewshift.data.io.matlab import MatlabArray, in_matlab
from viewshift.data.io.text import first_lines
from viewshift.data.limits import check_frames, check_values
from viewshift.data.stored_joints import JointFile, StoredJoints
from viewshift.data.worked_out import if_upright
from viewshift.errors import BadFile
from viewshift.geometry import array_axes, two_bodies
from viewshift.geometry.conventions import Convention
from viewshift.geometry.layouts import LAYOUTS, NTU25, layout_named
from viewshift.geometry.work_out import work_out

Array = StoredArray | Hdf5Array | MatlabArray

# Where a file has several arrays that may be joints, the first of these keys is taken.
_JOINT_KEYS = (
    *("skeleton", "joints", "joints3d", "joints_3d", "keypoints3d", "keypoints_3d", "keypoints", "keypoint"),
    *("positions_3d", "positions", "pose3d", "poses_3d", "reconstruction"),
    *("pose_world_landmarks", "world_landmarks", "landmarks", "data"),
)
_OWN_KEYS = frozenset(["label", "labels", "classes", "performer", "take", "split", "up", "unit", "handedness"])
_RATE_KEYS = ("fps", "frame_rate", "framerate", "mocap_framerate")
_CONFIDENCE_KEYS = ("confidence", "visibility", "keypoint_score", "keypoint_scores", "scores")
_DIGITS = re.compile(rb"(?<![\w.])\d[\d.]*")
_FEWEST_VALUES = 24  # of a body


def arrays_in(path: Path) -> Mapping[str, Array] | None:
    """Describe the arrays of a file by their keys, or give None for a kind of file that has none."""
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return {"joints": in_npy(path)}
    lister = {".npz": in_npz, ".mat": in_matlab, ".h5": in_hdf5, ".hdf5": in_hdf5}.get(suffix)
    return lister(path) if lister else None


def form_of(path: Path, arrays: Mapping[str, Array]) -> Literal["rows", "own", "stack", "bare"]:
    """Tell what a file's arrays are: CTR-GCN's "rows", viewshift's "own" form, a "stack" of bare clips, or one "bare".

    Raises:
        Unrelated: If they are none of these.
    """
    has_rows_and_labels = arrays.keys() >= {"x", "y"} and len(arrays["x"].shape) > 2 >= len(arrays["y"].shape)
    if has_rows_and_labels or arrays.keys() & {"x_train", "x_test", "test_x"}:
        return "rows"
    is_npz = path.suffix.lower() == ".npz"
    if is_npz and "layout" in arrays and not arrays.keys() >= {"model", "transformed"}:
        return "own"
    if is_npz and "model" in arrays:  # a prediction has a `skeleton` and a `layout` too
        raise Unrelated(path, "holds a model's output, not clips; open the data that it was made from")
    shape = joints_among(path, arrays).shape
    if is_npz and arrays.keys() & _OWN_KEYS and has_axis_of_coordinates(shape):
        return "own"
    return "stack" if holds_clips(shape) else "bare"


def joints_among(path: Path, arrays: Mapping[str, Array]) -> Array:
    """Choose the array that holds the joints, by its key or else by its shape."""
    numeric = {
        key.lower(): array
        for key, array in arrays.items()
        if array.dtype.kind in "fiu" and len(array.shape) > 1 and math.prod(array.shape) >= _FEWEST_VALUES
    }
    likely = {key: array for key, array in numeric.items() if may_be_one_clip(array.shape) or holds_clips(array.shape)}
    for choice in (likely, numeric):
        key = next((key for key in _JOINT_KEYS if key in choice), None)
        if key or len(choice) == 1:
            return choice[key or next(iter(choice))]
    if likely:
        raise Unrelated(path, f"has several arrays that may be joints ({', '.join(likely)[:100]}); name one 'joints'")
    if any(array.dtype.hasobject for array in arrays.values()):
        raise Unrelated(path, "holds Python objects, and no array of joints; save plain numbers")
    shapes = ", ".join(f"{key!r} {array.shape}" for key, array in arrays.items())
    raise Unrelated(path, f"holds no array of joints at its top level; it has {shapes[:100] or 'none there'}")


def may_be_one_clip(shape: tuple[int, ...], joints: int | None = None) -> bool:
    """Whether an array of this shape can be one clip with so many joints, or by default of any known layout."""
    counts = {joints} if joints else {len(layout.joints) for layout in LAYOUTS.values()}
    orders = array_axes.orders_for(shape)
    return any(any(array_axes.sizes_for(shape, axes, count)) for axes in orders for count in counts)


def holds_clips(shape: tuple[int, ...], joints: int | None = None) -> bool:
    """Whether an array of this shape has a clip in each place of its first axis."""
    if sum(length > 1 for length in shape) == 5:
        return True
    if len(shape) < 3 or not may_be_one_clip(shape[1:], joints):
        return False
    # Three or more whole motions are clips. As people of one clip, all but two of them would be dropped.
    is_whole_motion = 3 in shape[1:] and sum(length > array_axes.MAX_SLOTS for length in shape[1:]) == 2
    return (shape[0] > 2 and is_whole_motion) or not may_be_one_clip(shape, joints)


def is_stack_after_all(path: Path, arrays: Mapping[str, Array], answered: Convention) -> bool:
    """Whether an array with the shape of one clip holds several: the user says so, or its two bodies do."""
    shape = joints_among(path, arrays).shape
    if ntu.NAME.match(path.name):
        return False
    if answered.axes:
        return array_axes.has_clips(array_axes.fitted_to(shape, answered.axes))
    if len(shape) < 3 or shape[0] != 2:
        return False
    stored = _read_array(path)
    readings = work_out(stored.values, laid_over(answered, stored.stated)).readings
    if not readings or not all(two_bodies.as_clips(stored.values, reading) for reading in readings):
        return False
    return two_bodies.stand_in_each_other(stored.values, readings[0])


def stated_rate(path: Path, arrays: Mapping[str, Array]) -> float | None:
    for key, array in arrays.items():
        if key.lower() in _RATE_KEYS and math.prod(array.shape) == 1 and array.dtype.kind in "fiu":
            fps = float(array.values().item())
            if not 1 <= fps <= 1000:
                raise BadFile(path, f"{key!r} is {fps:g}, not between 1 and 1000")
            return fps
    return None


def stated_layout(arrays: Mapping[str, Array]) -> str | None:
    """Give the layout that the keys `joint_names` and, if there is one, `parents` describe."""
    small = {key: array for key, array in arrays.items() if len(array.shape) == 1 and array.shape[0] <= 1000}
    if "joint_names" not in small or small["joint_names"].dtype.kind not in "SU":
        return None
    names = small["joint_names"].values().astype(str).tolist()
    return joint_table.layout_by_names(names, small["parents"].values().tolist() if "parents" in small else None)


def stated_confidence(arrays: Mapping[str, Array], joints: Array) -> np.ndarray | None:
    """Read the confidences that a file keeps beside joints of shape (frames, [people,] joints, 3)."""
    if joints.shape[-1] != 3 or joints.shape[0] <= max(joints.shape[1:-2], default=0):
        return None
    for key in _CONFIDENCE_KEYS:
        if key in arrays and arrays[key].shape == joints.shape[:-1] and arrays[key].dtype.kind in "biuf":
            return arrays[key].values().astype(np.float32)
    return None


def _read_array(path: Path) -> StoredJoints:
    arrays = arrays_in(path)
    assert arrays is not None
    if form_of(path, arrays) != "bare":  # only a few of many files are looked into on opening
        raise BadFile(path, "left out: it is in another form than the many files beside it; open it by itself")
    array = joints_among(path, arrays)
    check_values(path, math.prod(array.shape))
    if has_axis_of_coordinates(array.shape):  # so its longest axis is that of the frames
        check_frames(path, max(array.shape))
    return StoredJoints(
        array.values(),
        Convention(stated_layout(arrays)),
        stated_rate(path, arrays),
        stated_confidence(arrays, array),
        is_padded=len(array.shape) > 3,
        may_be_clips=not ntu.NAME.match(path.name),
    )


def _is_ntu_text(path: Path) -> bool:
    """Whether a file starts as NTU's text does, with a line that counts the frames and one that counts bodies."""
    start = first_lines(path)[:2]
    return path.suffix.lower() == ".skeleton" or (len(start) == 2 and all(line.strip().isdigit() for line in start))


def _read_text(path: Path) -> StoredJoints:
    if not _is_ntu_text(path):
        return joint_table.read(path)
    skeleton = ntu_text.read_skeleton(path)
    confidence = None if skeleton.inferred is None else (~skeleton.inferred).astype(np.float32)
    return StoredJoints(skeleton.joints, Convention(NTU25.name, "T,P,J,C"), confidence=confidence)


def _as_ntus_text(path: Path) -> Skeleton | None:
    return if_upright(ntu_text.read_skeleton(path)) if _is_ntu_text(path) else None


def _read_capture(read: Callable[[Path], Capture], path: Path) -> StoredJoints:
    capture = read(path)
    return StoredJoints(capture.joints, capture.stated, capture.fps, note=capture.note)


# The suffixes of such files, each with what reads it.
READERS: dict[str, Callable[[Path], StoredJoints]] = {
    **dict.fromkeys(("npy", "npz", "mat", "h5", "hdf5"), _read_array),
    **dict.fromkeys(("csv", "tsv"), joint_table.read),
    **dict.fromkeys(("txt", "skeleton"), _read_text),
    "bvh": partial(_read_capture, bvh.read),
    "c3d": partial(_read_capture, c3d.read),
}


def look_into(path: Path, answered: Convention, is_asked_for: bool = False) -> float | None:
    """Check that a file holds joints, sound or not, and give the frame rate that it states.

    Raises:
        Unrelated: If it holds something else, such as scores, features or prose. A table of numbers that the user
            asked for is let through, to be refused with the reason that its joints do not fit.
    """
    if _is_always_joints(path):
        return _rate_in_header(path)
    stored = _read_unless_prose(path, READERS[path.suffix[1:].lower()])
    if not is_asked_for:
        refuse_features(path, stored.values, laid_over(answered, stored.stated))
    return stored.fps


def refuse_features(path: Path, values: np.ndarray, stated: Convention) -> None:
    """Raise `Unrelated` for one clip's numbers if neither their shape nor a body in them shows that they are joints."""
    if not has_axis_of_coordinates(values.shape):
        verdict = work_out(values, replace(stated, axes=array_axes.fitted_to(values.shape, stated.axes)))
        if not verdict.readings:
            raise Unrelated(path, str(verdict.fault))


def glance_at(path: Path, answered: Convention) -> float | None:
    """Do as `look_into` does, but quickly: judge by the file's shape, and read only the start of a table."""
    if _is_always_joints(path):
        return _rate_in_header(path)
    arrays = arrays_in(path)
    if arrays is None:
        stored = _read_unless_prose(path, partial(joint_table.read, start_only=True))
        shape = stored.values.shape
    else:
        shape = joints_among(path, arrays).shape
    joints = len(layout_named(answered.layout).joints) if answered.layout else None
    if not (has_axis_of_coordinates(shape) or may_be_one_clip(shape, joints)):
        raise Unrelated(path, f"has shape {shape}, which is not that of joints")
    return stored.fps if arrays is None else stated_rate(path, arrays)


def _is_always_joints(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix == ".txt":
        return _is_ntu_text(path) and any(len(line.split()) > 3 for line in first_lines(path))
    return suffix in (".skeleton", ".bvh", ".c3d")


def _rate_in_header(path: Path) -> float | None:
    read = {".bvh": bvh.frame_rate, ".c3d": c3d.frame_rate}.get(path.suffix.lower())
    return read(path) if read else None


def _read_unless_prose(path: Path, read: Callable[[Path], StoredJoints]) -> StoredJoints:
    suffix = path.suffix.lower()
    if suffix in (".txt", ".csv", ".tsv") and not any(
        len(_DIGITS.findall(line)) > 2 for line in first_lines(path, 65_536)
    ):
        raise Unrelated(path, "is no table of numbers in UTF-8 text")
    try:
        return read(path)
    except BadFile as fault:
        if suffix == ".txt":  # notes and logs have numbers too
            raise Unrelated(path, fault.cause) from None
        raise


def has_axis_of_coordinates(shape: tuple[int, ...]) -> bool:
    """Whether an array may be joints of some layout, known or not, without two of its axes being merged."""
    lengths = [length for length in shape if length > 1]
    return len(lengths) > 2 and min(lengths) <= 12


def joint_file(path: Path) -> JointFile:
    read = READERS[path.suffix[1:].lower()]
    return JointFile(path, partial(read, path), partial(_as_ntus_text, path) if read is _read_text else None)
