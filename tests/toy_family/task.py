"""The objective: cross-entropy."""

import numpy as np
from torch.nn.functional import cross_entropy

from toy_family.examples import Examples
from toy_family.family import ToySpec
from toy_family.network import ToyModel, features
from viewshift.data.checks import read_bodies
from viewshift.evaluation.metrics.accuracy import Accuracy
from viewshift.models.checkpoint import new_network
from viewshift.models.model_input import ModelInput


class ToyTask:
    best_metric = ("accuracy", 1)
    studio = False
    validation_cost = 0

    def __init__(self, settings, data, progress):
        skeletons, self.problems = read_bodies([*data.train, *data.validation], progress)
        self.clips = [clip for clip in data.train if clip in skeletons]
        self.spec = ToySpec(layout=skeletons[self.clips[0]].layout.name, gain=settings.gain, classes=data.classes)
        self.card_fields = {
            "rendered": False,
            "fingerprints": [skeletons[clip].shape_fingerprint() for clip in self.clips],
        }
        vectors = np.stack([features(skeletons[clip], self.spec) for clip in self.clips])
        self.load = Examples(vectors, np.array([clip.label for clip in self.clips])).batch
        self._held = [ModelInput(clip, skeletons[clip]) for clip in data.validation if clip in skeletons]
        self._seed = settings.seed

    def network(self):
        return new_network(self.spec, self._seed)

    def losses(self, network, batch, step):
        vectors, labels = batch
        yield cross_entropy(network(vectors), labels)

    def validate(self, network, card):
        if not self._held:
            return {}
        guesses = [result.scores.argmax() for result in ToyModel(network, card).classify(self._held)]
        return Accuracy.of([given.clip.label for given in self._held], guesses).figures()
