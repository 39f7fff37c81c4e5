"""VA-LSTM's training batches: augmented skeletons as NumPy arrays. Free of torch, as the workers import it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from viewshift.models.va_lstm import augment
from viewshift.models.va_lstm.sequences import SkeletonBatch
from viewshift.models.va_lstm.settings import VaSettings
from viewshift.models.va_lstm.spec import VaSpec

# On a CPU a batch is worked through in groups of about this many clips of like length, so that little is padding.
GROUP = 32


class ClipGroup(NamedTuple):
    """Clips of a batch that go through the network together. The arrays are tensors once the network takes them."""

    joints: Any  # (B, T, P, J, 3) metres, as the network takes them
    present: Any  # (B, T, P)
    error: Any  # (B, T, P, J, 3) the sensor error that was added to the joints; None without any
    labels: Any  # (B,)
    blend: Any  # (B,) how much of the clip before it mixup blends into each; None without mixup
    seed: int  # of the draws that are made on the device, such as dropout's
    share: float  # of the batch's clips


@dataclass(frozen=True, eq=False)
class VaExamples:
    """The training sequences, and the making of batches from them."""

    sequences: list[np.ndarray]  # each (T, P, J, 3) in the model's layout
    labels: np.ndarray
    spec: VaSpec
    settings: VaSettings
    by_length: bool  # whether to split a batch into groups of like length. A GPU waits for frames, not for clips

    def batch(self, examples: np.ndarray, step: int, rng: np.random.Generator) -> list[ClipGroup]:
        """Augment the sequences with those indices."""
        sequences = [augment.temporal_crop(self.sequences[i], self.spec, self.settings, rng) for i in examples]
        groups = []
        for members in self.groups(sequences):
            padded = SkeletonBatch.of([sequences[i] for i in members])
            groups.append(self.augmented(padded, self.labels[examples[members]], len(members) / len(examples), rng))
        return groups

    def groups(self, sequences: list[np.ndarray]) -> list[np.ndarray]:
        """Split the indices of a batch's sequences into those that are padded to one length."""
        shortest_first = np.argsort([len(one) for one in sequences], kind="stable")
        if self.spec.frames or not self.by_length:
            return [shortest_first]
        return np.array_split(shortest_first, max(1, len(sequences) // GROUP))

    def augmented(self, batch: SkeletonBatch, labels: np.ndarray, share: float, rng: np.random.Generator) -> ClipGroup:
        """Give the clips other bodies, viewpoints and sensor errors."""
        settings = self.settings
        batch = augment.resized(batch, self.spec, settings, rng)
        if settings.agreement:  # for every scheme, so that all of them train on the same amount
            batch = SkeletonBatch(np.concatenate([batch.joints] * 2), np.concatenate([batch.present] * 2))
            labels = np.concatenate([labels] * 2)
        if settings.yaw or settings.tilt:
            batch = augment.turned(batch, augment.random_turns(len(batch.joints), settings, rng), self.spec)
        error = None
        if settings.noise or settings.offset:
            error = augment.sensor_error(batch, settings, rng)
            batch = batch.moved_to(batch.joints + error)
        batch = batch.prepared(self.spec)
        seed = int(rng.integers(2**62))
        blend = None
        if settings.mixup and self.spec.frames:
            blend = rng.beta(settings.mixup, settings.mixup, len(labels)).astype(np.float32)
        return ClipGroup(batch.joints, batch.present, error, labels.astype(np.int64), blend, seed, share)
