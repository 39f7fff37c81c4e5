"""Running a trained VA-LSTM on clips."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from viewshift.geometry import schemes
from viewshift.geometry.layouts import layout_named
from viewshift.models.devices import enough_memory
from viewshift.models.model_input import ModelInput, computed_once
from viewshift.models.results import ClassScores, ViewAdaptation, adaptation
from viewshift.models.trained import TrainedModel
from viewshift.models.va_lstm.network import VaLstm
from viewshift.models.va_lstm.sequences import SkeletonBatch, scored_versions, sequence
from viewshift.models.va_lstm.spec import VaSpec

CHUNK = 64  # clips at once


class _ClassifierOutput(NamedTuple):
    scores: np.ndarray  # (classes,) probabilities
    encoding: np.ndarray  # (hidden,) what they come from


class VaModel(TrainedModel[VaLstm]):
    """A VA-LSTM with the capabilities `adapt`, `classify` and `embed`. It takes skeletons in any layout."""

    @property
    def spec(self) -> VaSpec:
        return self.network.spec

    @enough_memory()
    def adapt(self, inputs: Sequence[ModelInput]) -> list[ViewAdaptation]:
        spec = self.spec
        results = []
        for start in range(0, len(inputs), CHUNK):
            skeletons = [given.skeleton() for given in inputs[start : start + CHUNK]]
            sequences = [sequence(skeleton, spec) for skeleton in skeletons]
            cameras = zip(skeletons, sequences, *self._viewpoints(sequences), strict=True)
            for skeleton, seen, rotation, translation in cameras:
                # The model centred on its own layout's joint; the result is centred on the clip's.
                theirs = schemes.origin(spec.scheme, seen, layout_named(spec.layout))
                ours = schemes.origin(spec.scheme, skeleton.joints[skeleton.present[:, 0]], skeleton.layout)
                results.append(
                    adaptation(skeleton, spec.scheme, rotation, translation + (theirs - ours), self.identity)
                )
        return results

    def classify(self, inputs: Sequence[ModelInput]) -> list[ClassScores]:
        outputs = computed_once(self, inputs, self._run_classifier)
        return [ClassScores(self.identity, output.scores, self.spec.classes) for output in outputs]

    def embed(self, inputs: Sequence[ModelInput]) -> np.ndarray:
        return np.stack([output.encoding for output in computed_once(self, inputs, self._run_classifier)])

    def classify_transformed(self, given: ModelInput) -> ClassScores:
        (output,) = self._run_classifier([given], bypass_camera=True)
        return ClassScores(self.identity, output.scores, self.spec.classes)

    @torch.no_grad()
    @enough_memory()
    def _run_classifier(self, inputs: Sequence[ModelInput], bypass_camera: bool = False) -> list[_ClassifierOutput]:
        """Give each input's mean output over the versions of it that the card asks for."""
        outputs: list[_ClassifierOutput] = []
        for start in range(0, len(inputs), CHUNK):
            sequences = [sequence(given.skeleton(), self.spec) for given in inputs[start : start + CHUNK]]
            batch = SkeletonBatch.of([version for one in sequences for version in scored_versions(one, self.spec)])
            present = self._tensor(batch.present)
            if bypass_camera:
                joints = self._tensor(batch.joints)
            else:
                joints = self.network.adapted(self._tensor(batch.prepared(self.spec).joints), present)
            encodings = self.network.encode(joints, present[..., 0]).unflatten(0, (len(sequences), -1))
            scores = self.network.classify(encodings).softmax(-1)
            outputs += map(_ClassifierOutput, scores.mean(1).cpu().numpy(), encodings.mean(1).cpu().numpy())
        return outputs

    @torch.no_grad()
    def _viewpoints(self, sequences: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Give the rotations (B, T, 3, 3) and translations (B, T, 3), padded to the longest sequence."""
        joints = SkeletonBatch.of(sequences).centred(self.spec).joints
        if self.spec.fixed_scheme:
            return schemes.fixed_transform(self.spec.scheme, joints, layout_named(self.spec.layout))
        rotation, translation = self.network.viewpoint(self._tensor(joints))
        return rotation.cpu().numpy(), translation.cpu().numpy()

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.network.classify.weight.device)
