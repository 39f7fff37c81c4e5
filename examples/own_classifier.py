"""Any object with a `predict(clip)` is a model. This one takes the class of the nearest training clip."""

import numpy as np
from scipy.special import softmax

import viewshift


def motion(clip: viewshift.Clip) -> np.ndarray:
    """Measure how much each of the main actor's joints moves along each of the camera's axes."""
    return clip.skeleton().joints[:, 0].std(axis=0).ravel()


class NearestNeighbour:
    name = "nearest neighbour"

    def __init__(self, training: viewshift.Catalogue) -> None:
        self.classes = training.dataset.classes
        self.motions = np.stack([motion(clip) for clip in training])
        self.labels = np.array([clip.label for clip in training])

    def predict(self, clip: viewshift.Clip) -> dict:
        distances = np.linalg.norm(self.motions - motion(clip), axis=1)
        nearest = np.array([distances[self.labels == label].min() for label in range(len(self.classes))])
        return {"scores": softmax(-10 * nearest), "classes": self.classes}


demo = viewshift.open("demo")
model = NearestNeighbour(demo.where("split=performers:train"))
test = viewshift.robustness(model, demo, changes="pitch")
print(test.summary[["amount", "value", "low", "high"]].round(2))
