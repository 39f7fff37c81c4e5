"""Working out from the body what a file does not state. docs/layouts.md has the rules, and how they fare."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import product

import numpy as np

from viewshift.geometry import array_axes, body_cues
from viewshift.geometry.anatomy import has_confidence_for_depth
from viewshift.geometry.conventions import BODY_UNIT, METRES_IN, OWN_ORDER, UP_AXES, Convention, Reading
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import KINECT20, LAYOUTS, MEDIAPIPE33, OPENNI15, layout_named

_FITS = 0.31  # the most misfit that a layout is taken with
_FITS_IF_STATED = 0.45
_FITS_IF_FLAT = 0.5  # a picture shortens the bones that point at the camera
_RIVAL = 1.5  # a way to read the array stays in question up to this many times the best one's misfit
_FLAT = 0.004  # a body that is thinner than this share of its length has no depth
_LINE = 0.05  # one that is narrower than this is no body
_STATURES = (0.95, 2.3)  # metres
_STATED_STATURES = (0.4, 3.0)
_CLEARLY_HANDED = 1.0
_CLEARLY_HANDED_WITHOUT_FEET = 1.5
_UP_DIRECTIONS = {name: np.array(rows[1]) for name, rows in UP_AXES.items()}
_USUAL_UPS = ("y", "-y", "z")
_LEANING = 0.62  # the cosine of the angle from an axis that a body usually has, if that axis may be up
_ERECT = 0.9  # or that it has at some moment
_RESTING = 0.15  # statures that the hips of someone who lies may rise and fall
_LYING_HEIGHT = 0.35  # statures: the most that the hips and shoulders of someone who lies are above the floor
_ASKEW = 0.3  # the sine of a sideways lean that hardly anyone keeps up throughout a clip
_FIRST_KINECT = (KINECT20, OPENNI15)
_APART = 0.15  # statures: two people's joints are further apart than this, and those of two frames are not
_PICTURE_LANDMARKS = (
    "holds MediaPipe's pose_landmarks, which are places in the picture and distort the body; save its "
    "pose_world_landmarks, or read these as they are with `--layout mediapipe33 --unit body --up -y`"
)
_NEEDS_3D = "these are 2D keypoints, and 3D joints are needed"


@dataclass(frozen=True)
class Verdict:
    """The readings that fit an array, the likeliest first. With one it is settled, and with several it stays open."""

    readings: tuple[Reading, ...] = ()
    fault: str | None = None  # why there is no reading, in words that follow a file's name
    is_2d: bool = False

    @property
    def is_settled(self) -> bool:
        return len(self.readings) == 1

    @property
    def choices(self) -> dict[str, tuple[str, ...]]:
        """For each field of `Convention` that stays open, its values in the readings, the likeliest first."""
        values = {
            field.name: tuple(dict.fromkeys(getattr(reading.convention, field.name) for reading in self.readings))
            for field in fields(Convention)
        }
        return {name: found for name, found in values.items() if len(found) > 1}


@dataclass(frozen=True)
class _Arrangement:
    """One way to see an array as joints of a layout, with a sample of the bodies that it gives."""

    convention: Convention
    layout: Layout
    values: np.ndarray  # (T, P, J, C), a view of the array
    bodies: np.ndarray  # (N, J, 3), with a depth of zero if the array has none
    misfit: float


def work_out(array: np.ndarray, stated: Convention = Convention()) -> Verdict:  # noqa: B008 (it is frozen)
    """Find the ways to read one clip's array that agree with what is stated, and that make a person of it."""
    if array.dtype.kind not in "fiu":
        return Verdict(fault=f"holds {array.dtype}, not numbers")
    found = sorted(_arrangements(array, stated), key=lambda arrangement: arrangement.misfit)
    if not found:
        return _as_keypoints(array) or Verdict(fault=_shape_fault(array.shape, stated))
    found = [arrangement for arrangement in found if len(arrangement.bodies)]
    if not found:
        return Verdict(fault="has no body in any frame")
    if stated.unit is None and any(map(_are_picture_landmarks, found)):
        return Verdict(fault=_PICTURE_LANDMARKS)
    limit = _FITS if stated.layout is None else _FITS_IF_STATED
    fitting = [one for one in found if one.misfit <= limit and not _lack_of_depth(one)]
    if not fitting or (fitting[0].misfit > _FITS and _fits_another_layout(array, stated, fitting[0].misfit)):
        return _why_nothing_fits(array, found, stated)
    fitting = [one for one in fitting if one.misfit <= _RIVAL * fitting[0].misfit + 0.02]
    if len(fitting) > 1:
        fitting = [one for one in fitting if not _confuses_frames_and_people(one)] or fitting
    readings = [reading for one in fitting for reading in _readings(one, stated)]
    if not readings:
        height = body_cues.stature(fitting[0].bodies, fitting[0].layout) * METRES_IN[str(stated.unit)]
        return Verdict(fault=f"is not in the unit {stated.unit}: the person would be {height:.3g} m tall")
    return Verdict(tuple(readings))


