"""Two bodies along an array's first axis, which may be the people of one clip, or two clips of one person each."""

from dataclasses import replace

import numpy as np

from viewshift.geometry import body_cues
from viewshift.geometry.conventions import Reading

_INSIDE = 0.08  # statures: the hips of two people who embrace are further apart than this


def as_clips(array: np.ndarray, reading: Reading) -> Reading | None:
    """Give the reading that has two clips where this one has two people, or None if it has no such two."""
    first, _, others = str(reading.convention.axes).partition(",")
    if first != "P" or len(array) != 2 or not np.nan_to_num(array).reshape(2, -1).any(1).all():
        return None
    return replace(reading, convention=replace(reading.convention, axes=f"N,{others}"))


def stand_in_each_other(array: np.ndarray, reading: Reading) -> bool:
    """Whether the two people of a reading have their hips in one place for most of the time, as no two people can."""
    joints = reading.joints(array)
    together = joints[np.all(joints.any((2, 3)), axis=1)]
    bodies = body_cues.sample_bodies(together, reading.layout)
    if not len(bodies):
        return False
    hips = together[:, :, reading.layout.hips].mean(2)
    gaps = np.linalg.norm(hips[:, 0] - hips[:, 1], axis=-1)
    return bool(np.median(gaps) < _INSIDE * body_cues.stature(bodies, reading.layout))
