"""Why an array is no person's joints, in words that follow a file's name."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from viewshift.data.autodetect import array_axes, body_cues
from viewshift.data.autodetect.arrangements import (
    FITS_IF_STATED,
    LINE,
    NO_FIT,
    Arrangement,
    arrangements,
    lack_of_depth,
    layouts_under,
    orders_under,
)
from viewshift.data.autodetect.conventions import BODY_UNIT, Convention, unit_for
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import LAYOUTS, MEDIAPIPE33, layout_named

_NEEDS_3D = "these are 2D keypoints, and 3D joints are needed"
_FITS_WELL = 0.25
_FITS_IF_FLAT = 0.5  # a picture shortens the bones that point at the camera
# Of 13 real videos, MediaPipe's metric joints have a `body_cues.stretch` of up to 0.01, and its picture's 0.03 to 0.12.
_PICTURES_STRETCH = 0.05
_PICTURES_STRETCH_IN_NO_UNIT = 0.02


def holds_picture_landmarks(array: np.ndarray, convention: Convention) -> bool:
    """Whether an array that has this layout and these axes holds MediaPipe's places in the picture."""
    is_mediapipe = len(layout_named(str(convention.layout)).joints) == len(MEDIAPIPE33.joints)
    return is_mediapipe and any(map(are_picture_landmarks, arrangements(array, convention)))


def are_picture_landmarks(found: Arrangement) -> bool:
    """Whether joints are MediaPipe's in the picture, which have another scale on each axis.

    As it gives them, x and y count from the picture's corner, and z from between the hips. Users may turn y up.
    """
    if len(found.layout.joints) != len(MEDIAPIPE33.joints) or found.misfit >= NO_FIT or lack_of_depth(found):
        return False
    size = body_cues.stature(found.bodies, found.layout)
    x, y, z = found.bodies[:, found.layout.hips].mean(1).T / size
    if np.abs(z).max() >= 0.005:
        return False
    is_from_corner = np.median(x) > 0.02 and abs(np.median(y)) > 0.02
    if has_y_up(found):  # as metric joints have that were put on a floor
        return is_from_corner and (unit_for(size) == BODY_UNIT or body_cues.is_stretched(found.bodies, found.layout))
    if is_from_corner and np.median(y) > 0:
        return True
    limit = _PICTURES_STRETCH_IN_NO_UNIT if unit_for(size) == BODY_UNIT else _PICTURES_STRETCH
    return found.misfit <= FITS_IF_STATED and body_cues.stretch(found.bodies, found.layout) > limit


def has_y_up(found: Arrangement) -> bool:
    """Whether the bodies rise along y, by their limbs' places on that axis alone."""
    return bool(np.median(body_cues.rise(found.bodies * [1, 1, 0], found.layout)[:, 1]) >= 0.5)


def as_keypoints(array: np.ndarray, found: list[Arrangement]) -> str | None:
    """Recognise 2D keypoints, also in an unknown layout: two values for each joint, or two and a confidence."""
    for one in found:
        lack = lack_of_depth(one)
        flat = one.bodies * [1, 1, 0]
        # Among the many ways to cut up a table, some make a rough body by chance.
        axes = str(one.convention.axes)
        limit = _FITS_IF_FLAT if "C" in axes.split(",") or axes == "T,JC" else _FITS_WELL
        if lack and body_cues.misfit(flat, one.layout) <= limit and body_cues.extents(flat)[1] >= LINE:
            return f"{lack}: {_NEEDS_3D}"
    if array.ndim < 3 or not array.size:
        return None
    if array.shape[-1] == 2 and 3 not in array.shape:
        return f"has no depth: {_NEEDS_3D}"
    sample = array[tuple(slice(None, None, 1 + length // 64) for length in array.shape)]
    for axis in np.flatnonzero(np.equal(array.shape, 3)):
        x, _, third = np.nan_to_num(np.moveaxis(sample, axis, 0))
        if x.max() > x.min() and third.min() >= 0 and third.max() <= 1.05:
            return f"has confidences from 0 to 1 in place of depth: {_NEEDS_3D}"
    return None


def as_altered_layout(array: np.ndarray, found: list[Arrangement], stated: Convention) -> str | None:
    """Recognise a layout's bones in place of its joints, or its joints without the first."""
    for one in found:
        if one.convention.joint_order == "own" and _fits(_summed_along_bones(one.bodies, one.layout), one.layout):
            return (
                f"holds each joint's offset from its parent, in layout {one.layout.title}, and not its place; "
                "add each parent's place to its children, and save those"
            )
    for layout, bodies in _with_first_joint_added(array, stated):
        if _fits(bodies, layout):
            count = len(layout.joints) - 1
            return (
                f"has {count} joints, which fit layout {layout.title} without its first, the {layout.joints[0]}; "
                f"save that joint too, or name the {count} in a layout file"
            )
    return None


def _fits(bodies: np.ndarray, layout: Layout) -> bool:
    return len(bodies) > 0 and body_cues.misfit(bodies, layout) <= _FITS_WELL


def _summed_along_bones(offsets: np.ndarray, layout: Layout) -> np.ndarray:
    places = offsets.copy()
    placed = {layout.bones[0][0]}
    for parent, child in layout.bones:
        if child not in placed:
            places[:, child] += places[:, parent]
            placed.add(child)
    return places


def _with_first_joint_added(array: np.ndarray, stated: Convention) -> Iterator[tuple[Layout, np.ndarray]]:
    """Sample the bodies of each layout whose joints the array has but for one. That is put between the hips."""
    for axes, layout in product(orders_under(stated, array.shape), layouts_under(stated)):
        for sizes in array_axes.sizes_for(array.shape, axes, len(layout.joints) - 1):
            if sizes["C"] > 2 and layout.bones[0][0] == 0:
                values = array_axes.arranged(array, axes, sizes)[..., :3]
                values = np.nan_to_num(values[:: 1 + len(values) // 32].astype(float)).clip(-1e13, 1e13)
                first = values[:, :, np.subtract(layout.hips, 1)].mean(2, keepdims=True)
                yield layout, body_cues.sample_bodies(np.concatenate([first, values], 2), layout)


def no_known_layout(shape: tuple[int, ...], nearest: Arrangement) -> str:
    near = f"; the nearest is {nearest.layout.title}" if nearest.misfit <= FITS_IF_STATED else ""
    return (
        f"has shape {shape}, and bones that fit no known layout{near}. "
        "If these are other joints, or in another order, give their names and parents in a layout file"
        f"{_about_columns(shape)}"
    )


def _about_columns(shape: tuple[int, ...]) -> str:
    is_wide_table = len(shape) == 2 and shape[1] > 36
    return ". If only some columns are joints, name those with --joints-in" if is_wide_table else ""


def shape_fault(shape: tuple[int, ...], stated: Convention) -> str:
    with_axes = f" with the axes {stated.axes}" if stated.axes else ""
    if stated.layout:
        layout = layout_named(stated.layout)
        return f"has shape {shape}, which{with_axes} is not the {len(layout.joints)} joints of layout {layout.title}"
    counts = ", ".join(map(str, sorted({len(layout.joints) for layout in LAYOUTS.values()})))
    return (
        f"has shape {shape}, which{with_axes} is not the joints of a known layout: those have {counts} joints. "
        f"For any other, give the joints' names and parents in a layout file{_about_columns(shape)}"
    )