def _arrangements(array: np.ndarray, stated: Convention) -> Iterator[_Arrangement]:
    layouts = LAYOUTS.values() if stated.layout is None else [layout_named(stated.layout)]
    orders = array_axes.orders_for(array.shape) if stated.axes is None else [stated.axes]
    for axes, layout in product(orders, layouts):
        joint_orders = [OWN_ORDER, *layout.other_orders]
        if stated.layout or stated.joint_order:
            joint_orders = [name for name in joint_orders if name == (stated.joint_order or OWN_ORDER)]
        for sizes in array_axes.sizes_for(array.shape, axes, len(layout.joints)):
            values = array_axes.arranged(array, axes, sizes)
            sample = body_cues.sample_bodies(values[..., :3], layout)
            if sizes["C"] == 2:
                sample = np.dstack([sample, np.zeros(sample.shape[:2])])
            for name in joint_orders:
                bodies = sample if name == OWN_ORDER else sample[:, list(layout.other_orders[name])]
                misfit = body_cues.misfit(bodies, layout) if len(bodies) else 2
                if misfit <= _FITS_IF_STATED and body_cues.extents(bodies)[1] < _LINE:
                    misfit = 2
                yield _Arrangement(Convention(layout.name, axes, joint_order=name), layout, values, bodies, misfit)


def _fits_another_layout(array: np.ndarray, stated: Convention, misfit: float) -> bool:
    """Whether the array fits some built-in layout far better than the stated one, which has that misfit."""
    others = _arrangements(array, replace(stated, layout=None, joint_order=None))
    return any(_RIVAL * other.misfit < misfit for other in others)


def _confuses_frames_and_people(found: _Arrangement) -> bool:
    """Whether, in an array of very few frames, a person jumps from one frame to the next or two are in one place."""
    if len(found.values) > array_axes.MAX_SLOTS:
        return False
    joints = np.nan_to_num(found.values[..., :3].astype(float)).clip(-1e12, 1e12)
    limit = _APART * body_cues.stature(found.bodies, found.layout)
    steps, gaps = (np.linalg.norm(np.diff(joints, axis=axis), axis=-1).mean(-1) for axis in (0, 1))
    return bool((steps[:, 0] > limit).any() or (gaps < limit).any())


def _readings(found: _Arrangement, stated: Convention) -> Iterator[Reading]:
    """List the readings of an arrangement that agree with what is stated. There is none if the stated unit is wrong."""
    height = body_cues.stature(found.bodies, found.layout)
    unit = stated.unit or _unit_for(height)
    if unit in METRES_IN and not _STATED_STATURES[0] <= height * METRES_IN[unit] <= _STATED_STATURES[1]:
        return
    ups = [stated.up] if stated.up else _up_axes(found.bodies / height, found.layout)
    hands = [stated.handedness] if stated.handedness else handednesses(found.bodies, found.layout)
    for up, handedness in product(ups, hands):
        yield Reading(replace(found.convention, up=up, handedness=handedness, unit=unit), found.values.shape[-1])


