"""Joint layouts: which joint is which, for each sensor, and how one sensor's skeleton stands in for another's.

To add a layout, give its joints and bones to `layout_of`, or write a whole `Layout` record, and list it in `LAYOUTS`.
"""

from functools import cache

import numpy as np

from viewshift.errors import UserError
from viewshift.geometry.joint_names import JointMap
from viewshift.geometry.layout_record import OWN_PREFIX, Layout, chains, layout_of, on_both_sides, pairs, sides
from viewshift.geometry.layout_trees import own_layout_named

_KINECT_JOINTS = (
    *("spine base", "mid spine", "neck", "head"),
    *sides("shoulder", "elbow", "wrist", "hand"),
    *sides("hip", "knee", "ankle", "foot"),
)
_LEGS = ((0, 12, 13, 14, 15), (0, 16, 17, 18, 19))

# The usual lengths are the medians of real NTU, N-UCLA and SBU clips: the trunk, then both arms, then both legs.
NTU25 = Layout(
    name="ntu25",
    joints=(*_KINECT_JOINTS, "spine shoulder", *sides("hand tip", "thumb")),
    bones=chains((0, 1, 20, 2, 3), (20, 4, 5, 6, 7, 21), (6, 22), (20, 8, 9, 10, 11, 23), (10, 24), *_LEGS),
    centre=1,
    neck=2,
    head=3,
    spine_base=(0,),
    spine_top=1,
    usual_lengths=(29, 21, 7, 13) + 2 * (16, 24, 23, 7, 7, 9) + 2 * (8, 33, 36, 11),
)

# The first Kinect has its hips 7 cm nearer the shoulders than NTU's sensor, and its lower trunk bunched above them.
KINECT20 = Layout(
    name="kinect20",
    joints=_KINECT_JOINTS,
    bones=chains((0, 1, 2, 3), (2, 4, 5, 6, 7), (2, 8, 9, 10, 11), *_LEGS),
    centre=1,
    neck=2,
    head=3,
    spine_base=(0,),
    spine_top=2,  # its two lowest spine joints are 7 cm apart, too close to give a direction
    to_ntu={
        "spine base": {"spine base": 0.4, "left hip": 0.3, "right hip": 0.3},
        "mid spine": {"mid spine": 0.58, "neck": 0.42},
        "spine shoulder": {"neck": 1},
        "neck": {"neck": 0.65, "head": 0.35},
        **on_both_sides("hand tip", {"{} hand": 1.6, "{} wrist": -0.6}),
        **on_both_sides("thumb", {"{} hand": 1}),
    },
    from_ntu={
        "spine base": {"spine base": 0.5, "mid spine": 0.5},
        "mid spine": {"spine base": 0.25, "mid spine": 0.75},
        **on_both_sides("hip", {"{} hip": 1, "spine base": -0.27, "mid spine": 0.27}),
    },
    usual_lengths=(7, 33, 19) + 2 * (19, 25, 24, 8) + 2 * (10, 47, 37, 9),
    other_orders={
        "UTD-MHAD": (3, 2, 1, 0, *range(4, 20)),
        "MSR Action3D": (6, 3, 2, 19, 0, 7, 9, 11, 1, 8, 10, 12, 4, 13, 15, 17, 5, 14, 16, 18),
    },
)

