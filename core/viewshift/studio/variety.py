"""Other people, and other ways of moving, than a small data set has. Mannequins here are given in the room.

Walks are made up, at a real pace: recorded clips of walking are few, and stay in the middle of the picture.
"""

from dataclasses import dataclass, replace

import numpy as np

from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import UP, Rigid, from_angles, unit, yaw
from viewshift.geometry.smoothing import blurred
from viewshift.studio.mannequin import CAPSULE_MATERIALS, SMOOTHING, Mannequin

_PARENTS, _CHILDREN = np.array(NTU25.bones).T
_MIRROR = np.minimum(np.arange(25), NTU25.mirror)
_SIDES = ("left", "right")
_ARMS = [
    [NTU25.joints.index(f"{side} {part}") for part in ("elbow", "wrist", "hand", "hand tip", "thumb")]
    for side in _SIDES
]
_LEGS = [[NTU25.joints.index(f"{side} {part}") for part in ("knee", "ankle", "foot")] for side in _SIDES]
_LIMBS = [*_ARMS, *_LEGS]
_HEAD = [NTU25.joints.index(part) for part in ("neck", "head")]
_UPPER_BODY = [*range(1, 12), *range(20, 25)]
_AROUND = (
    40  # frames on each side of a window, at most, which widen the crop as the rest of a clip does. A walk has more
)

_STANCE = 0.6  # the share of a stride in which a foot is on the floor
_ANKLE_HEIGHT = 0.08  # metres


def _tremble() -> np.ndarray:
    """Give how much each joint trembles beside the trunk's: more with each bone of a limb."""
    sizes = np.ones(25)
    for limb in _LIMBS:
        sizes[limb] += 0.5 * np.arange(1, len(limb) + 1)
    return sizes


def _ancestors() -> np.ndarray:
    """Give the (25, 25) matrix that adds up bones into joints."""
    matrix = np.eye(25, dtype=np.float32)
    for parent, child in NTU25.bones:
        matrix[child] += matrix[parent]
    return matrix


_TREMBLE = _tremble()
_ANCESTORS = _ancestors()


@dataclass(frozen=True)
class Variety:
    """How far a training motion may depart from the recorded one. The chances are from 0 to 1."""

    slowest: float = 1  # speed, as a factor
    fastest: float = 1
    mirror: bool = False
    gestures: float = 0  # the chance that the body all but stops, and limbs move by themselves
    jitter: float = 0  # the chance of a body tracker's faults
    pairs: float = 0  # the chance that a second person joins someone who is alone; twice that for a walk
    walks: float = 0  # the chance that a made-up walk takes the place of the motion
    sensor_noise: float = 0  # the chance that it looks like a recording, and not like a mannequin
    props: float = 0  # the chance that such a recording has furniture, and things that are worn or held


