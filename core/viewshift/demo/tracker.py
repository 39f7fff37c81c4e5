"""Give a made-up motion the faults of a Kinect's body tracker, so that no two cameras see quite the same body.

The sizes were set so that the demo's cameras disagree about as much as those of real NTU takes do, as
tests/benchmarks/tracker_faults.py measures both.
"""

import numpy as np

from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import unit
from viewshift.geometry.smoothing import blurred

_TURN_TO_SENSOR = 0.5  # the share of the shoulders' and hips' turn away from the sensor that the tracker misses
_DRIFT_FRAMES = 7
_ALONG_AXES = np.array([1.0, 0.6, 1.3])  # a joint is least sure along the line of sight

# For the bone that ends in each part: the spread in centimetres of its steady offset, its slow drift and its jitter.
_FAULTS = {
    "mid spine": (2.0, 0.6, 0.07),
    "spine shoulder": (1.5, 0.5, 0.07),
    "neck": (0.6, 0.2, 0.07),
    "head": (1.2, 0.3, 0.07),
    "shoulder": (1.8, 0.6, 0.09),
    "elbow": (3.0, 1.0, 0.34),
    "wrist": (3.0, 1.1, 0.68),
    "hand": (1.0, 0.5, 0.41),
    "hand tip": (0.8, 0.5, 0.54),
    "thumb": (1.0, 0.7, 0.81),
    "hip": (1.0, 0.3, 0.14),
    "knee": (3.0, 0.7, 0.2),
    "ankle": (2.5, 0.6, 0.2),
    "foot": (2.0, 0.9, 0.81),
}


def tracked(joints: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give NTU joints (T, P, 25, 3), in one sensor's space, as that sensor's tracker would report them.

    Each bone has faults of its own, and carries them to the joints beyond it. So a limb stays in one piece.
    """
    result = joints.astype(float)
    for parent, child in NTU25.bones:
        part = NTU25.joints[child].removeprefix("left ").removeprefix("right ")
        bone = joints[:, :, child] - joints[:, :, parent]
        if part in ("shoulder", "hip"):
            bone = _flattened(bone)
        result[:, :, child] = result[:, :, parent] + bone + _error(bone.shape, _FAULTS[part], rng)
    return result.astype(np.float32)


def _flattened(bone: np.ndarray) -> np.ndarray:
    """Turn a bone towards the plane of the picture, keeping its length. A tracker expects people to face it."""
    return unit(bone * [1, 1, 1 - _TURN_TO_SENSOR]) * np.linalg.norm(bone, axis=-1, keepdims=True)


def _error(shape: tuple[int, ...], spreads: tuple[float, float, float], rng: np.random.Generator) -> np.ndarray:
    """Draw (T, P, 3) metres of error for one bone."""
    offset, drift, jitter = spreads
    margin = 4 * _DRIFT_FRAMES  # so that the first and last frames drift no more than the others
    slow = blurred(rng.standard_normal((shape[0] + 2 * margin, *shape[1:])), _DRIFT_FRAMES)[margin:-margin]
    slow *= np.sqrt(2 * np.sqrt(np.pi) * _DRIFT_FRAMES)  # back to a spread of 1
    error = offset * rng.standard_normal(shape[1:]) + drift * slow + jitter * rng.standard_normal(shape)
    return error * _ALONG_AXES / 100
