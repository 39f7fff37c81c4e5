"""The changed clips that an explanation shows to a model, and the number that it reads from each answer."""

import numpy as np

from viewshift.clip import Skeleton
from viewshift.models.model_input import with_joints

_LEAST = float(np.finfo(np.float32).tiny)  # stands for a probability of 0


def log_odds(scores: np.ndarray, column: int) -> np.ndarray:
    """Give (...) the log-odds of one class, from probabilities (..., classes).

    The other classes are summed, not taken as 1 - p: that is 0 for a confident model long before their sum is.
    """
    scores = np.asarray(scores, np.float64)
    others = np.delete(scores, column, -1).sum(-1)
    return np.log(np.maximum(scores[..., column], _LEAST)) - np.log(np.maximum(others, _LEAST))


def stilled(skeleton: Skeleton, shares: np.ndarray) -> Skeleton:
    """Take away joints' motion on the body. `shares` (T, P, J) is 1 where a joint's step into that frame is left out.

    A joint goes on from wherever it was held. Were it put back on its recorded path, the jump would be the fastest
    motion in the clip. It still travels with the middle of the shoulders and hips, or it would be torn from a person
    who walks.
    """
    layout = skeleton.layout
    joints = _as_last_seen(skeleton, skeleton.frames)
    poses = joints - joints[:, :, [*layout.shoulders, *layout.hips]].mean(2, keepdims=True)
    steps = np.diff(poses, axis=0, prepend=poses[:1])
    return with_joints(skeleton, joints - np.cumsum(shares[..., None] * steps, 0))


def frozen_after(skeleton: Skeleton, frame: int) -> Skeleton:
    """Stop everyone as they are at that frame. Someone who comes in later keeps the pose that they come in with.

    The clip keeps its length, so a model that resizes clips sees the earlier frames at their usual speed.
    """
    return with_joints(skeleton, _as_last_seen(skeleton, frame))


def _as_last_seen(skeleton: Skeleton, frame: int) -> np.ndarray:
    """Give joints (T, P, J, 3) that have each person as they were last seen, up to that frame, or else first seen."""
    frames = np.arange(skeleton.frames)[:, None]
    last_seen = np.maximum.accumulate(np.where(skeleton.present, frames, 0))
    shown = np.maximum(last_seen[np.minimum(frames[:, 0], frame)], skeleton.present.argmax(0))
    return skeleton.joints[shown, np.arange(skeleton.people)]
