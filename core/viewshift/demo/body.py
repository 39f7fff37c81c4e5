"""Turn poses into the 25 NTU joints of a body whose bones never change length.

Poses are written for a 1.70 m person in the *pose frame*: (right, up, forward) in centimetres from a fixed point on
the floor. A pose maps each of these channels to a (T, n) array, with angles in degrees:

pelvis                   right, up, forward of the hips' midpoint
hips, chest, head        turn right, bend forward, lean right; each against that frame, not against the part below
left_foot, right_foot    right, lift, forward of the floor point under the flat foot's ankle; heel raise (negative
                         raises the toes); turn right
left_arm, right_arm      raise forward, raise outward, twist outward, elbow bend, wrist bend; against the vertical and
                         the chest's heading, so that arms hang when the trunk bends
left_reach, right_reach  right, up, forward of a target for the wrist
left_pull, right_pull    0 leaves the wrist where the arm's angles put it, 1 holds it on the target
"""

import numpy as np

from viewshift.geometry.smoothing import blurred, windows

Pose = dict[str, np.ndarray]

HEIGHT = 1.70
SIDES = {"left": -1, "right": 1}
MIRRORED = (0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 16, 17, 18, 19, 12, 13, 14, 15, 20, 23, 24, 21, 22)

_THIGH = 38.0
_SHIN = 38.0
_UPPER_ARM = 26.0
_FOREARM = 23.0
_PALM = 7.0
_RIGHT, _UP = np.eye(3)[:2]
_ANKLE, _BALL, _HEEL = np.array([[0.0, 8, 0], [0, 3, 11], [0, 0, -4]])
# A fully straight limb has no defined bend, and its middle joint snaps on the way there.
_STRAIGHTEST = 0.998


def joints(pose: Pose) -> np.ndarray:
    """Return the (T, 25, 3) joints of a pose, in metres in the world frame: y up, forward along -z, right along +x."""
    out = np.empty((len(pose["pelvis"]), 25, 3))
    hips, chest, head = (_orientation(pose[part]) for part in ("hips", "chest", "head"))
    for side, leg in (("left", 12), ("right", 16)):
        out[:, leg + 2], out[:, leg + 3] = _foot(pose[f"{side}_foot"])

    pelvis = pose["pelvis"].copy()
    across = hips @ (7 * _RIGHT)
    pelvis[:, 1] -= _sink(
        np.stack([pelvis - across, pelvis + across], axis=1) - out[:, [14, 18]],
        np.stack([pose[f"{side}_foot"][:, 1] for side in SIDES], axis=1),
    )

    out[:, 0] = pelvis + hips @ (3 * _UP)
    out[:, 1] = out[:, 0] + _orientation(0.6 * pose["hips"] + 0.4 * pose["chest"]) @ (25 * _UP)
    out[:, 20] = out[:, 1] + chest @ (21 * _UP)
    out[:, 2] = out[:, 20] + _orientation((pose["chest"] + pose["head"]) / 2) @ (7 * _UP)
    out[:, 3] = out[:, 2] + head @ (13 * _UP)

    for side, leg, arm in (("left", 12, [4, 5, 6, 7, 21, 22]), ("right", 16, [8, 9, 10, 11, 23, 24])):
        hip = pelvis + SIDES[side] * across
        ankle = out[:, leg + 2].copy()
        # Knees point mostly where the toes do.
        hinge = _about(1, 0.7 * pose[f"{side}_foot"][:, 4] + 0.3 * pose["hips"][:, 0]) @ _RIGHT
        out[:, leg] = hip
        out[:, leg + 1], out[:, leg + 2] = _two_bones(hip, ankle, np.cross(ankle - hip, hinge), _THIGH, _SHIN)
        # A swinging foot whose target is out of reach stays on its leg.
        out[:, leg + 3] += out[:, leg + 2] - ankle
        out[:, arm] = _arm(pose, side, out[:, 20], chest)
    return out * [0.01, 0.01, -0.01]