# OpenNI has its neck between the shoulders.
OPENNI15 = Layout(
    name="openni15",
    joints=("head", "neck", "torso", *sides("shoulder", "elbow", "hand"), *sides("hip", "knee", "foot")),
    bones=chains((2, 1, 0), (1, 3, 4, 5), (1, 6, 7, 8), (2, 9, 10, 11), (2, 12, 13, 14)),
    centre=2,
    neck=1,
    head=0,
    spine_base=(9, 12),
    spine_top=1,
    stand_ins={"ankle": "foot"},
    to_ntu={
        "spine base": {"left hip": 0.45, "right hip": 0.45, "torso": 0.1},
        "mid spine": {"torso": 0.85, "neck": 0.15},
        "spine shoulder": {"neck": 0.9, "head": 0.1},
        "neck": {"neck": 0.6, "head": 0.4},
        **on_both_sides("wrist", {"{} hand": 0.78, "{} elbow": 0.22}),
        **on_both_sides("hand tip", {"{} hand": 1.2, "{} elbow": -0.2}),
        **on_both_sides("thumb", {"{} hand": 1}),
        **on_both_sides("ankle", {"{} foot": 0.9, "{} knee": 0.1}),
    },
    from_ntu={
        "neck": {"left shoulder": 0.5, "right shoulder": 0.5},
        "torso": {"left shoulder": 0.25, "right shoulder": 0.25, "left hip": 0.25, "right hip": 0.25},
        **on_both_sides("hip", {"{} hip": 1.25, "spine base": -0.25}),
        **on_both_sides("foot", {"{} ankle": 1}),
    },
    usual_lengths=(21, 21) + 2 * (15, 28, 28) + 2 * (23, 42, 40),
    other_orders={"CAD-60": (0, 1, 2, 3, 4, 11, 5, 6, 12, 7, 8, 13, 9, 10, 14)},
)


# The 17 joints of Human3.6M that VideoPose3D and MotionBERT give. They call the neck "thorax".
H36M17 = layout_of(
    "h36m17",
    (
        *("pelvis", "right hip", "right knee", "right ankle", "left hip", "left knee", "left ankle"),
        *("spine", "neck", "nose", "head", *sides("shoulder", "elbow", "wrist")),
    ),
    chains((0, 7, 8, 9, 10), (8, 11, 12, 13), (8, 14, 15, 16), (0, 4, 5, 6), (0, 1, 2, 3)),
    (24, 25, 11, 12) + 2 * (15, 28, 25) + 2 * (12, 44, 44),
)

# COCO and MediaPipe have no spine. The trunk is a frame of four bones, and the head hangs on the shoulders by the ears.
COCO17 = layout_of(
    "coco17",
    ("nose", *pairs("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")),
    chains((11, 12), (11, 5, 3, 1, 0), (12, 6, 4, 2, 0), (5, 6), (5, 7, 9), (6, 8, 10), (11, 13, 15), (12, 14, 16)),
    (20,) + 2 * (50, 22, 9, 5) + (33,) + 2 * (27, 24) + 2 * (41, 40),
)

MEDIAPIPE33 = layout_of(
    "mediapipe33",
    (
        *("nose", *sides("inner eye", "eye", "outer eye")),
        *pairs("ear", "mouth", "shoulder", "elbow", "wrist", "pinky", "index", "thumb"),
        *pairs("hip", "knee", "ankle", "heel", "foot"),
    ),
    chains(
        *((23, 24), (23, 11, 7, 3, 2, 1, 0), (24, 12, 8, 6, 5, 4, 0), (11, 12), (0, 9), (0, 10)),
        *((11, 13, 15, 17), (15, 19), (15, 21), (12, 14, 16, 18), (16, 20), (16, 22)),
        *((23, 25, 27, 29), (27, 31), (24, 26, 28, 30), (28, 32)),
    ),
    (21,) + 2 * (50, 20, 9, 1, 1, 4) + (33, 4, 4) + 2 * (25, 23, 7, 8, 4) + 2 * (40, 38, 5, 13),
)

AZURE32 = layout_of(
    "azure32",
    (
        *("pelvis", "spine", "chest", "neck"),
        *sides("collar", "shoulder", "elbow", "wrist", "hand", "hand tip", "thumb"),
        *sides("hip", "knee", "ankle", "foot"),
        *("head", "nose", *sides("eye", "ear")),
    ),
    chains(
        *((0, 1, 2, 3, 26, 27), (26, 28), (26, 29), (26, 30), (26, 31)),
        *((2, 4, 5, 6, 7, 8, 9), (7, 10), (2, 11, 12, 13, 14, 15, 16), (14, 17)),
        *((0, 18, 19, 20, 21), (0, 22, 23, 24, 25)),
    ),
    (18, 14, 22, 8, 16) + 2 * (14, 10) + 2 * (19, 14, 28, 24, 10, 10, 12) + 2 * (9, 41, 39, 18),
)

