"""Auto-detecting from the body what a file does not state: its layout, axes, up axis, handedness and unit.

Up to 32 frames of the first person are looked at.

- The layout and the order of the axes are those that give the bones a person's proportions. If two fit about equally,
  the choice stays open.
- Up is the axis from the feet to the shoulders, if that is y or -y, or if it is z and the feet are near z = 0. For a
  Kinect's joints in its field of view, z is never up. Any other direction stays open, since standing then looks like
  lying. Someone who lies within about 17° of y, with no floor at z = 0, is taken to stand.
- Handedness follows from knees and elbows bending, and feet, nose and forearms pointing, towards the front. Weak signs
  are enough for a tracker's own axes. Left-handed signs in `kinect20` or `openni15` stay open, as the first Kinect can
  take a back for a front.
- The unit is m, cm or mm, whichever makes the person 0.95 to 2.3 m tall. Otherwise each clip is scaled to 1.7 m. A body
  whose limbs all grow by over a fifth (by half in a Kinect's layout) is in a picture's units, as a lifter's output
  often is, and each frame is scaled to one size.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np

from viewshift.data.autodetect import array_axes, body_cues, picture_landmarks, refusals
from viewshift.data.autodetect.arrangements import FITS, Arrangement, arrangements, fitting, lack_of_depth
from viewshift.data.autodetect.conventions import (
    BODY_UNIT,
    METRES_IN,
    PICTURE_UNIT,
    UP_AXES,
    Convention,
    Interpretation,
    unit_for,
)
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import AZURE32, H36M17, KINECT20, KINECTS, MEDIAPIPE33, OPENNI15

_RIVAL = 1.5  # a way to read the array stays in question up to this many times the best one's misfit
_STATED_STATURES = (0.4, 3.0)
_APART = 0.15  # statures: two people's joints are further apart than this, and those of two frames are not

USUAL_UPS = ("y", "-y", "z")
_CLEARLY_HANDED = 1.0
_CLEARLY_HANDED_WITHOUT_FEET = 1.5
_LIKELY_HANDED = 0.5
_HARDLY_MIRRORED = -0.2
_UP_DIRECTIONS = {name: np.array(rows[1]) for name, rows in UP_AXES.items()}
_LEANING = 0.62  # the cosine of the angle from an axis that a body usually has, if that axis may be up
_ERECT = 0.9  # or that it has at some moment
_RESTING = 0.15  # statures that the hips of someone who lies may rise and fall
_LYING_HEIGHT = 0.35  # statures: the most that the hips and shoulders of someone who lies are above the floor
_ASKEW = 0.3  # the sine of a sideways lean that hardly anyone keeps up throughout a clip
_FIRST_KINECT = (KINECT20, OPENNI15)
_Y_DOWN_TRACKERS = (H36M17, MEDIAPIPE33, AZURE32)  # these give a camera's right-handed axes, with y down
_KINECTS_RANGE = (0.5, 5)  # statures

_INSIDE = 0.08  # statures: the hips of two people who embrace are further apart than this


@dataclass(frozen=True)
class Verdict:
    """The interpretations that fit an array, the likeliest first. It is settled if there is just one."""

    interpretations: tuple[Interpretation, ...] = ()
    fault: str | None = None  # why there is no interpretation, in words that follow a file's name
    is_2d: bool = False

    @property
    def is_settled(self) -> bool:
        return len(self.interpretations) == 1

    @property
    def choices(self) -> dict[str, tuple[str, ...]]:
        """For each field of `Convention` that stays open, its values in the interpretations, the likeliest first."""
        values = {
            field.name: tuple(
                dict.fromkeys(getattr(interpretation.convention, field.name) for interpretation in self.interpretations)
            )
            for field in fields(Convention)
        }
        return {name: found for name, found in values.items() if len(found) > 1}


def auto_detect(array: np.ndarray, stated: Convention = Convention()) -> Verdict:  # noqa: B008 (it is frozen)
    """Find the ways to read one clip's array that agree with what is stated, and that make a person of it."""
    if array.dtype.kind not in "fiu":
        return Verdict(fault=f"holds {array.dtype}, not numbers")
    shaped = sorted(arrangements(array, stated), key=lambda arrangement: arrangement.misfit)
    found = [arrangement for arrangement in shaped if len(arrangement.bodies)]
    if shaped and not found:
        return Verdict(fault="has no body in any frame")
    if in_picture := _as_picture_landmarks(found, stated):
        return Verdict((in_picture,))
    if stated.unit == PICTURE_UNIT:
        return Verdict(fault="is not in the unit picture, which is for MediaPipe's 33 landmarks with a depth")
    best = fitting(found, stated)
    if not best or (best[0].misfit > FITS and _fits_another_layout(array, stated, best[0].misfit)):
        return _why_nothing_fits(array, found, stated)
    best = [one for one in best if one.misfit <= _RIVAL * best[0].misfit + 0.02]
    if len(best) > 1:
        best = [one for one in best if not _confuses_frames_and_people(one)] or best
    interpretations = [interpretation for one in best for interpretation in _interpretations(one, stated)]
    if not interpretations:
        height = body_cues.stature(best[0].bodies, best[0].layout) * METRES_IN[str(stated.unit)]
        return Verdict(fault=f"is not in the unit {stated.unit}: the person would be {height:.3g} m tall")
    return Verdict(tuple(interpretations))


