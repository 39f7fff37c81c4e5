"""A layout that is made from a tree of joints, and whose name spells that tree out."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from viewshift.errors import UserError
from viewshift.geometry.joint_names import SIDES
from viewshift.geometry.layout_record import OWN_PREFIX, Layout, layout_of, pairs

MAX_JOINTS = 256
NO_PARENT = -1
_NEEDED_PARTS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
_MIDDLE = ("chest", "neck", "head", "nose")


def own_layout(joints: Sequence[str], parents: Sequence[int]) -> Layout:
    """Make a user's layout, of joints that are named as `joint_names` names them.

    Its name spells out its joints and their parents. So whatever stores that name, such as a checkpoint, opens in any
    process and on any machine without the file that the layout came from.

    Raises:
        UserError: If a limb's joint is missing, or if the parents do not form a tree.
    """
    if len(parents) != len(joints):
        raise UserError(f"there are {len(joints)} joints and {len(parents)} parents")
    missing = [name for name in pairs(*_NEEDED_PARTS) if name not in joints]
    if missing:
        raise UserError(
            f"no joint is understood as the {', '.join(missing)}; "
            "a layout needs both arms and both legs, under names such as LeftElbow, l_elbow or LeftForeArm"
        )
    name = f"{OWN_PREFIX}:{','.join(joints)}:{','.join(map(str, parents))}"
    bones = _bones_from(joints, parents)
    if "neck" not in joints and "chest" not in joints:  # nothing else joins the shoulders
        across = (joints.index("left shoulder"), joints.index("right shoulder"))
        if parents[across[0]] != parents[across[1]] and not {across, across[::-1]} & set(bones):
            bones.append(across)
    return layout_of(name, joints, [*bones, *_balancing_bones(joints, bones)])


def _balancing_bones(joints: Sequence[str], bones: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """A joint in the middle that hangs on a left one, as a neck does without a pelvis, hangs on the right one too."""
    for parent, child in bones:
        partner = joints[parent].replace("left ", "right ", 1)
        if joints[parent].startswith("left ") and joints[child] in _MIDDLE and partner in joints:
            yield joints.index(partner), child


def _bones_from(joints: Sequence[str], parents: Sequence[int]) -> list[tuple[int, int]]:
    """List the bones, parents first."""
    for name, parent in zip(joints, parents, strict=True):
        if not NO_PARENT <= parent < len(joints):
            raise UserError(f"the parent of {name} is joint {parent}, and the joints are 0 to {len(joints) - 1}")
    reached = [joint for joint, parent in enumerate(parents) if parent == NO_PARENT]
    for above in reached:
        reached.extend(joint for joint, parent in enumerate(parents) if parent == above)
    if len(reached) < len(joints):
        stray = next(name for joint, name in enumerate(joints) if joint not in reached)
        raise UserError(f"the parents of {stray} go round in a circle; count joints from 0, and give the root -1")
    return [(parents[joint], joint) for joint in reached if parents[joint] != NO_PARENT]


@lru_cache(maxsize=256)
def own_layout_named(name: str) -> Layout:
    """Make a user's layout again from its name, as a file stored it."""
    damaged = UserError(f"the joint layout {name!r:.40} is damaged")
    try:
        _, names, numbers = name.split(":")
        parents = [int(number) for number in numbers.split(",")]
    except ValueError:
        raise damaged from None
    joints = names.split(",")
    if len(joints) > MAX_JOINTS or len(set(joints)) < len(joints) or not all(joint.strip() for joint in joints):
        raise damaged
    left, right = ({joint[len(side) :] for joint in joints if joint.split()[0] == side} for side in SIDES)
    if left != right:
        raise damaged
    return own_layout(joints, parents)
