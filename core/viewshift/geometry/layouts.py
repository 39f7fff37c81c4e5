"""Which joint is which, for each sensor, and how one sensor's skeleton stands in for another's."""

from dataclasses import dataclass
from functools import cache

import numpy as np


@dataclass(frozen=True)
class Layout:
    """Joint names in file order, the bones between them, and the joints that play a fixed part."""

    name: str
    joints: tuple[str, ...]
    bones: tuple[tuple[int, int], ...]  # (parent, child), parents first
    centre: int  # the paper's body centre
    neck: int

    def pair(self, part: str) -> list[int]:
        """The left and the right joint of that name."""
        return [self.joints.index(f"{side} {part}") for side in ("left", "right")]

    def side(self, joint: int) -> str:
        word = self.joints[joint].split()[0]
        return word if word in ("left", "right") else "middle"

    @property
    def mirror(self) -> list[int]:
        """For each joint, its partner on the other side."""
        other = {"left": "right", "right": "left"}
        return [self.joints.index(" ".join(other.get(w, w) for w in name.split())) for name in self.joints]

    @property
    def ankles(self) -> list[int]:
        return self.pair("ankle" if "left ankle" in self.joints else "foot")


def _sides(*parts: str) -> tuple[str, ...]:
    return tuple(f"{side} {part}" for side in ("left", "right") for part in parts)


def _chains(*chains: tuple[int, ...]) -> tuple[tuple[int, int], ...]:
    return tuple((chain[i], chain[i + 1]) for chain in chains for i in range(len(chain) - 1))


_KINECT = (
    *("spine base", "mid spine", "neck", "head"),
    *_sides("shoulder", "elbow", "wrist", "hand"),
    *_sides("hip", "knee", "ankle", "foot"),
)
_LEGS = ((0, 12, 13, 14, 15), (0, 16, 17, 18, 19))

NTU25 = Layout(
    "ntu25",
    (*_KINECT, "spine shoulder", *_sides("hand tip", "thumb")),
    _chains((0, 1, 20, 2, 3), (20, 4, 5, 6, 7, 21), (6, 22), (20, 8, 9, 10, 11, 23), (10, 24), *_LEGS),
    centre=1,
    neck=2,
)
KINECT20 = Layout(
    "kinect20", _KINECT, _chains((0, 1, 2, 3), (2, 4, 5, 6, 7), (2, 8, 9, 10, 11), *_LEGS), centre=1, neck=2
)
OPENNI15 = Layout(
    "openni15",
    ("head", "neck", "torso", *_sides("shoulder", "elbow", "hand"), *_sides("hip", "knee", "foot")),
    _chains((2, 1, 0), (1, 3, 4, 5), (1, 6, 7, 8), (2, 9, 10, 11), (2, 12, 13, 14)),
    centre=2,
    neck=1,
)
LAYOUTS = {layout.name: layout for layout in (NTU25, KINECT20, OPENNI15)}

Mix = dict[str, dict[str, float]]


def _both(part: str, mix: dict[str, float]) -> Mix:
    """The same rule for each side; `{}` in a name stands for the side."""
    return {f"{side} {part}": {name.format(side): w for name, w in mix.items()} for side in ("left", "right")}


# Joints that a sensor places differently from NTU's or lacks, as weighted sums. Any other joint is its namesake.
# The first Kinect has its hips 7 cm nearer the shoulders, and its lower trunk bunched just above them. OpenNI has its
# neck between the shoulders.
_FROM_NTU: dict[str, Mix] = {
    "ntu25": {},
    "kinect20": {
        "spine base": {"spine base": 0.5, "mid spine": 0.5},
        "mid spine": {"spine base": 0.25, "mid spine": 0.75},
        **_both("hip", {"{} hip": 1, "spine base": -0.27, "mid spine": 0.27}),
    },
    "openni15": {
        "neck": {"left shoulder": 0.5, "right shoulder": 0.5},
        "torso": {"left shoulder": 0.25, "right shoulder": 0.25, "left hip": 0.25, "right hip": 0.25},
        **_both("hip", {"{} hip": 1.25, "spine base": -0.25}),
        **_both("foot", {"{} ankle": 1}),
    },
}
_TO_NTU: dict[str, Mix] = {
    "ntu25": {},
    "kinect20": {
        "spine base": {"spine base": 0.4, "left hip": 0.3, "right hip": 0.3},
        "mid spine": {"mid spine": 0.58, "neck": 0.42},
        "spine shoulder": {"neck": 1},
        "neck": {"neck": 0.65, "head": 0.35},
        **_both("hand tip", {"{} hand": 1.6, "{} wrist": -0.6}),
        **_both("thumb", {"{} hand": 1}),
    },
    "openni15": {
        "spine base": {"left hip": 0.45, "right hip": 0.45, "torso": 0.1},
        "mid spine": {"torso": 0.85, "neck": 0.15},
        "spine shoulder": {"neck": 0.9, "head": 0.1},
        "neck": {"neck": 0.6, "head": 0.4},
        **_both("wrist", {"{} hand": 0.78, "{} elbow": 0.22}),
        **_both("hand tip", {"{} hand": 1.2, "{} elbow": -0.2}),
        **_both("thumb", {"{} hand": 1}),
        **_both("ankle", {"{} foot": 0.9, "{} knee": 0.1}),
    },
}


def _weights(source: Layout, target: Layout, rules: Mix) -> np.ndarray:
    weights = np.zeros((len(target.joints), len(source.joints)), np.float32)
    for row, name in enumerate(target.joints):
        for part, weight in rules.get(name, {name: 1}).items():
            weights[row, source.joints.index(part)] = weight
    return weights


@cache
def _map(source: Layout, target: Layout) -> np.ndarray:
    return _weights(NTU25, target, _FROM_NTU[target.name]) @ _weights(source, NTU25, _TO_NTU[source.name])


def convert(joints: np.ndarray, source: Layout, target: Layout) -> np.ndarray:
    """(..., J, 3) in one layout as another sensor would have placed them. Commutes with any rigid motion."""
    return joints if source == target else _map(source, target) @ joints
