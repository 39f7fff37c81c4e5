"""The record that describes a joint layout, and the helpers that write one. `layouts.py` has the layouts themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from viewshift.geometry import joint_names
from viewshift.geometry.joint_names import JointMap

OWN_PREFIX = "own"  # begins the name of a user's own layout
_DETAILS = ("hand", "finger", "thumb", "index", "pinky", "nose", "eye", " ear", "mouth", "head top")

Array = TypeVar("Array", bound=Any)  # of NumPy or of torch


@dataclass(frozen=True)
class Layout:
    """Everything that is known of one way to list a body's joints. Joints are referred to by their place in `joints`.

    Paired joints are found by name, as "left knee" and "right knee". A layout needs the pairs shoulder, elbow, hand,
    hip, knee, ankle and foot, or a stand-in for each that it lacks.

    Attributes:
        name: What files, cards and results store.
        joints: The names of the joints, in the order that files have them.
        bones: Each bone as (parent, child), parents first. A joint's first bone is the one that it hangs by.
        centre: The body centre of Zhang et al., which a sequence is centred on. See `midpoint`.
        neck: The top of the trunk. See `midpoint`.
        head: The head, or the joint nearest to its middle.
        spine_base: The joints whose mean is the lower end of the spine.
        spine_top: The joint that gives the spine's direction, as seen from its base.
        stand_ins: For each pair that the layout lacks, the pair that plays its part, as {"ankle": "foot"}.
        to_ntu: How to make NTU's joints from these. One that is not listed is the joint of the same name.
        from_ntu: How to make these joints from NTU's, likewise.
        usual_lengths: Centimetres for each of `bones`, by which joints in a wrong order are noticed. May be empty.
        other_orders: For data sets that list the same joints in another order, the place of each joint in theirs.
        longer_lists: The lengths of usual lists of joints that start with these.
    """

    name: str
    joints: tuple[str, ...]
    bones: tuple[tuple[int, int], ...]
    centre: int
    neck: int
    head: int
    spine_base: tuple[int, ...]
    spine_top: int
    stand_ins: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    to_ntu: JointMap = field(default_factory=dict, hash=False, repr=False)
    from_ntu: JointMap = field(default_factory=dict, hash=False, repr=False)
    usual_lengths: tuple[float, ...] = field(default=(), repr=False)
    other_orders: Mapping[str, tuple[int, ...]] = field(default_factory=dict, hash=False, repr=False)
    longer_lists: tuple[int, ...] = field(default=(), repr=False)

    @property
    def title(self) -> str:
        """The name to show. A user's own layout has a short one, as its `name` spells out all its joints."""
        return f"{OWN_PREFIX}{len(self.joints)}" if self.name.startswith(f"{OWN_PREFIX}:") else self.name

    def pair(self, part: str) -> list[int]:
        """Find the left and the right joint of a part of the body, such as "knee", or those that stand in for it."""
        part = self.stand_ins.get(part, part)
        return [self.joints.index(f"{side} {part}") for side in ("left", "right")]

    def midpoint(self, joints: Array, joint: int) -> Array:
        """Give the place (..., 3) among joints (..., J, 3) of one that belongs in the middle of the body.

        A layout without a spine has the left hip for its `centre`, and the left shoulder for its `neck`. The place is
        then half way to the right one.
        """
        if self.side(joint) == "middle":
            return joints[..., joint, :]
        return (joints[..., joint, :] + joints[..., self.mirror[joint], :]) / 2

    def side(self, joint: int) -> str:
        """Tell which side of the body a joint is on: "left", "right" or "middle"."""
        word = self.joints[joint].split()[0]
        return word if word in ("left", "right") else "middle"

    def is_detail(self, joint: int) -> bool:
        """Whether a joint is beyond a wrist, or on the face or the crown, where many lie close together."""
        name = self.joints[joint]
        if name.endswith("hand"):
            return "left wrist" in self.joints
        return any(word in name for word in _DETAILS)

    @property
    def mirror(self) -> list[int]:
        """For each joint, its partner on the other side."""
        other = {"left": "right", "right": "left"}
        names = (name.partition(" ") for name in self.joints)
        return [self.joints.index(other.get(first, first) + space + rest) for first, space, rest in names]

    @property
    def shoulders(self) -> list[int]:
        return self.pair("shoulder")

    @property
    def hands(self) -> list[int]:
        return self.pair("hand")

    @property
    def hips(self) -> list[int]:
        return self.pair("hip")

    @property
    def ankles(self) -> list[int]:
        return self.pair("ankle")


def sides(*parts: str) -> tuple[str, ...]:
    """Name the left joint of each part, and then the right joint of each."""
    return tuple(f"{side} {part}" for side in ("left", "right") for part in parts)


def chains(*paths: tuple[int, ...]) -> tuple[tuple[int, int], ...]:
    """List the bones along paths of joints, each of which runs from the trunk outwards."""
    return tuple((path[i], path[i + 1]) for path in paths for i in range(len(path) - 1))


def on_both_sides(part: str, weights: Mapping[str, float]) -> JointMap:
    """Make the left and the right joint of a part by the same weights. In a joint's name, `{}` stands for the side."""
    return {
        f"{side} {part}": {name.format(side): weight for name, weight in weights.items()} for side in ("left", "right")
    }


def layout_of(
    name: str,
    joints: Sequence[str],
    bones: Sequence[tuple[int, int]],
    usual_lengths: tuple[float, ...] = (),
    longer_lists: tuple[int, ...] = (),
) -> Layout:
    """Make a layout whose roles and maps all follow from its joints' names, as `joint_names` spells them."""

    def first_of(*names: str) -> int:
        return next(joints.index(name) for name in names if name in joints)

    alike = {"hand": "wrist", "foot": "ankle"}
    neck = first_of("neck", "left shoulder")
    return Layout(
        name=name,
        joints=tuple(joints),
        bones=tuple(bones),
        centre=first_of("spine 2", "spine", "pelvis", "left hip"),
        neck=neck,
        head=first_of("head", "nose", "head top", "neck", "left shoulder"),
        spine_base=(joints.index("left hip"), joints.index("right hip")),
        spine_top=neck,
        stand_ins={part: other for part, other in alike.items() if f"left {part}" not in joints},
        to_ntu=joint_names.to_ntu(joints),
        from_ntu=joint_names.from_ntu(joints, bones),
        usual_lengths=usual_lengths,
        longer_lists=longer_lists,
    )


def pairs(*parts: str) -> tuple[str, ...]:
    """Name the left and then the right joint of each part in turn."""
    return tuple(name for part in parts for name in sides(part))
