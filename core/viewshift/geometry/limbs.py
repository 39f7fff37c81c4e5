"""The trunk and the four limbs of any joint layout, which an explanation measures first and lists its joints by."""

from functools import cache
from typing import NamedTuple

from viewshift.geometry.layout_record import Layout

_NAMES = ("trunk", "left arm", "right arm", "left leg", "right leg")


class Limb(NamedTuple):
    """An arm, a leg, or the trunk with the head."""

    name: str
    joints: tuple[int, ...]  # parents before their children


@cache
def limbs(layout: Layout) -> tuple[Limb, ...]:
    """Share a layout's joints out among its limbs. An arm is a shoulder with its elbow and all that hangs on that."""
    # Not all that hangs on a shoulder: a layout without a neck has its ears there.
    limb_of = dict(zip([*layout.pair("elbow"), *layout.pair("knee")], _NAMES[1:], strict=True))
    for parent, child in layout.bones:
        if parent in limb_of:
            limb_of.setdefault(child, limb_of[parent])
    limb_of.update(zip([*layout.shoulders, *layout.hips], _NAMES[1:], strict=True))
    in_order = dict.fromkeys([*(joint for bone in layout.bones for joint in bone), *range(len(layout.joints))])
    members = {name: tuple(joint for joint in in_order if limb_of.get(joint, "trunk") == name) for name in _NAMES}
    return tuple(Limb(name, joints) for name, joints in members.items() if joints)
