"""MediaPipe's picture landmarks, which have another scale on each axis, and giving them a person's shape again.

As it gives them, x and y are shares of the picture's width and height, and z counts from between the hips and is too
large. Users also turn them into pixels, turn y up, or subtract the hips.
"""

import numpy as np

from viewshift.data.autodetect.body_cues import sample_bodies
from viewshift.geometry.layouts import MEDIAPIPE33
from viewshift.pose.estimate import LIMB_JOINTS

_IS_LIMB = np.isin(MEDIAPIPE33.bones, LIMB_JOINTS).all(1)
_LIMBS = np.array(MEDIAPIPE33.bones)[_IS_LIMB]
_USUAL_LENGTHS = np.array(MEDIAPIPE33.usual_lengths)[_IS_LIMB]
_ASPECTS = (1, 16 / 9, 4 / 3, 9 / 16, 3 / 4)  # 1 is also that of pixels
_DEPTH_SCALES = 2 ** np.arange(-4, 1.01, 1 / 16)  # as shares of x's; real ones are about 0.3
_SCALES = np.array([(aspect, 1, aspect * depth) for aspect in _ASPECTS for depth in _DEPTH_SCALES], np.float32)


def in_proportion(joints: np.ndarray) -> np.ndarray:
    """Scale each axis of joints (T, P, 33, 3) so that the limbs are most like a person's, and centre the clip.

    A joint that is 0 0 0 is lost, and stays so.
    """
    bodies = sample_bodies(joints, MEDIAPIPE33)
    if not len(bodies):
        return joints
    squares = (bodies[:, _LIMBS[:, 0]] - bodies[:, _LIMBS[:, 1]]) ** 2
    lengths = np.sqrt(squares @ _SCALES.T**2)
    shares = lengths / lengths.sum(1, keepdims=True).clip(1e-30)
    misfits = np.abs(shares - (_USUAL_LENGTHS / _USUAL_LENGTHS.sum())[:, None]).sum(1).mean(0)
    middle = bodies[:, MEDIAPIPE33.hips].mean((0, 1), np.float32)
    return np.where(joints.any(-1, keepdims=True), (joints - middle) * _SCALES[misfits.argmin()], 0)
