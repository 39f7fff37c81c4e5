"""The changed clips that an explanation shows to a model, and the number that it reads from each answer."""

from dataclasses import replace

import numpy as np

from viewshift.clip import Skeleton

_LEAST = float(np.finfo(np.float32).tiny)  # stands for a probability of 0


def log_odds(scores: np.ndarray, column: int) -> np.ndarray:
    """Give (...) the log-odds of one class, from probabilities (..., classes).

    The other classes are summed, not taken as 1 - p: that is 0 for a confident model long before their sum is.
    """
    scores = np.asarray(scores, np.float64)
    others = np.delete(scores, column, -1).sum(-1)
    return np.log(np.maximum(scores[..., column], _LEAST)) - np.log(np.maximum(others, _LEAST))


def stilled(skeleton: Skeleton, shares: np.ndarray) -> Skeleton:
    """Hold joints where they were on the body in the person's first frame. `shares` (T, P, J) is 1 for a held one.

    A held joint still travels with the middle of the shoulders and hips, or it would be torn from a person who walks.
    """
    layout = skeleton.layout
    joints = skeleton.joints
    trunk = joints[:, :, [*layout.shoulders, *layout.hips]].mean(2, keepdims=True)
    first_pose = (joints - trunk)[skeleton.present.argmax(0), np.arange(skeleton.people)]
    return _with_joints(skeleton, joints + shares[..., None] * (trunk + first_pose - joints))


def frozen_after(skeleton: Skeleton, frame: int) -> Skeleton:
    """Stop everyone as they are at that frame. Someone who comes in later keeps the pose that they come in with.

    The clip keeps its length, so a model that resizes clips sees the earlier frames at their usual speed.
    """
    frames = np.arange(skeleton.frames)[:, None]
    last_seen = np.maximum.accumulate(np.where(skeleton.present, frames, 0))
    shown = np.maximum(last_seen[np.minimum(frames[:, 0], frame)], skeleton.present.argmax(0))
    return _with_joints(skeleton, skeleton.joints[shown, np.arange(skeleton.people)])


def _with_joints(skeleton: Skeleton, joints: np.ndarray) -> Skeleton:
    """Put other joints in a skeleton, and drop what would still tell where the old ones were."""
    joints = (joints * skeleton.present[..., None, None]).astype(np.float32)
    return replace(skeleton, joints=joints, depth_pixels=None, colour_pixels=None, as_stored=None)
