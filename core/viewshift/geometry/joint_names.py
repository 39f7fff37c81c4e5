"""Understanding the names that trackers, animation tools and people give to joints."""

import re
from collections.abc import Sequence

from viewshift.geometry.joint_maps import SIDES

# For each part, the words for it, the surest first. Parts take their words in this order, and a word serves once. So
# "Shoulder" is the collar where there is also an "Arm", and "Hand" is the wrist where nothing else is.
_PAIRED = {
    "knee": "knee lowerleg lowleg shin calf tibia leg",
    "hip": "upleg upperleg thigh femur hip leg",
    "ankle": "ankle foot",
    "foot": "foot toebase toe toes ball footindex bigtoe toe0 footend ankleend",
    "heel": "heel",
    "elbow": "elbow forearm lowerarm lowarm radius",
    "shoulder": "upperarm uparm humerus arm shoulder shldr",
    "collar": "collar clavicle shoulder",
    "wrist": "wrist hand",
    "hand": "hand palm handmiddle1 middle1 middle01 handindex1 handend wristend",
    "hand tip": "handtip",
    "thumb": "thumb",
    "index": "index",
    "pinky": "pinky",
    "ear": "ear",
    "eye": "eye",
    "inner eye": "eyeinner innereye",
    "outer eye": "eyeouter outereye",
    "mouth": "mouth",
}
_SINGLE = {
    "pelvis": "pelvis hips hip spinebase basespine midhip hipcenter hipcentre root",
    "neck": "thorax neck shouldercenter shouldercentre spineshoulder neck1 neck01",
    "head": "head",
    "head top": "headtop headtopend tophead headend",
    "nose": "nose",
    "spine": "midspine spinemid spinenavel spinenaval torso belly abdomen spine",
    "chest": "chest spinechest",
}
KNOWN = frozenset([*_SINGLE, *(f"{side} {part}" for side in SIDES for part in _PAIRED)])
_IDLE_WORDS = re.compile(r"^(mixamorig\d*|bip\d*|character\d*|k4abt|ccbase|def(?=[a-z]{4}))|joint(type)?|landmark")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_a-zA-Z]+")
_ALL_PAIRED_WORDS = frozenset(" ".join(_PAIRED.values()).split())


def understood(names: Sequence[str]) -> list[str]:
    """Give each joint its name in viewshift, such as "left elbow" for "mixamorig:LeftForeArm". No two are the same.

    A name that is not understood is kept, in lower case. It starts with a side only if the other side has it too.
    """
    parsed = [_side_and_word(name) for name in names]
    free: dict[tuple[str, str], int] = {}
    for joint, key in enumerate(parsed):
        free.setdefault(key, joint)
    given: dict[int, str] = {}
    for sides, parts in ((SIDES, _PAIRED), (("",), _SINGLE)):
        for part, words in parts.items():
            word = next((word for word in words.split() if all((side, word) in free for side in sides)), None)
            if word is not None:
                given.update({free.pop((side, word)): f"{side} {part}".strip() for side in sides})
    taken = set(KNOWN)
    for joint, (side, word) in enumerate(parsed):
        if joint in given:
            continue
        name = re.sub(r"(?<=\D)(?=\d)", " ", word)[:40].strip() or "joint"
        if side:
            is_paired = parsed.count((SIDES[0], word)) == parsed.count((SIDES[1], word))
            name = f"{side} {name}" if is_paired else f"lone {side} {name}"
        while name in taken:
            name += "'"
        taken.add(name)
        given[joint] = name
    return [given[joint] for joint in range(len(names))]


def _side_and_word(name: str) -> tuple[str, str]:
    """Split a name into its side, which is "" for none, and the rest as one word in lower case."""
    words = [word.lower() for word in _WORDS.findall(re.split(r"[:|]", name)[-1])]
    for side in SIDES:
        for mark in (side, side[0]):
            if mark in words:
                words.remove(mark)
                return side, _IDLE_WORDS.sub("", "".join(words))
    word = _IDLE_WORDS.sub("", "".join(words))
    for side in SIDES:
        for rest in (word.removeprefix(side), word.removesuffix(side), word.removeprefix(side[0])):
            if rest != word and rest in _ALL_PAIRED_WORDS:
                return side, rest
    return "", word