def varied(
    mannequin: Mannequin, partner: Mannequin, span: int, variety: Variety, rng: np.random.Generator
) -> tuple[Mannequin, int]:
    """Make a new motion from a recorded one, and give the frame at which a window of `span` frames starts in it."""
    walks = rng.random() < variety.walks
    start, after = (rng.integers(_AROUND + 1, size=2) + (_AROUND // 2 if walks else 0)).tolist()
    frames = np.arange(-start, span + 1 + after)
    motion = _walking(mannequin, frames, rng) if walks else _performed(mannequin, frames, span, variety, rng)
    if motion.present.shape[1] == 1 and rng.random() < variety.pairs * (2 if walks else 1):
        both_walk = walks and rng.random() < 0.7
        other = _walking(partner, frames, rng) if both_walk else _performed(partner, frames, span, variety, rng)
        motion = together(motion, other, rng)
    elif walks:
        motion = motion.seen_from(Rigid(yaw(rng.uniform(-120, 120)), np.zeros(3)))
    return motion, start


def _walking(mannequin: Mannequin, frames: np.ndarray, rng: np.random.Generator) -> Mannequin:
    """Send someone like the main actor on a walk, with the trunk that the actor has when most upright."""
    poses = mannequin.joints[mannequin.present[:, 0], 0]
    upright = poses[(poses[:, NTU25.neck, 1] - poses[:, 0, 1]).argmax()]
    return rebuilt(Mannequin(walk(upright, frames, rng)[:, None], np.ones((len(frames), 1), bool)), rng)


def _performed(
    mannequin: Mannequin, frames: np.ndarray, span: int, variety: Variety, rng: np.random.Generator
) -> Mannequin:
    """Play a random stretch at a random speed, by another body. `frames` count from the start of the window."""
    speed = _log_uniform(rng, *sorted([variety.slowest, variety.fastest]))
    first = rng.uniform(0, max(0, len(mannequin) - 1 - speed * span))
    motion = mannequin.at(first + speed * frames)
    if not motion.present.any():  # the stretch fell in a gap of the tracking
        motion = mannequin.at(np.full(len(frames), mannequin.present.any(1).argmax()))
    if variety.mirror and rng.random() < 0.5:
        motion = motion.mirrored()
    if rng.random() < variety.gestures and motion.present[-frames[0], 0]:
        motion = gesturing(motion, -frames[0], rng)
    return rebuilt(motion, rng)


def rebuilt(mannequin: Mannequin, rng: np.random.Generator) -> Mannequin:
    """Give the same motion by someone of another height, other proportions and another girth."""
    stretch = rng.uniform(0.88, 1.12, 25)[_MIRROR] * rng.uniform(0.9, 1.12)
    stretch[0] = 1
    joints = _joints(_bones(mannequin.joints) * stretch[:, None].astype(np.float32))
    lift = (mannequin.joints - joints)[mannequin.present][:, NTU25.ankles, 1].mean()
    joints[..., 1] += lift
    # Skin, shirt, trousers and shoes: clothes add more than a body does.
    # Half of the people keep near the plain mannequin's build, which is slimmer than most real people look.
    bulk = rng.uniform(0, [0.3, 0.5, 0.35, 0.3]) * (1 if rng.random() < 0.5 else 0.2)
    clothes = rng.uniform(0.92, 1.1) * (1 + bulk)
    girth = clothes[CAPSULE_MATERIALS] * rng.lognormal(0, rng.uniform(0, 0.12), len(CAPSULE_MATERIALS))
    return replace(mannequin, joints=joints, girth=girth)


def gesturing(mannequin: Mannequin, frame: int, rng: np.random.Generator) -> Mannequin:
    """All but stop the body at that frame. Each arm stops too, moves as it did, or makes a made-up gesture.

    Now and then the person sits, a leg swings, the head nods or the trunk sways. In a data set of whole-body actions a
    limb never moves alone, and a model learns to move the trunk along with it.
    """
    frames = len(mannequin)
    bones = _bones(mannequin.joints)
    pose = bones[frame]
    moved = pose + np.float32(rng.uniform(0, 0.4) ** 2) * (bones - pose)
    left, right = mannequin.joints[frame][:, NTU25.pair("shoulder")].swapaxes(0, 1)
    across = unit((right - left) * [1, 0, 1])
    forward = across[:, ::-1] * [1, 0, -1]
    both_arms = _arm_gesture(frames, rng) if rng.random() < 0.2 else None
    sits = rng.random() < 0.15
    for arm, leg, outward in zip(_ARMS, _LEGS, (-across, across), strict=True):
        axes = np.stack([outward, np.broadcast_to(UP, across.shape), forward], 1)  # (P, 3, 3)
        kind = rng.random()
        if both_arms is not None:
            moved[:, :, arm] = both_arms[:, None] @ axes
        elif kind < 0.2:
            moved[:, :, arm] = bones[:, :, arm]
        elif kind < 0.7:
            moved[:, :, arm] = _arm_gesture(frames, rng)[:, None] @ axes
        elif kind < 0.85:
            moved[:, :, arm] = rng.normal([[0.15, -1, 0], *[[0.05, -1, 0.2]] * 4], 0.08) @ axes  # it hangs
        if sits:
            moved[:, :, leg[:2]] = rng.normal([[0.15, -0.15, 1], [0, -1.0, 0]], [[0.15, 0.08, 0], [0.1, 0, 0.3]]) @ axes
        elif rng.random() < 0.08:
            moved[:, :, leg[:2]] = _leg_gesture(frames, rng)[:, None] @ axes
    for part, chance, reach in ((_HEAD, 0.2, 0.5), (_UPPER_BODY, 0.25, 0.4)):
        if rng.random() < chance:
            angles = _swings(frames, 1, _log_uniform(rng, 0.05, reach), _log_uniform(rng, 25, 100), rng)
            moved[:, :, part] = moved[:, :, part] @ from_angles(angles)
    moved[:, :, 1:] = unit(moved[:, :, 1:]) * np.linalg.norm(pose[:, 1:], axis=-1, keepdims=True)
    joints = _joints(moved)
    if sits:
        joints[..., 1] -= (joints - mannequin.joints)[frame][:, NTU25.ankles, 1].mean(1, keepdims=True)
    return Mannequin(joints, np.tile(mannequin.present[frame], (frames, 1)), mannequin.girth)


def jittered(mannequin: Mannequin, rng: np.random.Generator) -> Mannequin:
    """Add a body tracker's faults: every joint trembles, the far ones most, and a limb may jump for some frames."""
    frames, people = mannequin.present.shape
    size = _log_uniform(rng, 0.002, 0.012) * _TREMBLE * rng.lognormal(0, 0.6, (people, 25))
    error = size[..., None].astype(np.float32) * rng.standard_normal(mannequin.joints.shape, np.float32)
    for _ in range(rng.poisson(people * frames / 30)):
        start = rng.integers(frames)
        limb = _LIMBS[rng.integers(len(_LIMBS))]
        joints = limb[rng.integers(len(limb)) :]
        jump = _log_uniform(rng, 0.02, 0.2) * (rng.normal(size=3) + 0.4 * rng.normal(size=(len(joints), 3)))
        error[start : start + rng.integers(1, 12), rng.integers(people), joints] += jump
    sway = _log_uniform(rng, 0.005, 0.05) * blurred(rng.standard_normal((frames, people, 1, 3)), 5) * [1, 0.3, 1]
    lean = sway * np.clip(mannequin.joints[..., 1:2], 0, 2)
    return replace(mannequin, joints=mannequin.joints + (blurred(error, SMOOTHING) + lean).astype(np.float32))


def together(one: Mannequin, other: Mannequin, rng: np.random.Generator) -> Mannequin:
    """Put the main actors of two motions of equal length a step apart where nearest, as a rule facing each other."""
    apart = rng.uniform(0.25, 0.7)
    placed = []
    for side, person in ((-1, one), (1, other)):
        heading = -side * 90 + rng.normal(0, 30) if rng.random() < 0.8 else rng.uniform(-180, 180)
        turned = person.joints[:, 0] @ yaw(heading).T
        nearest = turned[(side * turned[:, 0, 0]).argmin(), 0]
        placed.append(turned - nearest * [1, 0, 1] + [side * apart, 0, 0])
    present = np.stack([one.present[:, 0], other.present[:, 0]], 1)
    return Mannequin(np.stack(placed, 1).astype(np.float32), present, one.girth)


def _arm_gesture(frames: int, rng: np.random.Generator) -> np.ndarray:
    """Give (T, 5, 3) where the bones of an arm point, from the upper arm to the thumb, as outward, up and forward."""
    low = [[0.3, -0.8, 0.3], [-0.15, 0.2, 0.7]]
    raised = [[0.7, -0.1, 0.4], [0.1, 0.9, 0.3]]
    anywhere = [[0.4, -0.1, 0.4], [0.2, 0, 0.4]]
    kind = rng.random()
    if kind < 0.8:
        middle = rng.normal(raised if kind < 0.35 else low, [[0.3, 0.4, 0.3], [0.5, 0.55, 0.35]])
    else:
        middle = rng.normal(anywhere, 0.6)
    swings = _swings(frames, 3, _log_uniform(rng, 0.15, 1.9), _log_uniform(rng, 10, 60), rng)
    upper = unit(middle[0]) + 0.5 * swings[:, 0]
    lower = unit(unit(middle[1]) + swings[:, 1])
    hand = lower + rng.normal(0, 0.25, 3) + 0.5 * swings[:, 2]
    return np.stack([upper, lower, hand, hand, hand], 1)


def _leg_gesture(frames: int, rng: np.random.Generator) -> np.ndarray:
    """Give (T, 2, 3) where the thigh and the shin point, as outward, up and forward."""
    middle = unit(rng.normal([[0.15, -0.9, 0.4], [0.1, -0.9, -0.1]], [[0.25, 0.2, 0.35], [0.25, 0.2, 0.45]]))
    return middle + _swings(frames, 2, _log_uniform(rng, 0.2, 1), _log_uniform(rng, 20, 70), rng)


def _swings(frames: int, count: int, reach: float, period: float, rng: np.random.Generator) -> np.ndarray:
    """Give (T, count, 3) sine waves of up to that reach and about that period, in frames."""
    turns = np.arange(frames)[:, None, None] / (period * rng.uniform(0.8, 1.25, (count, 3))) + rng.random((count, 3))
    return reach * rng.random((count, 3)) * np.sin(2 * np.pi * turns)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _bones(joints: np.ndarray) -> np.ndarray:
    """Give joint 0 as it is, and each other joint as seen from its parent."""
    bones = joints.copy()
    bones[:, :, _CHILDREN] -= joints[:, :, _PARENTS]
    return bones


def _joints(bones: np.ndarray) -> np.ndarray:
    return _ANCESTORS @ bones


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
