"""A body of capsules, posed by a skeleton of any layout."""

from dataclasses import dataclass, replace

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


def _end_shares() -> np.ndarray:
    """Give the (K, 2, 21) shares that the joints have in the two ends of each capsule. They add up to 1."""
    weights = _ENDS.copy()
    for side in ("left", "right"):
        hand, tip = (NTU25.joints.index(f"{side} {part}") for part in ("hand", "hand tip"))
        weights[..., hand] += weights[..., tip]
    shares = weights[..., :PART_JOINTS].clip(0)
    return shares / shares.sum(-1, keepdims=True)


END_SHARES = _end_shares()


@dataclass(frozen=True, eq=False)
class Mannequin:
    """The people of a clip as bodies of capsules, posed frame by frame in NTU's layout."""

    joints: np.ndarray  # (T, P, 25, 3) metres
    present: np.ndarray  # (T, P)
    girth: np.ndarray | float = 1.0  # factor on the radius of all capsules, or (K,) of each of a person's

    @staticmethod
    def of(skeleton: Skeleton) -> "Mannequin":
        joints = convert(skeleton.joints, skeleton.layout, NTU25)
        weight = skeleton.present[..., None, None].astype(np.float32)
        total, share = (blurred(a, SMOOTHING) for a in (joints, weight))
        return Mannequin(total / np.maximum(share, 1e-6), skeleton.present)

    def __len__(self) -> int:
        return len(self.joints)

    def seen_from(self, pose: Rigid) -> "Mannequin":
        return replace(self, joints=pose(self.joints))

    def at(self, times: np.ndarray) -> "Mannequin":
        """The poses at these times, in frames, which may fall between frames."""
        times = np.clip(times, 0, len(self) - 1)
        before = np.floor(times).astype(int)
        after = np.ceil(times).astype(int)
        share = (times - before).astype(np.float32)[:, None, None, None]
        joints = self.joints[before] + share * (self.joints[after] - self.joints[before])
        return Mannequin(joints, self.present[before] & self.present[after], self.girth)

    def mirrored(self) -> "Mannequin":
        return replace(self, joints=self.joints[:, :, NTU25.mirror] * np.array([-1, 1, 1], np.float32))

    @property
    def bodies(self) -> np.ndarray:
        """(N, 25, 3): every pose of everyone, where they are present."""
        return self.joints[self.present]

    def capsules(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Ends (T, K, 2, 3), radii (K,) and visibility (T, K) of the K capsules of all people."""
        ends = (_ENDS.reshape(-1, 25) @ self.joints).reshape(len(self), -1, 2, 3)
        radii = np.tile(_RADII * self.girth, self.present.shape[1]).astype(np.float32)
        return ends, radii, self.present.repeat(len(_PARTS), axis=1)

    def wears(self) -> np.ndarray:
        """(K,): skin, shirt, trousers or shoes, from 0."""
        return np.tile(CAPSULE_MATERIALS, self.present.shape[1])

    def colours(self) -> np.ndarray:
        """(K, 3) RGB, 0 to 255."""
        return _OUTFITS[: self.present.shape[1], CAPSULE_MATERIALS].reshape(-1, 3)
