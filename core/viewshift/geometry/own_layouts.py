"""A user's own joint layout, from the names of its joints and their parents."""

from collections.abc import Sequence

from viewshift.errors import UserError
from viewshift.geometry.joint_maps import SIDES
from viewshift.geometry.joint_names import understood
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layout_trees import MAX_JOINTS, NO_PARENT, own_layout
from viewshift.geometry.layouts import LAYOUTS

# Where a joint hangs if no parents are given: on the first of these that the layout has. `{}` is the joint's side.
_USUAL_PARENTS = {
    "hip": ("pelvis", "spine", "left hip"),
    "knee": ("{} hip",),
    "ankle": ("{} knee",),
    "foot": ("{} ankle",),
    "heel": ("{} ankle",),
    "collar": ("chest", "neck", "{} hip"),
    "shoulder": ("{} collar", "neck", "chest", "{} hip"),
    "elbow": ("{} shoulder",),
    "wrist": ("{} elbow",),
    "hand": ("{} wrist",),
    "hand tip": ("{} hand", "{} wrist"),
    **dict.fromkeys(("thumb", "index", "pinky"), ("{} wrist",)),
    "spine": ("pelvis",),
    "chest": ("spine", "pelvis"),
    "neck": ("chest", "spine", "pelvis", "left hip"),
    "head": ("neck", "chest", "left shoulder"),
    "head top": ("head", "neck"),
    "nose": ("head", "neck", "left shoulder"),
    **dict.fromkeys(("eye", "inner eye", "outer eye", "mouth"), ("head", "nose")),
    "ear": ("head", "{} eye", "nose"),
}


def layout_from_names(names: Sequence[str], parents: Sequence[int] | None = None) -> Layout:
    """Make the layout of joints with these names, in any usual spelling.

    Args:
        names: The joints, in the order of the arrays.
        parents: The place in `names` of each joint's parent, or -1 for none. Without them, the joints that are
            understood are joined as in any body, and the names of a built-in layout give that layout.

    Raises:
        UserError: If a limb's joint is not among them, or if the parents do not form a tree.
    """
    if len(names) > MAX_JOINTS:
        raise UserError(f"a layout has at most {MAX_JOINTS} joints, not {len(names):,}")
    joints = understood(names)
    if parents is not None:
        return own_layout(joints, parents)
    for layout in LAYOUTS.values():
        if layout.joints == tuple(joints):
            return layout
    return own_layout(joints, [_usual_parent(name, joints) for name in joints])


def _usual_parent(name: str, joints: Sequence[str]) -> int:
    side, _, part = name.partition(" ")
    if side not in SIDES:
        part = name
    for pattern in _USUAL_PARENTS.get(part, ()):
        parent = pattern.format(side)
        if parent in joints and parent != name:
            return joints.index(parent)
    return NO_PARENT