def _misfit_in_proportion(found: Arrangement) -> float:
    """Give the misfit of picture landmarks once each axis has its scale. Real ones have about 0.13."""
    return body_cues.misfit(picture_landmarks.in_proportion(found.bodies[:, None])[:, 0], found.layout)


def _as_picture_landmarks(found: list[Arrangement], stated: Convention) -> Interpretation | None:
    """Interpret MediaPipe's picture landmarks, if the array holds them. Their x is right, and their z away."""
    for one in found if stated.unit in (None, PICTURE_UNIT) else ():
        if one.layout is not MEDIAPIPE33 or lack_of_depth(one):
            continue
        if stated.unit or (refusals.are_picture_landmarks(one) and _misfit_in_proportion(one) <= FITS):
            up = stated.up or ("y" if refusals.has_y_up(one) else "-y")
            handedness = stated.handedness or ("left" if up == "y" else "right")
            convention = replace(one.convention, up=up, handedness=handedness, unit=PICTURE_UNIT)
            return Interpretation(convention, one.values.shape[-1])
    return None


def _fits_another_layout(array: np.ndarray, stated: Convention, misfit: float) -> bool:
    """Whether the array fits some built-in layout far better than the stated one, which has that misfit."""
    others = arrangements(array, replace(stated, layout=None, joint_order=None))
    return any(_RIVAL * other.misfit < misfit for other in others)


def _confuses_frames_and_people(found: Arrangement) -> bool:
    """Whether, in an array of very few frames, a person jumps from one frame to the next or two are in one place."""
    if len(found.values) > array_axes.MAX_SLOTS:
        return False
    joints = np.nan_to_num(found.values[..., :3].astype(float)).clip(-1e12, 1e12)
    limit = _APART * body_cues.stature(found.bodies, found.layout)
    steps, gaps = (np.linalg.norm(np.diff(joints, axis=axis), axis=-1).mean(-1) for axis in (0, 1))
    return bool((steps[:, 0] > limit).any() or (gaps < limit).any())


def _interpretations(found: Arrangement, stated: Convention) -> Iterator[Interpretation]:
    """List an arrangement's interpretations that agree with what is stated: none if the stated unit is wrong."""
    bodies, layout = found.bodies, found.layout
    height = body_cues.stature(bodies, layout)
    unit = stated.unit or (unit_for(height) if body_cues.is_true_to_life(bodies, layout) else BODY_UNIT)
    if unit in METRES_IN and not _STATED_STATURES[0] <= height * METRES_IN[unit] <= _STATED_STATURES[1]:
        return
    ups = [stated.up] if stated.up else up_axes(bodies / height, layout)
    hands = [stated.handedness] if stated.handedness else handednesses(bodies, layout, ups[0])
    for up in ups:
        for handedness in hands:
            yield Interpretation(
                replace(found.convention, up=up, handedness=handedness, unit=unit), found.values.shape[-1]
            )


def _why_nothing_fits(array: np.ndarray, found: list[Arrangement], stated: Convention) -> Verdict:
    if cause := refusals.as_keypoints(array, found):
        return Verdict(fault=cause, is_2d=True)
    if cause := refusals.as_altered_layout(array, found, stated):
        return Verdict(fault=cause)
    if not found:
        return Verdict(fault=refusals.shape_fault(array.shape, stated))
    if stated.layout is None:
        return Verdict(fault=refusals.no_known_layout(array.shape, found[0]))
    fault = f"has bones that do not fit layout {found[0].layout.title}"
    others = auto_detect(array, replace(stated, layout=None, joint_order=None)).interpretations
    if others:
        other = others[0].convention
        fault += f"; they fit {Convention(other.layout, joint_order=other.joint_order).describe()}"
    return Verdict(fault=fault)