_SMPL_JOINTS = (
    *("pelvis", *sides("hip"), "spine 1", *sides("knee"), "spine 2", *sides("ankle"), "spine 3", *sides("foot")),
    *("neck", *sides("collar"), "head", *pairs("shoulder", "elbow", "wrist")),
)
_SMPL_BONES = chains((0, 3, 6, 9, 12, 15), (9, 13, 16, 18, 20), (9, 14, 17, 19, 21), (0, 1, 4, 7, 10), (0, 2, 5, 8, 11))
_SMPL_LENGTHS = (12, 14, 6, 21, 9) + 2 * (14, 11, 26, 26) + 2 * (11, 38, 41, 14)
# SMPL-H and SMPL-X go on with fingers, and all three may end with points on the face, the feet and the fingertips.
SMPL22 = layout_of("smpl22", _SMPL_JOINTS, _SMPL_BONES, _SMPL_LENGTHS, (52, 55, 73, 127, 144))
SMPL24 = layout_of(
    "smpl24", (*_SMPL_JOINTS, *sides("hand")), (*_SMPL_BONES, (20, 22), (21, 23)), (*_SMPL_LENGTHS, 9, 9), (45,)
)

LAYOUTS = {
    layout.name: layout for layout in (NTU25, KINECT20, OPENNI15, H36M17, COCO17, MEDIAPIPE33, AZURE32, SMPL22, SMPL24)
}


KINECTS = (NTU25, KINECT20, OPENNI15)  # the layouts that a Kinect fits to its depth


def layout_named(name: str) -> Layout:
    """Look up a joint layout by the name that a file, a card or a result stores, in any case.

    Raises:
        UserError: If there is no such layout. The message lists those that there are.
    """
    if name.startswith(f"{OWN_PREFIX}:"):
        return own_layout_named(name)
    if name.lower() not in LAYOUTS:
        raise UserError(f"unknown joint layout {name!r:.40}; the layouts are {', '.join(LAYOUTS)}")
    return LAYOUTS[name.lower()]


def layout_with_joint_count(count: int) -> Layout:
    """Choose the layout of a user's array that names none: the first in `LAYOUTS` with that many joints.

    A layout that is added later therefore never changes what such an array means.

    Raises:
        UserError: If no layout has that many joints.
    """
    for layout in LAYOUTS.values():
        if len(layout.joints) == count:
            return layout
    known = ", ".join(f"{len(layout.joints)} ({layout.name})" for layout in LAYOUTS.values())
    raise UserError(f"no joint layout has {count} joints; the layouts have {known}")


def convert(joints: np.ndarray, source: Layout, target: Layout) -> np.ndarray:
    """Place joints (..., J, 3) of one layout as another's sensor would have. This commutes with any rigid motion."""
    if source == target:
        return joints
    return _conversion_matrix(source, target) @ joints


@cache
def _conversion_matrix(source: Layout, target: Layout) -> np.ndarray:
    """Give the (target's joints, source's joints) weights, which lead through NTU's layout."""
    return _weights(NTU25, target, target.from_ntu) @ _weights(source, NTU25, source.to_ntu)


def _weights(source: Layout, target: Layout, joint_map: JointMap) -> np.ndarray:
    weights = np.zeros((len(target.joints), len(source.joints)), np.float32)
    for row, name in enumerate(target.joints):
        for part, weight in joint_map.get(name, {name: 1}).items():
            if part not in source.joints:
                owner = f"{source.name}'s to_ntu" if target is NTU25 else f"{target.name}'s from_ntu"
                raise ValueError(f"{owner} must make {name!r} from the joints of {source.name}, which lack {part!r}")
            weights[row, source.joints.index(part)] = weight
    return weights