def _unit_for(height: float) -> str:
    for unit in ("m", "cm", "mm"):
        if _STATURES[0] <= height * METRES_IN[unit] <= _STATURES[1]:
            return unit
    return BODY_UNIT


def handednesses(bodies: np.ndarray, layout: Layout) -> list[str]:
    """List the handednesses that the axes of some bodies (N, J, 3) may have, the likelier first."""
    evidence = body_cues.right_handedness(bodies, layout)
    ranked = ["right", "left"] if evidence >= 0 else ["left", "right"]
    if evidence < 0 and layout in _FIRST_KINECT:  # it gives a mirror image of someone who turns their back to it
        return ranked
    has_feet = layout.pair("foot") != layout.ankles
    needed = _CLEARLY_HANDED if has_feet else _CLEARLY_HANDED_WITHOUT_FEET
    return ranked[:1] if abs(evidence) >= needed else ranked


def _up_axes(bodies: np.ndarray, layout: Layout) -> list[str]:
    """List the axes that may point up, the likeliest first, for bodies (N, J, 3) that are scaled to a height of 1."""
    rise = body_cues.rise(bodies, layout)
    along = {name: rise @ direction for name, direction in _UP_DIRECTIONS.items()}
    heights = {name: bodies @ direction for name, direction in _UP_DIRECTIONS.items()}
    typical = {name: float(np.median(cosines)) for name, cosines in along.items()}
    ranked = sorted(typical, key=typical.__getitem__, reverse=True)
    upright = [name for name in ranked if name == ranked[0] or typical[name] > _LEANING or along[name].max() > _ERECT]

    # Someone who stands along one axis looks just like someone who lies down with another axis up.
    lying = [
        name
        for name in _USUAL_UPS
        if name not in upright and typical[name] > -0.5 and np.ptp(heights[name][:, layout.hips].mean(1)) < _RESTING
    ]
    # Motion capture has its floor at zero, which tells the two apart.
    floors = [name for name in ("y", "z") if _has_floor_at_zero(heights[name])]
    lying_on_floor = [name for name in lying if name != "-y" and _lies_on_floor(heights[name], layout)]
    standing_on_floor = [name for name in upright if name in floors]
    if standing_on_floor:
        return (
            standing_on_floor
            + [name for name in upright if name in ("y", "-y") and name not in floors]
            + lying_on_floor
        )
    if upright[0] in ("y", "-y"):
        return upright + (["z"] if "z" in lying and _lies_askew(bodies, layout) else lying_on_floor)
    if upright[0] != "z" and not lying and len(upright) == 1:
        return [*upright, "y"]  # too rare an axis to take unasked
    return upright + lying


def _has_floor_at_zero(heights: np.ndarray) -> bool:
    """Whether joints at these (N, J) heights stay about above zero, and the lowest is usually just above it."""
    lowest = heights.min(1)
    return bool(lowest.min() > -0.15 and np.median(lowest) < 0.2)


def _lies_on_floor(heights: np.ndarray, layout: Layout) -> bool:
    """Whether joints at these (N, J) heights are all low. A body that is centred on zero is not on a floor."""
    trunk = np.median(heights[:, [*layout.hips, *layout.shoulders]], 0)
    is_above_zero = np.median(heights.min(1)) > -0.03 and heights[:, layout.hips].mean() > 0.02
    return bool(is_above_zero and trunk.max() < _LYING_HEIGHT)


def _lies_askew(bodies: np.ndarray, layout: Layout) -> bool:
    """Whether bodies are flat across z, and at a slant to y. Someone who stood so would fall sideways."""
    x, _, z = np.median(body_cues.rise(bodies, layout), 0)
    across = np.median(np.diff(bodies[:, layout.shoulders, 2]))
    return bool(abs(x) > _ASKEW and abs(z) < 0.15 and abs(across) < 0.08)


