"""The motions and helpers that the tests of bare files share."""

import numpy as np

import makers
from viewshift.data.catalogue import open_catalogue
from viewshift.geometry.layouts import LAYOUTS, NTU25, convert

NAME = "S001C001P001R001A023"


def crouching(frames=20, seed=0, layout=NTU25):
    """Someone whose bent knees and elbows tell front from back, in a layout without feet too."""
    joints = makers.person(frames, seed=seed)
    joints[:, NTU25.pair("knee"), 2] -= 0.12
    joints[:, NTU25.pair("elbow"), 2] += 0.1
    return convert(joints, NTU25, layout).astype(np.float32)


A = makers.person()
H36M = crouching(layout=LAYOUTS["h36m17"])
MEDIAPIPE = crouching(layout=LAYOUTS["mediapipe33"])
Y_DOWN = np.array([-1, -1, 1], np.float32)  # as OpenCV's cameras have their axes
NAMES = [name.title().replace(" ", "") for name in NTU25.joints]


def skeleton_in(path):
    catalogue = open_catalogue(path)
    (clip,) = catalogue
    assert not catalogue.problems
    return clip.skeleton()


def assert_holds(path, joints):
    np.testing.assert_allclose(skeleton_in(path).joints, makers.slots(joints), atol=1e-4)


def write_rows(path, rows, separator=","):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path
