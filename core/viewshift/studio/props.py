"""What a real mask holds beside bare bodies: furniture, held things, hats, hair and loose clothes.

All are made of capsules, in the room's space.
"""

from dataclasses import replace

import numpy as np

from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import UP, unit, yaw
from viewshift.studio.mannequin import Mannequin, Prop, Props

_SEATED = 0.62  # metres: hips that are lower than this are taken to rest on a seat


def with_props(mannequin: Mannequin, rng: np.random.Generator) -> Mannequin:
    """Give the people things to wear and to hold, a chair to whoever sits, and now and then furniture nearby."""
    props = []
    for person in np.flatnonzero(mannequin.present.any(0)).tolist():
        poses = mannequin.joints[mannequin.present[:, person], person]
        props += _worn_and_held(person, rng)
        props += _furniture(poses, rng)
    return replace(mannequin, props=Props.of(props))


def _worn_and_held(person: int, rng: np.random.Generator) -> list[Prop]:
    props = []

    def attach(first: dict[str, float], second: dict[str, float], offsets: np.ndarray, radius: float) -> None:
        weights = np.array([[end.get(joint, 0) for joint in NTU25.joints] for end in (first, second)])
        props.append(Prop(offsets, radius, weights, person))

    head = {"head": 1.0}
    if rng.random() < 0.45:  # a cup, a book or a hat in one hand
        hand = {f"{rng.choice(['left', 'right'])} hand": 1.0}
        attach(hand, hand, rng.normal(0, 0.055, (2, 3)), rng.uniform(0.03, 0.085))
    if rng.random() < 0.25:  # a hat
        brim = unit(rng.normal(0, [1, 0.2, 1])) * rng.uniform(0.03, 0.13)
        attach(head, head, np.stack([brim, -brim]) + 0.06 * UP, rng.uniform(0.05, 0.09))
    if rng.random() < 0.35:  # long hair
        attach(head, {"spine shoulder": 0.8, "head": 0.2}, rng.normal(0, 0.03, (2, 3)), rng.uniform(0.06, 0.1))
    if rng.random() < 0.35:  # a skirt or a long coat
        length = rng.uniform(0.3, 1)
        hem = {"spine base": 1 - length, "left knee": length / 2, "right knee": length / 2}
        attach({"spine base": 1.0}, hem, np.zeros((2, 3)), rng.uniform(0.11, 0.17))
    return props


def _furniture(poses: np.ndarray, rng: np.random.Generator) -> list[Prop]:
    """Furnish the room for one person, whose joints are (T, 25, 3)."""
    pose = poses[poses[:, NTU25.hips, 1].reshape(len(poses), -1).mean(1).argmin()]
    left, right = pose[NTU25.pair("hip")]
    hips = (left + right) / 2
    across = unit((right - left) * [1, 0, 1])
    axes = np.stack([across, UP, np.cross(UP, across)])  # across, up and forward
    ground = hips * [1, 0, 1]
    seat_height = rng.uniform(0.38, 0.5)
    kind = rng.random()
    if hips[1] < _SEATED and kind < 0.85:
        return _placed(_chair(max(hips[1] - 0.1, 0.25), rng), axes, ground + rng.uniform(0, 0.1) * axes[2])
    if kind < 0.15:  # the chair that they have risen from, or will sit on
        return _placed(_chair(seat_height, rng), axes, ground - rng.uniform(0.35, 0.6) * axes[2])
    if kind < 0.45:
        piece = _chair(seat_height, rng) if rng.random() < 0.7 else _table(rng)
        place = ground + rng.uniform(0.65, 1.5) * yaw(rng.uniform(0, 360))[0]
        return _placed(piece, yaw(rng.uniform(0, 360)), place)
    return []


def _placed(piece: list[Prop], axes: np.ndarray, place: np.ndarray) -> list[Prop]:
    return [replace(prop, offsets=prop.offsets @ axes + place) for prop in piece]


def _chair(height: float, rng: np.random.Generator) -> list[Prop]:
    """Make a chair whose seat is that high, along the axes across, up and forward."""
    half_width, half_depth, thickness, back, lean = rng.uniform(
        [0.16, 0.16, 0.035, 0.25, 0], [0.28, 0.24, 0.065, 0.55, 0.15]
    )
    seat = height - thickness
    across = np.array([half_width, 0, 0])
    rear = np.array([0, seat, -half_depth])
    front = np.array([0, seat, half_depth])
    gap = rng.choice([0, 0.4]) * back  # between the seat and its back
    chair = _slab(rear, front, across, thickness)
    chair += _slab(rear + gap * UP, rear + np.array([0, back, -lean]), across, thickness)
    if rng.random() < 0.6:
        arm = rng.uniform(0.1, 0.25)
        for side in (-1.15 * across, 1.15 * across):
            chair += _slab(side + (seat + arm / 2) * UP, side + (seat + arm) * UP, front - seat * UP, 0.8 * thickness)
    return chair + _legs(half_width, seat, half_depth, rng)


def _table(rng: np.random.Generator) -> list[Prop]:
    half_width, height, half_depth = rng.uniform([0.2, 0.4, 0.15], [0.5, 0.9, 0.3])
    near, far = np.array([[0, height, half_depth], [0, height, -half_depth]])
    bottom = near * [1, rng.uniform(0, 0.9), 1]
    across = np.array([half_width, 0, 0])
    return (
        _slab(far, near, across, 0.06) + _slab(near, bottom, across, 0.06) + _legs(half_width, height, half_depth, rng)
    )


def _slab(first: np.ndarray, last: np.ndarray, half_length: np.ndarray, radius: float) -> list[Prop]:
    """Make a board of capsules that lie side by side, with their middles from `first` to `last`."""
    middles = np.linspace(first, last, 2 + int(np.linalg.norm(last - first) / (1.5 * radius)))
    return [Prop(np.stack([middle - half_length, middle + half_length]), radius) for middle in middles]


def _legs(half_width: float, height: float, half_depth: float, rng: np.random.Generator) -> list[Prop]:
    """Make four legs, which stand upright or spread from the middle."""
    top = rng.choice([0.1, 1])
    feet = np.array([[x, 0, z] for x in (-half_width, half_width) for z in (-half_depth, half_depth)])
    radius = rng.uniform(0.008, 0.025)
    return [Prop(np.stack([foot, top * foot + height * UP]), radius) for foot in feet]