def _unit(vectors: np.ndarray) -> np.ndarray:
    """Scale (T, 3) vectors to length one."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _about(axis: int, degrees: np.ndarray) -> np.ndarray:
    """Return (T, 3, 3) rotations by (T,) angles: axis 0 tips up to forward, 1 forward to right, 2 right to up."""
    i = (axis + 1) % 3
    j = (axis + 2) % 3
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrices = np.zeros((len(degrees), 3, 3))
    matrices[:, axis, axis] = 1
    matrices[:, i, i] = cos
    matrices[:, i, j] = -sin
    matrices[:, j, i] = sin
    matrices[:, j, j] = cos
    return matrices


def _orientation(angles: np.ndarray) -> np.ndarray:
    """Return the (T, 3, 3) pose-frame rotations for (T, 3) turn, bend and lean in degrees."""
    return _about(1, angles[:, 0]) @ _about(0, angles[:, 1]) @ _about(2, -angles[:, 2])


def _foot(foot: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the ankle and the ball, each (T, 3) pose-frame centimetres, for a (T, 5) foot channel.

    The foot rolls over its ball or its heel and swivels on its ball, so what touches the floor does not slide.
    """
    pitch = _about(0, foot[:, 3])
    turn = _about(1, foot[:, 4])
    pivot = np.where(foot[:, 3:4] >= 0, _BALL, _HEEL)
    rotation = turn @ pitch
    origin = foot[:, :3] + _BALL + np.einsum("tij,tj->ti", turn, pivot - _BALL)
    origin -= np.einsum("tij,tj->ti", rotation, pivot)
    return origin + rotation @ _ANKLE, origin + rotation @ _BALL


def _sink(legs: np.ndarray, lift: np.ndarray) -> np.ndarray:
    """Return how far, (T,) centimetres, the pelvis must drop for planted feet to stay within reach.

    `legs` is (T, 2, 3), from ankle to hip, and `lift` is (T, 2), both in pose-frame centimetres.
    """
    reach = _STRAIGHTEST * (_THIGH + _SHIN)
    highest = np.sqrt(np.maximum(reach**2 - legs[..., 0] ** 2 - legs[..., 2] ** 2, 0))
    # A foot loses its hold on the pelvis as it leaves the floor.
    slack = np.minimum((highest - legs[..., 1] + lift**2 / 2).min(axis=1), 0)
    # Widening each dip by the blur's radius first keeps the blurred curve below the limit.
    return -blurred(windows(slack, 2).min(-1), 1.3, radius=2)


def _two_bones(
    root: np.ndarray, target: np.ndarray, bend: np.ndarray, upper: float, lower: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the middle and end joints of a limb that reaches for `target` and bends towards `bend`.

    All arrays are (T, 3) pose-frame centimetres. The end stops short of a target that is too far away.
    """
    along = _unit(target - root)
    span = np.minimum(np.linalg.norm(target - root, axis=1, keepdims=True), _STRAIGHTEST * (upper + lower))
    aside = _unit(bend - along * (bend * along).sum(axis=1, keepdims=True))
    run = (upper**2 - lower**2 + span**2) / (2 * span)
    return root + run * along + np.sqrt(upper**2 - run**2) * aside, root + span * along


def _arm(pose: Pose, side: str, spine_shoulder: np.ndarray, chest: np.ndarray) -> np.ndarray:
    """Return shoulder, elbow, wrist, hand, hand tip and thumb as (T, 6, 3) pose-frame centimetres.

    `spine_shoulder` is (T, 3) pose-frame centimetres and `chest` its (T, 3, 3) rotation.
    """
    sign = SIDES[side]
    forward, outward, twist, elbow_bend, wrist_bend = pose[f"{side}_arm"].T
    raised = np.hypot(forward, outward)
    bearing = sign * np.degrees(np.arctan2(outward, forward))
    # The collarbone follows the arm; without that a raised arm looks like a doll's.
    collar = chest @ _about(1, -sign * 0.14 * forward) @ _about(2, sign * raised**2 / 800)
    shoulder = spine_shoulder + collar @ np.array([sign * 17.0, -4, 0])

    # Swing, then twist: unlike Euler angles this has no gimbal lock short of straight overhead.
    upper = _about(1, pose["chest"][:, 0] + bearing) @ _about(0, -raised) @ _about(1, sign * twist - bearing)
    free = shoulder - upper @ (_UPPER_ARM * _UP) - upper @ _about(0, -elbow_bend) @ (_FOREARM * _UP)
    target = free + pose[f"{side}_pull"] * (pose[f"{side}_reach"] - free)
    bend = np.cross(upper @ _RIGHT, target - shoulder)
    elbow, wrist = _two_bones(shoulder, target, bend, _UPPER_ARM, _FOREARM)

    forearm = _unit(wrist - elbow)
    inside = np.cross(forearm, _unit(np.cross(target - shoulder, bend)))
    cos, sin = np.cos(np.radians(wrist_bend))[:, None], np.sin(np.radians(wrist_bend))[:, None]
    fingers = cos * forearm + sin * inside
    thumb = cos * inside - sin * forearm
    hand = wrist + _PALM * fingers
    return np.stack([shoulder, elbow, wrist, hand, hand + _PALM * fingers, hand + fingers + 4 * thumb], axis=1)
