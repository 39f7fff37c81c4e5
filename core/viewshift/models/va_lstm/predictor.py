"""Running a trained VA-LSTM on clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from viewshift.clip import Clip, Skeleton
from viewshift.geometry import schemes
from viewshift.geometry.layouts import LAYOUTS
from viewshift.models.card import Card, VaSpec
from viewshift.models.devices import enough_memory
from viewshift.models.results import ViewAdaptation, adaptation
from viewshift.models.va_lstm.network import VaLstm
from viewshift.models.va_lstm.sequences import SkeletonBatch, scored_versions, sequence

CHUNK = 64


@dataclass(frozen=True, eq=False)
class VaModel:
    network: VaLstm
    card: Card
    identity: str  # name and hash

    @property
    def spec(self) -> VaSpec:
        return self.network.spec

    def predict(self, clip: Clip) -> ViewAdaptation:
        """The virtual camera of every frame, and the scores over the model's own classes."""
        provenance = self.card.provenance + ", on a rendered clip" * clip.rendered
        return replace(self.adapt([clip.bodies()])[0], provenance=provenance)

    @enough_memory()
    def adapt(self, skeletons: Sequence[Skeleton]) -> list[ViewAdaptation]:
        """`predict` for skeletons that are already read, in any layout."""
        spec, results = self.spec, []
        for start in range(0, len(skeletons), CHUNK):
            chunk = skeletons[start : start + CHUNK]
            sequences = [sequence(skeleton, spec) for skeleton in chunk]
            views = zip(chunk, sequences, *self._viewpoints(sequences), self.scores(sequences), strict=True)
            for skeleton, seen, rotation, translation, scores in views:
                # The model centred on its own layout's joint; the result is centred on the clip's.
                theirs = schemes.origin(spec.scheme, seen, LAYOUTS[spec.layout])
                ours = schemes.origin(spec.scheme, skeleton.joints[skeleton.present[:, 0]], skeleton.layout)
                transform = rotation, translation + (theirs - ours)
                results.append(adaptation(skeleton, spec.scheme, transform, self.identity, scores, spec.classes))
        return results

    def scores(self, sequences: Sequence[np.ndarray]) -> np.ndarray:
        """(N, classes) probabilities for sequences in the model's layout."""
        return self.classify(sequences)[0]

    @torch.no_grad()
    def classify(self, sequences: Sequence[np.ndarray], adapt: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The scores, and the (N, hidden) encodings that they come from. Without `adapt`, the camera is bypassed."""
        scores, encodings = [], []
        for start in range(0, len(sequences), CHUNK):
            chunk = sequences[start : start + CHUNK]
            batch = SkeletonBatch.of([v for one in chunk for v in scored_versions(one, self.spec)])
            batch = batch.prepared(self.spec) if adapt else batch
            joints, present = self._tensor(batch.joints), self._tensor(batch.present)
            joints = self.network.adapted(joints, present) if adapt else joints
            encoded = self.network.encode(joints, present[..., 0]).unflatten(0, (len(chunk), -1))
            scores.append(self.network.classify(encoded).softmax(-1).mean(1).cpu().numpy())
            encodings.append(encoded.mean(1).cpu().numpy())
        return np.concatenate(scores), np.concatenate(encodings)

    @torch.no_grad()
    def _viewpoints(self, sequences: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        joints = SkeletonBatch.of(sequences).centred(self.spec).joints
        if self.spec.scheme in schemes.FIXED:
            return schemes.fixed_transform(self.spec.scheme, joints, LAYOUTS[self.spec.layout])
        rotation, translation = self.network.viewpoint(self._tensor(joints))
        return rotation.cpu().numpy(), translation.cpu().numpy()

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.network.classify.weight.device)
