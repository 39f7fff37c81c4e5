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


class JointReader:
    """A classifier whose log-odds for "high" are `gain` times one joint's mean height in some frames, plus `bias`."""

    name = "joint reader"

    def __init__(self, joint, frames=slice(None), person=0, gain=10, bias=0, classes=("high", "low")):
        self.place, self.gain, self.bias, self.classes = (frames, person, joint, 1), gain, bias, classes
        self.calls = 0

    def predict(self, clip):
        self.calls += 1
        odds = np.exp(self.gain * float(clip.skeleton().joints[self.place].mean()) + self.bias)
        return {"scores": np.array([odds, 1]) / (odds + 1), "classes": self.classes}


class Scorer:
    """A plain classifier, which gives the label 70%."""

    name = "scorer"

    def predict(self, clip):
        classes = clip.dataset.classes
        scores = np.full(len(classes), 0.3 / (len(classes) - 1))
        scores[clip.label] = 0.7
        return {"scores": scores, "classes": classes}
