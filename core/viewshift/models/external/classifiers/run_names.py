"""What the name of a file or a folder tells, as the ST-GCN family's repositories name their data and their runs."""

import re

_SPLITS = {"xview": "xview|cv|cross.view", "xsub": "xsub|cs|csub|cross.subject", "xset": "xset|xsetup|cset|cross.setup"}
_PROTOCOLS = ("ntu60-xview", "ntu60-xsub", "ntu120-xsub", "ntu120-xset")


def has_word(words: str, name: str) -> bool:
    """Tell whether a name has one of these words, which have | between them, on its own: "ubuntu" has no "ntu"."""
    return bool(re.search(f"(?<![a-z])({words})(?![a-z])", name.lower()))


def protocol_spelled(name: str, class_count: int) -> str:
    """Give the protocol of NTU 60 or NTU 120 whose split a name spells. Empty unless it spells just one."""
    splits = [split for split, words in _SPLITS.items() if has_word(words, name)]
    protocol = f"ntu{class_count}-{'+'.join(splits)}"
    return protocol if protocol in _PROTOCOLS else ""


def stream_spelled(name: str) -> str:
    """Give the stream that a name spells, as "ctrgcn_bone_vel" does. Empty if it spells none."""
    is_of_bones = has_word("bones?", name)
    is_of_joints = has_word("joints?", name)
    if is_of_bones and is_of_joints:
        return ""
    if has_word("motion|vel", name):
        return "bone-motion" if is_of_bones else "joint-motion"
    if is_of_bones:
        return "bone"
    return "joint" if is_of_joints else ""