def _are_picture_landmarks(found: _Arrangement) -> bool:
    """Whether joints are MediaPipe's in the picture: x and y count from its corner, and z from between the hips."""
    if len(found.layout.joints) != len(MEDIAPIPE33.joints) or found.misfit >= 2 or _lack_of_depth(found):
        return False
    size = body_cues.stature(found.bodies, found.layout)
    x, y, z = found.bodies[:, found.layout.hips].mean(1).T / size
    is_head_at_top = np.median(body_cues.rise(found.bodies, found.layout)[:, 1]) < 0.5
    return bool(np.abs(z).max() < 0.005 and np.median(x) > 0.02 and np.median(y) > 0.02 and is_head_at_top)


def _lack_of_depth(found: _Arrangement) -> str | None:
    """Say why an arrangement's bodies are not in three dimensions, or give None if they are."""
    bodies = found.bodies
    spans = np.median(np.ptp(bodies, axis=1), 0)
    if not spans.all():
        return "has no depth"
    if _has_confidences(found):
        return "has confidences from 0 to 1 in place of depth"
    return "has no depth" if spans.min() < _FLAT * spans.max() else None


def _has_confidences(found: _Arrangement) -> bool:
    """Whether the third values are from 0 to 1, and do nothing for the bones' steadiness or their proportions."""
    bodies = found.bodies
    third = bodies[..., 2]
    if third.min() < 0 or third.max() > 1.05:
        return False
    if np.ptp(bodies[..., :2], axis=1).max() > 4:  # pixels
        return True
    if np.median(third) < 0.35:  # the heights of someone who lies on the floor
        return False
    if len(bodies) > 2 and has_confidence_for_depth(bodies, found.layout):
        return True
    return body_cues.misfit(bodies * [1, 1, 0], found.layout) < found.misfit


def _why_nothing_fits(array: np.ndarray, found: list[_Arrangement], stated: Convention) -> Verdict:
    for one in found:
        lack = _lack_of_depth(one)
        flat = one.bodies * [1, 1, 0]
        if lack and body_cues.misfit(flat, one.layout) <= _FITS_IF_FLAT and body_cues.extents(flat)[1] >= _LINE:
            return Verdict(fault=f"{lack}: {_NEEDS_3D}", is_2d=True)
    if keypoints := _as_keypoints(array):
        return keypoints
    best = found[0]
    if stated.layout is None:
        return Verdict(
            fault=f"has bones that fit no known layout; the nearest is {best.layout.title}. "
            "If its joints are in an order of their own, give their names and parents in a layout file"
        )
    fault = f"has bones that do not fit layout {best.layout.title}"
    others = work_out(array, replace(stated, layout=None, joint_order=None)).readings
    if others:
        other = others[0].convention
        fault += f"; they fit {Convention(other.layout, joint_order=other.joint_order).describe()}"
    return Verdict(fault=fault)


def _as_keypoints(array: np.ndarray) -> Verdict | None:
    """Recognise 2D keypoints in any layout, as OpenPose's: two values for each joint, or two and a confidence."""
    if array.ndim < 3 or not array.size:
        return None
    if array.shape[-1] == 2 and 3 not in array.shape:
        return Verdict(fault=f"has no depth: {_NEEDS_3D}", is_2d=True)
    sample = array[tuple(slice(None, None, 1 + length // 64) for length in array.shape)]
    for axis in np.flatnonzero(np.equal(array.shape, 3)):
        x, _, third = np.nan_to_num(np.moveaxis(sample, axis, 0))
        if x.max() > x.min() and third.min() >= 0 and third.max() <= 1.05:
            return Verdict(fault=f"has confidences from 0 to 1 in place of depth: {_NEEDS_3D}", is_2d=True)
    return None


def _shape_fault(shape: tuple[int, ...], stated: Convention) -> str:
    with_axes = f" with the axes {stated.axes}" if stated.axes else ""
    if stated.layout:
        layout = layout_named(stated.layout)
        return f"has shape {shape}, which{with_axes} is not the {len(layout.joints)} joints of layout {layout.title}"
    counts = ", ".join(map(str, sorted({len(layout.joints) for layout in LAYOUTS.values()})))
    return (
        f"has shape {shape}, which{with_axes} is not the joints of a known layout: those have {counts} joints. "
        "For any other, give the joints' names and parents in a layout file"
    )
