"""Models whose answers are known."""

import numpy as np

from viewshift.geometry.rotations import yaw


class Turner:
    """Turns every clip by the same angle about the sensor's y."""

    def __init__(self, degrees):
        self.degrees, self.name = degrees, f"turner {degrees}"

    def predict(self, clip):
        joints = clip.skeleton().joints
        return {"skeleton": joints - joints[0, 0, 1], "rotation": yaw(self.degrees)}


class Facer:
    """Turns the first frame's shoulders to face the viewer. Its score for the label falls as they turn away."""

    name = "facer"

    def predict(self, clip):
        joints, classes = clip.skeleton().joints, clip.dataset.classes
        x, _, z = joints[0, 0, 8] - joints[0, 0, 4]
        degrees = np.degrees(np.arctan2(-z, x))
        scores = np.zeros(len(classes))
        scores[clip.label] = (1 + np.cos(np.radians(degrees))) / 2
        scores[(clip.label + 1) % len(classes)] = 1 - scores[clip.label]
        return {"skeleton": joints - joints[0, 0, 1], "rotation": yaw(degrees), "scores": scores, "classes": classes}


class Halver:
    """Predicts half of a flow that is 8 mm per frame to the right in the upper half of the picture."""

    name = "halver"

    def predict(self, clip):
        target = np.zeros((3, 20, 28, 28, 3))
        target[:, :, :14, :, 0] = 0.008
        return {"predicted": target / 2, "target": target}


class Scorer:
    """A plain classifier, which gives the label 70%."""

    name = "scorer"

    def predict(self, clip):
        classes = clip.dataset.classes
        scores = np.full(len(classes), 0.3 / (len(classes) - 1))
        scores[clip.label] = 0.7
        return {"scores": scores, "classes": classes}
