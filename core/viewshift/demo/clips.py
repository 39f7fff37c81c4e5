"""The demo as a data set: each motion by each performer, before three cameras placed as NTU's are."""

from functools import cache, partial

import numpy as np

from viewshift.clip import Clip, DataSet, Skeleton, nearest_view
from viewshift.demo.motions import FPS, MOTIONS, PERFORMERS, perform
from viewshift.demo.tracker import tracked
from viewshift.geometry.cameras import BEARINGS, on_circle
from viewshift.geometry.layouts import NTU25

DEMO = DataSet("demo", "demo motions", MOTIONS, FPS, is_demo=True)
# As in NTU, the performer faces one of the outer cameras. By performer: camera 1's bearing, distance and height.
_PLACES = {1: (45, 3.4, 1.7), 2: (-45, 3.0, 1.1), 3: (45, 3.8, 2.1), 4: (-45, 3.2, 1.5)}
_performed = cache(perform)  # three cameras see each, and placing the studio's cameras reads every motion


def clips() -> list[Clip]:
    made = []
    for performer in range(1, PERFORMERS + 1):
        for label, motion in enumerate(MOTIONS):
            take = f"{motion.replace(' ', '-')}-p{performer}"
            for camera, offset in BEARINGS.items():
                bearing = _PLACES[performer][0] + offset
                read = partial(_skeleton, motion, performer, camera, bearing)
                view = nearest_view(bearing)
                made.append(
                    Clip(
                        f"{take}-c{camera}",
                        DEMO,
                        take,
                        label,
                        {},
                        read,
                        performer,
                        camera,
                        performer,
                        view,
                        rendered=True,
                    )
                )
    return made


def _skeleton(motion: str, performer: int, camera: int, bearing: float) -> Skeleton:
    seen = on_circle(bearing, *_PLACES[performer][1:])(_performed(motion, performer))
    joints = tracked(seen, np.random.default_rng([MOTIONS.index(motion), performer, camera]))
    return Skeleton(joints, np.ones(joints.shape[:2], bool), NTU25)
