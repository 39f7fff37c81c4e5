"""What a body tells of the numbers that it is written in: whether it is one, its size, its up and its handedness.

Each function takes bodies (N, J, 3) of one person, in any unit and turned in any way. A body in a unit of length keeps
its size, and has the same scale on each axis. Numbers that were measured in a picture do neither.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from viewshift.geometry.anatomy import bone_lengths
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import KINECTS, NTU25, convert

_SAMPLE = 32  # frames
_STATURE = 1.32  # times the length of the trunk, a thigh and a shank
_LIMBS = (("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "shoulder"), ("hip", "knee"), ("knee", "ankle"))
USUAL_LIMBS = np.array([27, 24, 48, 41, 40] * 2 + [33, 19])  # centimetres; then across the shoulders and the hips
_LIMB_ENDS = np.array(
    [[NTU25.pair(part)[side] for part in limb] for side in (0, 1) for limb in _LIMBS] + [NTU25.shoulders, NTU25.hips]
)

# The worst of about 2,300 real Kinect clips grow 1.46 times and have a stretch of 0.07. MediaPipe's grow 1.07 times.
_STEADY = 1.2
_STEADY_FOR_KINECT = 1.5
_UNSTRETCHED = 0.09
_FEWEST_BODIES = 8  # to tell a change of size from a tracker's noise
_STEADYING_FRAMES = 5
_STEPS = 2 ** np.linspace(-2, 2, 7)
_SQUARED_SCALES = np.array([(1, 1, 1), *((x, 1, z) for x in _STEPS for z in _STEPS)]) ** 2


def sample_bodies(joints: np.ndarray, layout: Layout) -> np.ndarray:
    """Take a few bodies (N, J, C), evenly over time, of the first person that (T, P, J, C) has. There may be none.

    Whole bodies are preferred. Where there is none, a joint that is lost is put on its neighbour.
    """
    joints = joints[:: 1 + len(joints) // (32 * _SAMPLE)]
    with np.errstate(over="ignore", invalid="ignore"):
        for person in joints.swapaxes(0, 1):
            bodies = person.astype(np.float32)
            known = (np.abs(bodies) < 1e12).all(-1) & ~_is_lost_at_zero(bodies)
            spread = (known[:, 1:] & known[:, :-1] & (bodies[:, 1:] != bodies[:, :-1]).any(-1)).mean(1)
            is_seen = spread > 0.3
            if not is_seen.any():
                continue
            is_whole = is_seen & known.all(1)
            frames = np.flatnonzero(is_whole if is_whole.any() else is_seen)
            frames = frames[np.linspace(0, len(frames) - 1, min(len(frames), _SAMPLE)).astype(int)]
            return _filled(bodies[frames].astype(float), known[frames], layout)
    return np.zeros((0, *joints.shape[2:]))


def _is_lost_at_zero(bodies: np.ndarray) -> np.ndarray:
    """Tell which joints (N, J) are zero because they are lost, and not because the body is centred on them."""
    is_zero = ~np.asarray(bodies.any(-1))
    if not is_zero.any():
        return is_zero
    distances = np.where(is_zero, np.nan, np.linalg.norm(bodies, axis=-1))
    is_centred = np.fmin.reduce(distances, axis=1) < 0.3 * np.fmax.reduce(distances, axis=1)
    return is_zero & ~(is_centred & (is_zero.sum(1) == 1))[:, None]


def _filled(bodies: np.ndarray, known: np.ndarray, layout: Layout) -> np.ndarray:
    if known.all():
        return bodies
    inwards = [(child, parent) for parent, child in reversed(layout.bones)]
    for anchor, joint in (*layout.bones, *inwards, *layout.bones):
        wanted = known[:, anchor] & ~known[:, joint]
        bodies[wanted, joint] = bodies[wanted, anchor]
        known[wanted, joint] = True
    return bodies


def misfit(bodies: np.ndarray, layout: Layout) -> float:
    """Measure, from 0 to 2, how unlike a person's the bones are in a typical frame.

    That is how far their shares of the total length are from the usual. So it grows when they change their length,
    and when left does not match right. Bones of no length are lost, and left out. A body whose hips face
    away from its shoulders has the sides of its arms or its legs mixed up, and does not fit at all.
    """
    across = [_unit(bodies[:, right] - bodies[:, left]) for left, right in (layout.shoulders, layout.hips)]
    if np.median((across[0] * across[1]).sum(-1)) < -0.3:
        return 2
    of_limbs = _misfit_of(limb_lengths(bodies, layout), USUAL_LIMBS)
    if not layout.usual_lengths:
        return of_limbs
    return max(of_limbs, _misfit_of(bone_lengths(bodies, layout), np.array(layout.usual_lengths)))


def _misfit_of(lengths: np.ndarray, usual: np.ndarray) -> float:
    kept = usual * (lengths > 0)
    errors = np.abs(_shares(lengths) - _shares(kept)).sum(1)
    errors[kept.sum(1) < 0.6 * usual.sum()] = 2
    return float(np.median(errors))


def extents(bodies: np.ndarray) -> np.ndarray:
    """Measure how far a typical body spreads along its three main directions, as shares of the longest."""
    spreads = np.linalg.svd(bodies - bodies.mean(1, keepdims=True), compute_uv=False)
    return np.median(spreads / spreads[:, :1].clip(1e-30), 0)


def stature(bodies: np.ndarray, layout: Layout) -> float:
    """Estimate how tall the person is when standing, in the bodies' own unit."""
    lengths = np.median(limb_lengths(bodies, layout), 0)
    is_known = lengths > 0
    if not is_known.any():
        return 0
    trunk_and_leg = USUAL_LIMBS[2:5].sum()
    return float(_STATURE * trunk_and_leg * lengths.sum() / USUAL_LIMBS[is_known].sum())


