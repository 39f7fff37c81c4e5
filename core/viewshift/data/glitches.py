"""The frames in which a body tracker erred."""

import numpy as np

from viewshift.clip import Skeleton

# A glitch, in metres: a joint this far from where the frames round it have it, or a bone this far off its length.
_JUMP = 0.04
_STRETCH = 0.06
_BROKEN = 2.5  # the rating from which a mannequin in that pose is plainly mangled
_REACH = 2  # frames either side of a glitch, whose rendered flow it spoils too


def glitches(skeleton: Skeleton, jump: float = _JUMP) -> np.ndarray:
    """Rate how badly the main actor is tracked in each frame (T,): above 1 is a glitch, and infinite is absent.

    A tracker that errs makes joints jump, stretches bones, or loses joints. Hands and feet do so all the time, and so
    do not count.
    """
    layout = skeleton.layout
    frames = np.flatnonzero(skeleton.present[:, 0])
    joints = skeleton.joints[frames, 0]
    ends = [name.endswith(("hand", "tip", "thumb", "foot")) and len(layout.joints) > 15 for name in layout.joints]
    counted = ~np.array(ends)
    jumps = np.linalg.norm(joints - steady(joints), axis=-1)[:, counted].max(1)
    bones = np.array([bone for bone in layout.bones if counted[list(bone)].all()])
    lengths = np.linalg.norm(joints[:, bones[:, 0]] - joints[:, bones[:, 1]], axis=-1)
    stretches = np.abs(lengths - np.median(lengths, 0)).max(1)
    ratings = np.full(skeleton.frames, np.inf)
    ratings[frames] = np.maximum(jumps / jump, stretches / _STRETCH)
    if skeleton.lost is not None:
        ratings += 2 * skeleton.lost[:, 0, counted].any(1)
    return ratings


def broken_frames(skeleton: Skeleton) -> np.ndarray:
    """Tell (T,) in which frames a glitch is bad enough to mislead whoever looks at what is rendered from them."""
    ratings = glitches(skeleton, jump=2 * _JUMP)  # or a quick turn of a limb, at 15 frames a second, would count
    is_broken = np.pad((ratings > _BROKEN) & np.isfinite(ratings), _REACH)
    return np.convolve(is_broken, np.ones(2 * _REACH + 1), "valid") > 0


def steady(joints: np.ndarray) -> np.ndarray:
    """Take the median of five frames, which drops a tracker's jumps."""
    padded = np.pad(joints, ((2, 2), (0, 0), (0, 0)), mode="reflect")
    return np.median(padded[np.arange(len(joints))[:, None] + np.arange(5)], 1)
