"""The names that trackers, tools and people give to joints, and the maps to and from NTU's joints that they imply.

The trunk is always made from the hips and the shoulders, as no two trackers place the joints of the spine alike.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

Weights = Mapping[str, float]  # of the joints that a point is the sum of. They add up to 1
JointMap = Mapping[str, Weights]  # for each joint to be made

SIDES = ("left", "right")
_HIPS = {"left hip": 0.5, "right hip": 0.5}
_SHOULDERS = {"left shoulder": 0.5, "right shoulder": 0.5}
# How far above the hips NTU's joints are, where the shoulders are at 1.
_MID_SPINE = 0.62
_SPINE_SHOULDER = 1.08
_HEAD = 1.5
_SKULL = 0.15  # from the base of the skull to the middle of the head, in the same measure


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


def to_ntu(joints: Sequence[str]) -> JointMap:
    """Make NTU's joints from those named, which include three joints of each limb."""
    spine_shoulder = _between(_HIPS, _SHOULDERS, _SPINE_SHOULDER)
    head = _middle_of_head(joints)
    made = {
        "spine base": _HIPS,
        "mid spine": _between(_HIPS, _SHOULDERS, _MID_SPINE),
        "spine shoulder": spine_shoulder,
        "neck": _between(spine_shoulder, head, 0.36),
        "head": head,
    }
    for side in SIDES:
        elbow, wrist, hand, tip, thumb, knee, ankle, foot = (
            f"{side} {part}" for part in ("elbow", "wrist", "hand", "hand tip", "thumb", "knee", "ankle", "foot")
        )
        if hand in joints:
            made[hand] = {hand: 1}
        elif f"{side} index" in joints and f"{side} pinky" in joints:
            made[hand] = {f"{side} index": 0.5, f"{side} pinky": 0.5}
        else:
            made[hand] = {wrist: 1.28, elbow: -0.28}
        made[tip] = {tip: 1} if tip in joints else _between({wrist: 1}, made[hand], 1.8)
        made[thumb] = {thumb: 1} if thumb in joints else made[hand]
        made[foot] = {foot: 1} if foot in joints else {ankle: 1.1, knee: -0.1}
    return made


def from_ntu(joints: Sequence[str], bones: Sequence[tuple[int, int]]) -> JointMap:
    """Make the named joints from NTU's.

    A joint that NTU has nothing like is spaced evenly between the known joints before and after it, or else put on
    the one before it. No sum of NTU's joints lies in front of the face, so a nose is put in the middle of the head.
    """
    known = _ntu_places(joints)
    parent = {joints[child]: joints[above] for above, child in reversed(bones)}
    made = {name: known[name] for name in joints if name in known}
    # Joints in the middle of the body come first, so that a spine leads to the neck and not to a shoulder.
    for end in sorted(made, key=lambda name: name.startswith(SIDES)):
        between = []
        start = parent.get(end)
        while start is not None and start not in made and start not in between:
            between.append(start)
            start = parent.get(start)
        first = _HIPS if start is None else made[start]
        for step, name in enumerate(between, 1):
            made[name] = _between(made[end], first, step / (len(between) + 1))
    for above, child in bones:
        made.setdefault(joints[child], made.setdefault(joints[above], _HIPS))
    return {name: made.get(name, _HIPS) for name in joints}


def _middle_of_head(joints: Sequence[str]) -> Weights:
    for part in ("ear", "eye"):
        if f"left {part}" in joints and f"right {part}" in joints:
            return {f"left {part}": 0.5, f"right {part}": 0.5}
    if "head" in joints and "head top" in joints:
        return {"head": 0.5, "head top": 0.5}
    if _has_head_at_base_of_skull(joints):
        return _sum((1, {"head": 1}), (_SKULL, _SHOULDERS), (-_SKULL, _HIPS))
    for name in ("head", "nose"):
        if name in joints:
            return {name: 1}
    if "head top" in joints:
        return _between(_SHOULDERS, {"head top": 1}, 0.7)
    return _between(_HIPS, _SHOULDERS, _HEAD)


def _has_head_at_base_of_skull(joints: Sequence[str]) -> bool:
    """Whether these are the joints of an animated figure, whose head is the point that the skull turns about."""
    return "head" in joints and ("left collar" in joints or "head top" in joints)


def _ntu_places(joints: Sequence[str]) -> dict[str, Weights]:
    """Place each joint that has a known name by NTU's joints."""
    head = {"head": 1.0}
    places: dict[str, Weights] = {
        "pelvis": {"spine base": 1},
        "neck": {"spine shoulder": 0.7, "neck": 0.3},
        "head": head,
        "head top": _between({"neck": 1}, head, 1.6),
        "nose": _between({"neck": 1}, head, 0.8),
    }
    if _has_head_at_base_of_skull(joints):
        places["head"] = _between({"neck": 1}, head, 0.4)
    for side, other in (SIDES, SIDES[::-1]):
        for part in ("shoulder", "elbow", "wrist", "hand", "hand tip", "thumb", "hip", "knee", "ankle", "foot"):
            places[f"{side} {part}"] = {f"{side} {part}": 1}
        for part, share in {"ear": 0.23, "outer eye": 0.13, "eye": 0.1, "inner eye": 0.06}.items():
            places[f"{side} {part}"] = {"head": 1, f"{side} shoulder": share, f"{other} shoulder": -share}
        places[f"{side} mouth"] = {"head": 0.6, "neck": 0.4, f"{side} shoulder": 0.08, f"{other} shoulder": -0.08}
        places[f"{side} collar"] = {"spine shoulder": 0.6, "mid spine": 0.1, f"{side} shoulder": 0.3}
        places[f"{side} index"] = {f"{side} hand": 0.6, f"{side} hand tip": 0.2, f"{side} thumb": 0.2}
        places[f"{side} pinky"] = {f"{side} hand": 1.2, f"{side} thumb": -0.2}
        places[f"{side} heel"] = {f"{side} ankle": 1.35, f"{side} knee": -0.15, f"{side} foot": -0.2}
    return places


def _between(start: Weights, end: Weights, share: float) -> Weights:
    """Give the point that lies that share of the way from one point to another, or beyond it for more than 1."""
    return _sum((1 - share, start), (share, end))


def _sum(*terms: tuple[float, Weights]) -> Weights:
    total: dict[str, float] = defaultdict(float)
    for factor, weights in terms:
        for name, weight in weights.items():
            total[name] += factor * weight
    return dict(total)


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