def rise(bodies: np.ndarray, layout: Layout) -> np.ndarray:
    """Give the (N, 3) unit vectors that would be up if the person stood or sat: from the feet to the shoulders."""
    shoulders, hips, knees, ankles = (
        bodies[:, layout.pair(part)].mean(1) for part in ("shoulder", "hip", "knee", "ankle")
    )
    return _unit((shoulders - ankles) + (shoulders - hips) + (knees - ankles))


def right_handedness(bodies: np.ndarray, layout: Layout) -> float:
    """Weigh the signs that the axes are right-handed (above 0) or left-handed (below 0). About 1 is one clear sign.

    The joints' names tell which way is the person's right, and the trunk which way is up. With right-handed axes,
    those two give the front: knees bend towards it, and the feet, the nose and the forearms point to it. The feet
    can cancel all the rest, since a Kinect takes someone's back for their front, and then only the feet look right.
    """
    as_ntu = convert(bodies, layout, NTU25)
    shoulders, elbows, wrists, hips, knees, ankles, feet = (
        as_ntu[:, NTU25.pair(part)] for part in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
    )
    right = _unit(shoulders[:, 1] - shoulders[:, 0] + hips[:, 1] - hips[:, 0])[:, None]
    front = _unit(np.cross((shoulders - hips).mean(1, keepdims=True), right))
    thighs = _unit(knees - hips)
    shanks = _unit(ankles - knees)
    of_feet = _sign(np.cross(shanks, _unit(feet - ankles)) * right, 0.5)
    signs = [
        _sign(np.cross(shanks, thighs) * right, 0.35),
        _sign(np.cross(_unit(elbows - shoulders), _unit(wrists - elbows)) * right, 0.4),
        _sign(_unit(wrists - (shoulders + hips) / 2) * front, 0.4),
        of_feet,
    ]
    if "nose" in layout.joints:
        head = as_ntu[:, NTU25.head]
        nose = bodies[:, layout.joints.index("nose")]
        size = stature(bodies, layout)
        signs.append(_sign(((nose - head) / size)[:, None] * front, 0.03))
    total = sum(signs)
    is_contradicted = abs(of_feet) > 0.1 and of_feet * total < 0
    return 0 if is_contradicted else total


def _sign(products: np.ndarray, clear: float) -> float:
    """Average the dot products whose terms are (N, sides, 3), as shares of a clear one, from -1 to 1."""
    return float((products.sum(-1) / clear).clip(-1, 1).mean())


def limbs(bodies: np.ndarray, layout: Layout) -> np.ndarray:
    """Give the (N, 12, 3) vectors along the limbs and the trunk, in the order of `USUAL_LIMBS`."""
    ends = convert(bodies, layout, NTU25)[:, _LIMB_ENDS]
    return ends[:, :, 0] - ends[:, :, 1]


def limb_lengths(bodies: np.ndarray, layout: Layout) -> np.ndarray:
    return np.linalg.norm(limbs(bodies, layout), axis=-1)


def _shares(lengths: np.ndarray) -> np.ndarray:
    return lengths / lengths.sum(1, keepdims=True).clip(1e-30)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30)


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
