"""What makes the batches. It runs in worker processes, so it imports no torch."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Examples:
    features: np.ndarray
    labels: np.ndarray

    def batch(self, examples, step, rng):
        return self.features[examples], self.labels[examples]
