"""The trunk and the four limbs of any joint layout, which an explanation measures first and lists its joints by."""

from functools import cache
from typing import NamedTuple

from viewshift.geometry.layouts import Layout

_NAMES = ("trunk", "left arm", "right arm", "left leg", "right leg")


class Limb(NamedTuple):
    """An arm, a leg, or the trunk with the head."""

    name: str
    joints: tuple[int, ...]  # parents before their children


@cache
def limbs(layout: Layout) -> tuple[Limb, ...]:
    """Share a layout's joints out among its limbs. An arm is all that hangs on a shoulder, and a leg on a hip."""
    limb_of = dict(zip([*layout.shoulders, *layout.hips], _NAMES[1:], strict=True))
    for parent, child in layout.bones:
        if parent in limb_of and layout.side(child) == layout.side(parent):
            limb_of.setdefault(child, limb_of[parent])
    in_order = dict.fromkeys([*(joint for bone in layout.bones for joint in bone), *range(len(layout.joints))])
    members = {name: tuple(joint for joint in in_order if limb_of.get(joint, "trunk") == name) for name in _NAMES}
    return tuple(Limb(name, joints) for name, joints in members.items() if joints)
