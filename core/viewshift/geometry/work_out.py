"""Working out from the body what a file does not state. docs/layouts.md has the rules, and how they fare."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np

from viewshift.geometry import array_axes, body_cues, body_size, refusals
from viewshift.geometry.arrangements import FITS, Arrangement, arrangements, fitting
from viewshift.geometry.conventions import BODY_UNIT, METRES_IN, Convention, Reading, unit_for
from viewshift.geometry.directions import handednesses, up_axes

_RIVAL = 1.5  # a way to read the array stays in question up to this many times the best one's misfit
_STATED_STATURES = (0.4, 3.0)
_APART = 0.15  # statures: two people's joints are further apart than this, and those of two frames are not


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


def work_out(array: np.ndarray, stated: Convention = Convention()) -> Verdict:  # noqa: B008 (it is frozen)
    """Find the ways to read one clip's array that agree with what is stated, and that make a person of it."""
    if array.dtype.kind not in "fiu":
        return Verdict(fault=f"holds {array.dtype}, not numbers")
    shaped = sorted(arrangements(array, stated), key=lambda arrangement: arrangement.misfit)
    found = [arrangement for arrangement in shaped if len(arrangement.bodies)]
    if shaped and not found:
        return Verdict(fault="has no body in any frame")
    if stated.unit is None and any(map(refusals.are_picture_landmarks, found)):
        return Verdict(fault=refusals.PICTURE_LANDMARKS)
    best = fitting(found, stated)
    if not best or (best[0].misfit > FITS and _fits_another_layout(array, stated, best[0].misfit)):
        return _why_nothing_fits(array, found, stated)
    best = [one for one in best if one.misfit <= _RIVAL * best[0].misfit + 0.02]
    if len(best) > 1:
        best = [one for one in best if not _confuses_frames_and_people(one)] or best
    readings = [reading for one in best for reading in _readings(one, stated)]
    if not readings:
        height = body_cues.stature(best[0].bodies, best[0].layout) * METRES_IN[str(stated.unit)]
        return Verdict(fault=f"is not in the unit {stated.unit}: the person would be {height:.3g} m tall")
    return Verdict(tuple(readings))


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


def _readings(found: Arrangement, stated: Convention) -> Iterator[Reading]:
    """List the readings of an arrangement that agree with what is stated. There is none if the stated unit is wrong."""
    bodies, layout = found.bodies, found.layout
    height = body_cues.stature(bodies, layout)
    unit = stated.unit or (unit_for(height) if body_size.is_true_to_life(bodies, layout) else BODY_UNIT)
    if unit in METRES_IN and not _STATED_STATURES[0] <= height * METRES_IN[unit] <= _STATED_STATURES[1]:
        return
    ups = [stated.up] if stated.up else up_axes(bodies / height, layout)
    hands = [stated.handedness] if stated.handedness else handednesses(bodies, layout, ups[0])
    for up in ups:
        for handedness in hands:
            yield Reading(replace(found.convention, up=up, handedness=handedness, unit=unit), found.values.shape[-1])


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
    others = work_out(array, replace(stated, layout=None, joint_order=None)).readings
    if others:
        other = others[0].convention
        fault += f"; they fit {Convention(other.layout, joint_order=other.joint_order).describe()}"
    return Verdict(fault=fault)
