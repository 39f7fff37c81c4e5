"""Whether a body is in a unit of length: it then keeps its size, and has the same scale on each axis.

Numbers that were measured in a picture do neither. Bodies are (N, J, 3), of one person.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from viewshift.geometry.body_cues import USUAL_LIMBS, limb_lengths, limbs
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import KINECTS

# The worst of about 2,300 real Kinect clips grow 1.46 times and have a stretch of 0.07. MediaPipe's grow 1.07 times.
_STEADY = 1.2
_STEADY_FOR_KINECT = 1.5
_UNSTRETCHED = 0.09
_FEWEST_BODIES = 8  # to tell a change of size from a tracker's noise
_STEADYING_FRAMES = 5
_STEPS = 2 ** np.linspace(-2, 2, 7)
_SQUARED_SCALES = np.array([(1, 1, 1), *((x, 1, z) for x in _STEPS for z in _STEPS)]) ** 2


def is_true_to_life(bodies: np.ndarray, layout: Layout) -> bool:
    return not changes_size(bodies, layout) and not is_stretched(bodies, layout)


def changes_size(bodies: np.ndarray, layout: Layout) -> bool:
    """Whether all limbs but one are clearly longer in some bodies than in others. A tracker's errors change a few."""
    lengths = limb_lengths(bodies, layout)
    if len(bodies) < _FEWEST_BODIES:
        return False
    by_size = lengths[np.argsort(lengths.sum(1))]
    count = max(2, len(bodies) // 8)
    small, large = np.median([by_size[:count], by_size[-count:]], 1)
    steady = _STEADY_FOR_KINECT if layout in KINECTS else _STEADY
    return bool((large <= steady * small).sum() < 2)


def is_stretched(bodies: np.ndarray, layout: Layout) -> bool:
    return stretch(bodies, layout) > _UNSTRETCHED


def stretch(bodies: np.ndarray, layout: Layout) -> float:
    """Measure how much nearer to a person's the limbs' proportions come if each axis may have a scale of its own."""
    squares = limbs(bodies[:: 1 + len(bodies) // 12], layout) ** 2
    lengths = np.sqrt(squares @ _SQUARED_SCALES.T)
    shares = lengths / lengths.sum(1, keepdims=True).clip(1e-30)
    misfits = np.median(np.abs(shares - (USUAL_LIMBS / USUAL_LIMBS.sum())[:, None]).sum(1), 0)
    return float(misfits[0] - misfits.min())


def at_one_size(joints: np.ndarray, layout: Layout) -> np.ndarray:
    """Scale each frame's bodies (T, P, J, 3) about the origin, so that each person keeps their typical size."""
    scaled = joints.copy()
    for person in scaled.swapaxes(0, 1):
        frames = np.flatnonzero(person.any(-1).mean(-1) >= 0.5)
        if len(frames):
            lengths = limb_lengths(person[frames], layout)
            sizes = np.median(lengths / np.median(lengths, 0).clip(1e-30), 1)
            around = sliding_window_view(np.pad(sizes, _STEADYING_FRAMES // 2, "edge"), _STEADYING_FRAMES)
            person[frames] /= np.median(around, 1).clip(1e-3)[:, None, None]
    return scaled
