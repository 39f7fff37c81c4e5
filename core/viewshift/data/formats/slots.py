"""Bodies kept in the slots of an array: undoing a converter's padding and turning."""

from dataclasses import replace

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.tracking import as_float32, found, people_from_slots
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import frame_from

_ROUNDING = 1e-5  # metres: above float32's error, far below a sensor's jitter
_REACH = 1.8  # metres: no joint is so far from the middle of its body


def without_zero_padding(joints: np.ndarray) -> np.ndarray:
    """Cut slots (T, P, J, 3) after the last frame that has a body, or to one frame if none has."""
    return joints[: np.flatnonzero(found(joints).any(1)).max(initial=0) + 1]


def ntu_people(joints: np.ndarray) -> Skeleton:
    """The people in zero-padded slots (T, P, 25, 3), in metres with y up."""
    joints = as_float32(joints)
    joints[(joints == joints[:, :, :1]).all((2, 3))] = 0  # centring moves an absent body's zeros to one point
    if joints.shape[1] == 2 and np.array_equal(joints[:, 0], joints[:, 1]):  # a lone actor copied to fill the slots
        joints = joints[:, :1]
    return people_from_slots(without_zero_padding(joints), NTU25)


def centred_people(joints: np.ndarray) -> Skeleton:
    """Find the people in slots whose centring has moved the zeros of lost joints far from the body."""
    joints = as_float32(joints)
    distances = np.linalg.norm(joints - np.median(joints, 2, keepdims=True), axis=-1)
    joints[distances > np.maximum(_REACH, 4 * np.median(distances, 2, keepdims=True))] = 0
    return ntu_people(joints)


def is_pinned(joints: np.ndarray) -> bool:
    """Whether (T, P, 25, 3) has its first body's centre at the origin in every frame, as 2s-AGCN leaves it."""
    return bool(found(joints[:, 0]).any() and (np.abs(joints[:, 0, NTU25.centre]) < _ROUNDING).all())


def is_turned(joints: np.ndarray) -> bool:
    """Whether (T, P, 25, 3) starts with its first body's shoulders along x or its spine along z."""
    shoulders, spine = _body_axes(joints)
    return bool(np.abs(shoulders[1:]).max() < 1e-3 or np.abs(spine[:2]).max() < 1e-3)


def pinned_people(joints: np.ndarray, turned: bool) -> Skeleton:
    """The people in slots (T, P, 25, 3) that were padded by repeating, pinned, and perhaps turned. Metres."""
    joints = as_float32(joints)
    joints[~found(joints)] = 0
    for body in joints.swapaxes(0, 1):
        body[_period(body) :] = 0
    if turned:
        # Levelling the shoulders, which the converter does last, tips the spine off z again, by 45° for someone seen
        # from the side. So the spine is made upright, and the shoulders only give the heading.
        shoulders, spine = _body_axes(joints)
        up, right, forward = frame_from(spine, shoulders)
        joints = (joints @ np.stack([right, up, -forward], 1)).astype(np.float32)
    skeleton = ntu_people(joints)
    # Pinning moves the main actor's motion over to the other person, who would then be ranked first.
    centres = skeleton.joints[:, :, NTU25.centre]
    if skeleton.people == 2 and np.median(np.abs(centres[skeleton.present[:, 1], 1]).max(-1)) < _ROUNDING:
        skeleton = skeleton.only([1, 0])
    if skeleton.lost is None:
        return skeleton
    # A frame whose centre joint was lost was pinned by that joint's zeros, which left it where it was.
    offsets = skeleton.joints[:, :1, NTU25.centre, None] * skeleton.present[..., None, None]
    return replace(skeleton, joints=skeleton.joints - offsets)


def _body_axes(joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(3,) left to right shoulder and (3,) up the spine, of the first body of (T, P, 25, 3) when it is first seen."""
    body = joints[found(joints[:, 0]).argmax(), 0]
    left, right = NTU25.pair("shoulder")
    return body[right] - body[left], body[NTU25.centre] - body[0]


def _period(body: np.ndarray) -> int:
    """The frames after which (T, 25, 3) repeats itself, or T. Each slot was repeated at its own length."""
    # The pinning, which came after, shifts a second body differently in each repeat, except for its joints at zero.
    seen = np.asarray(body.any(-1, keepdims=True))
    pose = (body - body[:, :1]) * (seen & seen[:, :1])
    for period in np.flatnonzero(np.abs(pose[1:] - pose[0]).max((1, 2)) < _ROUNDING) + 1:
        if np.abs(pose[period:] - pose[:-period]).max() < _ROUNDING:
            return int(period)
    return len(body)
