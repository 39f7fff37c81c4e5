"""A body of capsules, posed by a skeleton of any layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from viewshift.clip import Skeleton
from viewshift.geometry.layouts import NTU25, convert
from viewshift.geometry.rotations import Rigid
from viewshift.geometry.smoothing import blurred

SMOOTHING = 1.5  # frames. A Kinect's joints jitter by centimetres, which would be most of the flow
SKIN, SHIRT, TROUSERS, SHOES = range(4)
_OUTFITS = np.array(
    [
        [(226, 196, 168), (62, 142, 150), (66, 76, 104), (52, 52, 58)],
        [(188, 146, 114), (204, 124, 72), (88, 84, 82), (52, 52, 58)],
    ],
    np.float32,
)

_CapsuleEnd = str | dict[str, float]  # a joint's name, or the weights of the joints that it is the sum of


def _side(side: str, other: str) -> list[tuple[_CapsuleEnd, _CapsuleEnd, float, int]]:
    shoulder = f"{side} shoulder"
    hip = f"{side} hip"
    ankle = f"{side} ankle"
    waist = {"mid spine": 0.85, "spine base": 0.15, shoulder: 0.13, f"{other} shoulder": -0.13}
    sleeve = {shoulder: 0.45, f"{side} elbow": 0.55}
    return [
        # The trunk is a left and a right half, so that it is flat and its turning shows.
        (waist, {shoulder: 0.42, "spine shoulder": 0.2, "mid spine": 0.38}, 0.098, SHIRT),
        ({hip: 0.7, "spine base": 0.05, "mid spine": 0.25}, waist, 0.094, SHIRT),
        ({"spine shoulder": 0.9, "mid spine": 0.1}, shoulder, 0.054, SHIRT),
        (shoulder, sleeve, 0.05, SHIRT),
        (sleeve, f"{side} elbow", 0.041, SKIN),
        (f"{side} elbow", f"{side} wrist", 0.036, SKIN),
        (f"{side} wrist", {f"{side} hand": 0.6, f"{side} hand tip": 0.4}, 0.034, SKIN),
        (hip, f"{side} knee", 0.072, TROUSERS),
        (f"{side} knee", {ankle: 0.92, f"{side} knee": 0.08}, 0.055, TROUSERS),
        ({ankle: 1.1, f"{side} knee": -0.1}, f"{side} foot", 0.042, SHOES),
    ]


# Two ends, each a joint or a weighted sum of joints, the radius in metres, and what it wears.
_PARTS: list[tuple[_CapsuleEnd, _CapsuleEnd, float, int]] = [
    ({"head": 0.75, "neck": 0.25}, {"head": 1.1, "neck": -0.1}, 0.088, SKIN),
    ("spine shoulder", "head", 0.046, SKIN),
    ("left hip", "right hip", 0.092, TROUSERS),
    *_side("left", "right"),
    *_side("right", "left"),
]
_ENDS = np.array(
    [
        [[({end: 1} if isinstance(end, str) else end).get(joint, 0) for joint in NTU25.joints] for end in part[:2]]
        for part in _PARTS
    ],
    np.float32,
)
_RADII = np.array([radius for _, _, radius, _ in _PARTS], np.float32)
CAPSULE_MATERIALS = np.array([worn for *_, worn in _PARTS])  # (K,) SKIN, SHIRT, ... for one person's K capsules
PART_JOINTS = 21  # NTU's first joints name the body's parts; its hand tips and thumbs belong to the hands


@dataclass(frozen=True, eq=False)
class Prop:
    """A capsule that is no part of a body. Each end is a weighted sum of one person's joints, plus an offset.

    A thing that is worn or held has weights that add up to 1. Furniture has none, so its offsets are its place.
    """

    offsets: np.ndarray  # (2, 3) metres
    radius: float
    weights: np.ndarray = field(default_factory=lambda: np.zeros((2, 25)))
    person: int = 0


class Props(NamedTuple):
    """The fields of M props, as arrays."""

    offsets: np.ndarray  # (M, 2, 3)
    radii: np.ndarray  # (M,)
    weights: np.ndarray  # (M, 2, 25)
    people: np.ndarray  # (M,)

    @staticmethod
    def of(props: Sequence[Prop]) -> "Props":
        return Props(
            np.array([prop.offsets for prop in props], np.float32).reshape(-1, 2, 3),
            np.array([prop.radius for prop in props], np.float32),
            np.array([prop.weights for prop in props], np.float32).reshape(-1, 2, 25),
            np.array([prop.person for prop in props], int),
        )

    def seen_from(self, pose: Rigid) -> "Props":
        """An offset from a joint only turns, and one from the room's origin moves too."""
        unattached = 1 - self.weights.sum(-1, keepdims=True)
        return self._replace(offsets=self.offsets @ pose.rotation.T + unattached * pose(np.zeros(3)))


