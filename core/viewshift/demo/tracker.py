"""Give a made-up motion the faults of a Kinect's body tracker, so that no two cameras see quite the same body.

The sizes were set so that the demo's cameras disagree about as much as those of real NTU takes do, as
tests/benchmarks/tracker_faults.py measures both.
"""

import numpy as np

from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import unit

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
    parts = [NTU25.joints[child].removeprefix("left ").removeprefix("right ") for _, child in NTU25.bones]
    errors = _errors([_FAULTS[part] for part in parts], joints.shape[0], joints.shape[1], rng)
    result = joints.astype(float)
    for (parent, child), part, error in zip(NTU25.bones, parts, errors, strict=True):
        bone = joints[:, :, child] - joints[:, :, parent]
        if part in ("shoulder", "hip"):
            bone = _flattened(bone)
        result[:, :, child] = result[:, :, parent] + bone + error
    return result.astype(np.float32)


def _flattened(bone: np.ndarray) -> np.ndarray:
    """Turn a bone towards the plane of the picture, keeping its length. A tracker expects people to face it."""
    return unit(bone * [1, 1, 1 - _TURN_TO_SENSOR]) * np.linalg.norm(bone, axis=-1, keepdims=True)


def _errors(
    spreads: list[tuple[float, float, float]], frames: int, people: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw (bones, T, P, 3) metres of error, given each bone's spreads of offset, drift and jitter."""
    margin = 4 * _DRIFT_FRAMES  # so that the first and last frames drift no more than the others
    longer = frames + 2 * margin
    draws = rng.standard_normal((len(spreads), longer + 1 + frames, people * 3))
    wandering, steady, quick = np.split(draws, [longer, longer + 1], axis=1)
    apart = np.arange(frames)[:, None] + margin - np.arange(longer)
    blur = unit(np.exp(-0.5 * (apart / _DRIFT_FRAMES) ** 2))  # rows of length 1 keep the spread at 1
    offset, drift, jitter = np.transpose(spreads)[..., None, None]
    errors = offset * steady + drift * (blur @ wandering) + jitter * quick
    return errors.reshape(-1, frames, people, 3) * _ALONG_AXES / 100