def handednesses(bodies: np.ndarray, layout: Layout, up: str = "") -> list[str]:
    """List the handednesses that the axes of some bodies (N, J, 3) may have, the likelier first.

    Less evidence is needed for right-handed axes where, with that axis up, they are the tracker's own.
    """
    evidence = body_cues.right_handedness(bodies, layout)
    if up == "-y" and layout in _Y_DOWN_TRACKERS and evidence > _HARDLY_MIRRORED and evidence:  # 0 if signs conflict
        return ["right"]
    if up == "y" and evidence >= _LIKELY_HANDED and _is_before_a_kinect(bodies, layout):
        return ["right"]
    ranked = ["right", "left"] if evidence >= 0 else ["left", "right"]
    if evidence < 0 and layout in _FIRST_KINECT:  # it gives a mirror image of someone who turns their back to it
        return ranked
    has_feet = layout.pair("foot") != layout.ankles
    needed = _CLEARLY_HANDED if has_feet else _CLEARLY_HANDED_WITHOUT_FEET
    return ranked[:1] if abs(evidence) >= needed else ranked


def up_axes(bodies: np.ndarray, layout: Layout) -> list[str]:
    """List the axes that may point up, the likeliest first, for bodies (N, J, 3) that are scaled to a height of 1."""
    ups = _up_axes_by_posture(bodies, layout)
    if ups[0] != "-y" and "y" in ups and _is_before_a_kinect(bodies, layout):
        return [up for up in ups if up in ("y", "x", "-x")]  # z is the distance. A sensor may stand on its side
    return ups


def _is_before_a_kinect(bodies: np.ndarray, layout: Layout) -> bool:
    """Whether these are a Kinect's joints, and all are where it can see them: along +z, and in its field of view."""
    if layout not in KINECTS:
        return False
    x, y, z = np.moveaxis(bodies / body_cues.stature(bodies, layout), -1, 0)
    is_in_range = _KINECTS_RANGE[0] < z.min() and z.max() < _KINECTS_RANGE[1]
    return bool(is_in_range and (np.maximum(np.abs(x), np.abs(y)) < 0.8 * z).all())


def _up_axes_by_posture(bodies: np.ndarray, layout: Layout) -> list[str]:
    rise = body_cues.rise(bodies, layout)
    along = {name: rise @ direction for name, direction in _UP_DIRECTIONS.items()}
    heights = {name: bodies @ direction for name, direction in _UP_DIRECTIONS.items()}
    typical = {name: float(np.median(cosines)) for name, cosines in along.items()}
    ranked = sorted(typical, key=typical.__getitem__, reverse=True)
    upright = [name for name in ranked if name == ranked[0] or typical[name] > _LEANING or along[name].max() > _ERECT]

    # Someone who stands along one axis looks just like someone who lies down with another axis up.
    lying = [
        name
        for name in USUAL_UPS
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


def as_clips(array: np.ndarray, interpretation: Interpretation) -> Interpretation | None:
    """Give the interpretation that has two clips where this one has two people, or None if it has no such two."""
    first, _, others = str(interpretation.convention.axes).partition(",")
    if first != "P" or len(array) != 2 or not np.nan_to_num(array).reshape(2, -1).any(1).all():
        return None
    return replace(interpretation, convention=replace(interpretation.convention, axes=f"N,{others}"))


def stand_in_each_other(array: np.ndarray, interpretation: Interpretation) -> bool:
    """Whether an interpretation has two people's hips in one place for most of the time, which cannot be."""
    joints = interpretation.joints(array)
    together = joints[np.all(joints.any((2, 3)), axis=1)]
    bodies = body_cues.sample_bodies(together, interpretation.layout)
    if not len(bodies):
        return False
    hips = together[:, :, interpretation.layout.hips].mean(2)
    gaps = np.linalg.norm(hips[:, 0] - hips[:, 1], axis=-1)
    return bool(np.median(gaps) < _INSIDE * body_cues.stature(bodies, interpretation.layout))