NO_PROPS = Props.of([])


@dataclass(frozen=True, eq=False)
class Mannequin:
    """The people of a clip as bodies of capsules, posed frame by frame in NTU's layout."""

    joints: np.ndarray  # (T, P, 25, 3) metres
    present: np.ndarray  # (T, P)
    girth: np.ndarray | float = 1.0  # factor on the radius of all capsules, or (K,) of each of a person's
    props: Props = NO_PROPS

    @staticmethod
    def of(skeleton: Skeleton) -> "Mannequin":
        joints = convert(skeleton.joints, skeleton.layout, NTU25)
        weight = skeleton.present[..., None, None].astype(np.float32)
        total, share = (blurred(a, SMOOTHING) for a in (joints, weight))
        return Mannequin(total / np.maximum(share, 1e-6), skeleton.present)

    def __len__(self) -> int:
        return len(self.joints)

    def seen_from(self, pose: Rigid) -> "Mannequin":
        return replace(self, joints=pose(self.joints), props=self.props.seen_from(pose))

    def at(self, times: np.ndarray | Sequence[int]) -> "Mannequin":
        """The poses at these times, in frames, which may fall between frames."""
        times = np.clip(times, 0, len(self) - 1)
        before = np.floor(times).astype(int)
        after = np.ceil(times).astype(int)
        share = (times - before).astype(np.float32)[:, None, None, None]
        joints = self.joints[before] + share * (self.joints[after] - self.joints[before])
        return replace(self, joints=joints, present=self.present[before] & self.present[after])

    def mirrored(self) -> "Mannequin":
        return replace(self, joints=self.joints[:, :, NTU25.mirror] * np.array([-1, 1, 1], np.float32))

    @property
    def bodies(self) -> np.ndarray:
        """(N, 25, 3): every pose of everyone, where they are present."""
        return self.joints[self.present]

    def capsules(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Ends (T, K, 2, 3), radii (K,) and visibility (T, K) of the K capsules of all people, and then the props."""
        props = self.props
        of_bodies = (_ENDS.reshape(-1, 25) @ self.joints).reshape(len(self), -1, 2, 3)
        of_props = props.weights @ self.joints[:, props.people] + props.offsets
        radii = np.concatenate([np.tile(_RADII * self.girth, self.present.shape[1]), props.radii], dtype=np.float32)
        visible = self.present[:, self.owners()]
        visible[:, of_bodies.shape[1] :] |= ~props.weights.any((1, 2))
        return np.concatenate([of_bodies, of_props], 1, dtype=of_bodies.dtype), radii, visible

    def owners(self) -> np.ndarray:
        """(K,): the person that each capsule belongs to. Furniture counts as the first one's."""
        return np.concatenate([np.arange(self.present.shape[1]).repeat(len(_PARTS)), self.props.people])

    def end_shares(self) -> np.ndarray:
        """(K, 2, 21): the joints' shares in the two ends of each capsule. They add up to 1, and for furniture to 0."""
        weights = np.concatenate([*[_ENDS] * self.present.shape[1], self.props.weights])
        for side in ("left", "right"):
            hand, tip = (NTU25.joints.index(f"{side} {part}") for part in ("hand", "hand tip"))
            weights[..., hand] += weights[..., tip]
        shares = weights[..., :PART_JOINTS].clip(0)
        return shares / np.maximum(shares.sum(-1, keepdims=True), 1e-6)

    def wears(self) -> np.ndarray:
        """(K,): SKIN, SHIRT, TROUSERS or SHOES. Props are of the trousers' cloth."""
        return np.append(np.tile(CAPSULE_MATERIALS, self.present.shape[1]), np.full(len(self.props.radii), TROUSERS))

    def colours(self) -> np.ndarray:
        """(K, 3) RGB, 0 to 255."""
        return _OUTFITS[self.owners(), self.wears()]
