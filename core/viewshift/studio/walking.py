"""A made-up walk at a real pace. Recorded clips of walking are few, and stay in the middle of the picture."""

import numpy as np

from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import UP, unit, yaw

_STANCE = 0.6  # the share of a stride in which a foot is on the floor
_ANKLE_HEIGHT = 0.08  # metres


def walk(pose: np.ndarray, frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give the joints (T, 25, 3) of someone who sets out, walks and stops, as a rule forwards.

    Their trunk and the lengths of their limbs are those of `pose` (25, 3). They face -z, and walk near frame 0.
    """
    forwards = rng.random() < 0.8
    fastest = rng.uniform(0.016, 0.05) if forwards else rng.uniform(0.008, 0.035)  # metres a frame
    duration = rng.uniform(35, 85) if forwards else rng.uniform(20, 45)
    from_middle = np.abs(frames - 5 - rng.uniform(-0.45, 0.45) * duration)
    pace = np.clip((duration / 2 - from_middle) / rng.uniform(8, 18) + 0.5, 0, 1)[:, None]
    travelled = fastest * pace.cumsum(0)
    stride = (0.45 + 22 * fastest) * rng.uniform(0.85, 1.1) * (1 if forwards else 0.7)
    forward = np.array([0.0, 0.0, -1.0])
    direction = forward @ yaw(rng.normal(0, 5) if forwards else rng.normal(180, 45))
    cycle = travelled / stride + rng.random()

    left, right = pose[NTU25.pair("shoulder")]
    across = unit((right - left) * [1, 0, 1])
    trunk = (pose - pose[0]) @ np.stack([across, UP, np.cross(across, UP)]).T
    joints = np.tile(trunk, (len(frames), 1, 1))
    arm_swing, elbow_bend = rng.uniform([0.05, 0.1], [0.5, 0.7])
    heights = []
    for side, outward, phase in (("left", -1, cycle % 1), ("right", 1, (cycle + 0.5) % 1)):
        leg = [NTU25.joints.index(f"{side} {part}") for part in ("hip", "knee", "ankle", "foot")]
        thigh, shin, foot = np.linalg.norm(np.diff(trunk[leg], axis=0), axis=1)
        hip_height = (thigh + shin) * (0.99 - pace * stride**2 * (0.03 + 0.012 * np.cos(4 * np.pi * (cycle - 0.05))))
        heights.append(hip_height - trunk[leg[0], 1])
        # The ankle stays where it is on the floor, and then swings one stride on.
        swing = np.clip((phase - _STANCE) / (1 - _STANCE), 0, 1)
        ahead = stride * (swing**2 * (3 - 2 * swing) - phase + _STANCE / 2) * np.sqrt(pace)
        to_ankle = ahead * direction + (0.12 * pace * np.sin(np.pi * swing) ** 2 - hip_height) * UP
        bend = np.sqrt(np.maximum(((thigh + shin) / 2) ** 2 - np.square(to_ankle).sum(1, keepdims=True) / 4, 0))
        to_knee = thigh * unit(to_ankle / 2 + bend * forward)
        bones = [to_knee, shin * unit(to_ankle - to_knee), foot * unit(forward - (0.4 + np.sin(np.pi * swing)) * UP)]
        joints[:, leg[1:]] = joints[:, leg[:1]] + np.stack(bones, 1).cumsum(1)

        arm = [NTU25.joints.index(f"{side} {part}") for part in ("shoulder", "elbow", "wrist", "hand", "hand tip")]
        lengths = np.linalg.norm(np.diff(trunk[arm], axis=0), axis=1, keepdims=True)
        angles = -arm_swing * pace * np.cos(2 * np.pi * phase) * [1, 1.5, 1.5, 1.5] + elbow_bend * np.array(
            [0, 1, 1, 1]
        )
        directions = np.sin(angles)[..., None] * forward - np.cos(angles)[..., None] * UP + [0.12 * outward, 0, 0]
        joints[:, arm[1:]] = joints[:, arm[:1]] + (lengths * unit(directions)).cumsum(1)
        joints[:, NTU25.joints.index(f"{side} thumb")] = joints[:, arm[3]]

    path = (travelled - travelled[-1] / 2) * direction + (np.mean(heights, 0) + _ANKLE_HEIGHT) * UP
    return (joints + path[:, None]).astype(np.float32)
