"""Files of arrays: which array holds the joints, whether it is one clip or several, and what the others state.

Two bodies along the first axis, as in (2, T, J, 3), are two clips if they stand inside each other, as centred ones do,
and two people in a file with an NTU clip's name. Otherwise the user is asked: `--axes P,T,J,C` makes them people, and
`--axes N,T,J,C` clips. In `--axes`, T is frames, P people, J joints and C coordinates, and letters without a comma
between them share an axis, as in `T,JC`.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np

from viewshift.data.autodetect import array_axes, detection
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.detection import auto_detect
from viewshift.data.autodetect.joints_in import Unlocated, are_columns, columns_in, key_in, listed
from viewshift.data.autodetect.overrides import Override, laid_over
from viewshift.data.autodetect.stored_joints import StoredJoints
from viewshift.data.formats import ntu
from viewshift.data.io.arrays import StoredArray, Unrelated, in_npy, in_npz
from viewshift.data.io.field_names import layout_by_names
from viewshift.data.io.hdf5 import Hdf5Array, in_hdf5
from viewshift.data.io.held_arrays import HeldArray, in_pickled_dict
from viewshift.data.io.matlab import MatlabArray, in_matlab
from viewshift.data.limits import check_frames, check_values
from viewshift.errors import BadFile
from viewshift.geometry.layouts import LAYOUTS

Array = StoredArray | Hdf5Array | MatlabArray | HeldArray

# Where a file has several arrays that may be joints, the first of these keys is taken.
JOINT_KEYS = (
    *("skeleton", "joints", "joints3d", "joints_3d", "keypoints3d", "keypoints_3d", "keypoints", "keypoint"),
    *("positions_3d", "positions", "pose3d", "poses_3d", "reconstruction", "motion"),
    *("pose_world_landmarks", "world_landmarks", "landmarks", "data"),
)
_OWN_KEYS = frozenset(["label", "labels", "classes", "performer", "take", "split", "up", "unit", "handedness"])
_RATE_KEYS = ("fps", "frame_rate", "framerate", "mocap_framerate")
_CONFIDENCE_KEYS = ("confidence", "visibility", "keypoint_score", "keypoint_scores", "scores")
FEWEST_VALUES = 24  # of a body


def arrays_in(path: Path, joints_in: str | None = None) -> Mapping[str, Array] | None:
    """Describe the arrays of a file by their keys, or give None for a kind of file that has none.

    What the user's `joints_in` names is put under the key "joints", and the file's other joints are left out.
    """
    suffix = path.suffix.lower()
    arrays: Mapping[str, Array]
    if suffix == ".npy":
        array = in_npy(path)
        if not (array.dtype.hasobject and array.shape == ()):
            return {"joints": _with_columns(array, joints_in) if joints_in else array}
        arrays = in_pickled_dict(array)
    elif suffix in (".h5", ".hdf5"):
        arrays = in_hdf5(path, inner=joints_in)
    elif suffix in (".npz", ".mat"):
        arrays = in_npz(path) if suffix == ".npz" else in_matlab(path)
    else:
        return None
    if not joints_in:
        return arrays
    if are_columns(joints_in) and joints_in not in arrays:
        chosen = _with_columns(joints_among(path, arrays), joints_in) if len(arrays) == 1 else None
    elif joints_in not in arrays and (_has_rows(arrays) or arrays.keys() >= {"skeleton", "layout"}):
        chosen = None  # its form says where the joints are, and the override is for other files of its folder
    else:
        chosen = arrays[key_in(path, joints_in, list(arrays))]
    if chosen is None:
        return arrays
    return {key: array for key, array in arrays.items() if key.lower() not in JOINT_KEYS} | {"joints": chosen}


def _with_columns(array: Array, joints_in: str) -> Array:
    """Keep the named columns of an array that is a table. To any other they do not apply."""
    if len(array.shape) != 2 or not array.shape[1] or not are_columns(joints_in):
        return array
    check_values(array.path, math.prod(array.shape))
    columns = columns_in(array.path, joints_in, range(1, array.shape[1] + 1))
    return HeldArray(array.path, array.values()[:, columns])


def is_numeric(array: Array) -> bool:
    return array.dtype.kind in "fiu" and len(array.shape) > 1 and math.prod(array.shape) >= FEWEST_VALUES


def _has_rows(arrays: Mapping[str, Array]) -> bool:
    has_rows_and_labels = arrays.keys() >= {"x", "y"} and len(arrays["x"].shape) > 2 >= len(arrays["y"].shape)
    return has_rows_and_labels or bool(arrays.keys() & {"x_train", "x_test", "test_x"})


def stated_lengths(arrays: Mapping[str, Array], joints: Array) -> list[int] | None:
    """Read how many frames each clip along the first axis has, as motion generators list them."""
    lengths = arrays.get("lengths")
    if lengths is None or len(joints.shape) < 4 or lengths.shape != joints.shape[:1] or lengths.dtype.kind not in "iu":
        return None
    frames = lengths.values().tolist()
    return frames if min(frames, default=0) > 0 else None


def form_of(path: Path, arrays: Mapping[str, Array]) -> Literal["rows", "own", "stack", "bare"]:
    """Tell what a file's arrays are: CTR-GCN's "rows", viewshift's "own" form, a "stack" of bare clips, or one "bare".

    Raises:
        Unrelated: If they are none of these.
    """
    if _has_rows(arrays):
        return "rows"
    is_npz = path.suffix.lower() == ".npz"
    if is_npz and "layout" in arrays and not arrays.keys() >= {"model", "transformed"}:
        return "own"
    if is_npz and "model" in arrays:  # a prediction has a `skeleton` and a `layout` too
        raise Unrelated(path, "holds a model's output, not clips; open the data that it was made from")
    joints = joints_among(path, arrays)
    shape = joints.shape
    if is_npz and arrays.keys() & _OWN_KEYS and has_axis_of_coordinates(shape):
        return "own"
    return "stack" if holds_clips(shape) or stated_lengths(arrays, joints) else "bare"


def joints_among(path: Path, arrays: Mapping[str, Array]) -> Array:
    """Choose the array that holds the joints, by its key or else by its shape."""
    numeric = {key.lower(): array for key, array in arrays.items() if is_numeric(array)}
    likely = {key: array for key, array in numeric.items() if may_be_one_clip(array.shape) or holds_clips(array.shape)}
    for choice in (likely, numeric):
        key = next((key for key in JOINT_KEYS if key in choice), None)
        if key or len(choice) == 1:
            return choice[key or next(iter(choice))]
    if likely:
        raise Unlocated(path, f"has several arrays that may be joints ({listed(likely)}); say which with --joints-in")
    if any(array.dtype.hasobject for array in arrays.values()):
        raise Unrelated(path, "holds Python objects, and no array of joints; save plain numbers")
    shapes = ", ".join(f"{key!r} {array.shape}" for key, array in arrays.items())
    cause = f"holds no array of joints at its top level; it has {shapes[:100] or 'none there'}"
    if path.suffix.lower() in (".h5", ".hdf5"):
        raise Unlocated(path, f"{cause}. Name one inside a group with --joints-in GROUP/ARRAY")
    raise Unrelated(path, cause)


def may_be_one_clip(shape: tuple[int, ...], joints: int | None = None) -> bool:
    """Whether an array of this shape can be one clip with so many joints, or by default of any known layout."""
    counts = {len(layout.joints): layout.longer_lists for layout in LAYOUTS.values()}
    counts = {joints: counts.get(joints, ())} if joints else counts
    orders = array_axes.orders_for(shape)
    return any(any(array_axes.sizes_for(shape, axes, *count)) for axes in orders for count in counts.items())


def holds_clips(shape: tuple[int, ...], joints: int | None = None) -> bool:
    """Whether an array of this shape has a clip in each place of its first axis."""
    if sum(length > 1 for length in shape) == 5:
        return True
    if len(shape) < 3 or not may_be_one_clip(shape[1:], joints):
        return False
    # Three or more whole motions are clips. As people of one clip, all but two of them would be dropped.
    is_whole_motion = 3 in shape[1:] and sum(length > array_axes.MAX_SLOTS for length in shape[1:]) == 2
    return (shape[0] > 2 and is_whole_motion) or not may_be_one_clip(shape, joints)


def is_stack_after_all(path: Path, arrays: Mapping[str, Array], override: Override) -> bool:
    """Whether an array with the shape of one clip holds several: the user says so, or its two bodies do."""
    shape = joints_among(path, arrays).shape
    overridden = override.convention
    if ntu.NAME.match(path.name):
        return False
    if overridden.axes:
        return array_axes.has_clips(array_axes.fitted_to(shape, overridden.axes))
    if len(shape) < 3 or shape[0] != 2:
        return False
    stored = read(path, override)
    interpretations = auto_detect(stored.values, laid_over(overridden, stored.stated)).interpretations
    if not interpretations or not all(
        detection.as_clips(stored.values, interpretation) for interpretation in interpretations
    ):
        return False
    return detection.stand_in_each_other(stored.values, interpretations[0])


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
    return layout_by_names(names, small["parents"].values().tolist() if "parents" in small else None)


def stated_confidence(arrays: Mapping[str, Array], joints: Array) -> np.ndarray | None:
    """Read the confidences that a file keeps beside joints of shape (frames, [people,] joints, 3)."""
    if joints.shape[-1] != 3 or joints.shape[0] <= max(joints.shape[1:-2], default=0):
        return None
    for key in _CONFIDENCE_KEYS:
        if key in arrays and arrays[key].shape == joints.shape[:-1] and arrays[key].dtype.kind in "biuf":
            return arrays[key].values().astype(np.float32)
    return None


def read(path: Path, override: Override) -> StoredJoints:
    """Read a file that holds one clip."""
    arrays = arrays_in(path, override.joints_in)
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


def has_axis_of_coordinates(shape: tuple[int, ...]) -> bool:
    """Whether an array may be joints of some layout, known or not, without two of its axes being merged."""
    lengths = [length for length in shape if length > 1]
    return len(lengths) > 2 and min(lengths) <= 12
