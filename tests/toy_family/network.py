"""The network, its predictor, and a metric of its own."""

import numpy as np
import torch

from viewshift.evaluation.metrics.baselines import metric
from viewshift.geometry.layouts import convert, layout_named
from viewshift.models.model_input import ModelInput
from viewshift.models.results import ClassScores
from viewshift.models.trained import TrainedModel


def features(skeleton, spec):
    """Give the deviation over time (J * 3,) of each coordinate of the main actor."""
    joints = convert(skeleton.joints[skeleton.present[:, 0], 0], skeleton.layout, layout_named(spec.layout))
    return (spec.gain * joints.std(0)).ravel().astype(np.float32)


class ToyNetwork(torch.nn.Linear):
    def __init__(self, spec):
        super().__init__(3 * len(layout_named(spec.layout).joints), len(spec.classes))

    @torch.no_grad()
    def initialise(self, generator):
        self.weight.normal_(0, 0.01, generator=generator)
        self.bias.zero_()


class ToyModel(TrainedModel):
    @torch.no_grad()
    def classify(self, inputs):
        spec = self.card.architecture
        batch = torch.from_numpy(np.stack([features(given.skeleton(), spec) for given in inputs]))
        scores = self.network(batch.to(self.network.weight.device)).softmax(1).cpu().numpy()
        return [ClassScores(self.identity, row, spec.classes) for row in scores]


def confidence(model, clips, progress):
    results = model.classify([ModelInput(clip) for clip in clips])
    top = np.mean([result.scores.max() for result in results])
    return {"confidence": metric(top, 1 / len(results[0].classes), "equal scores")}
