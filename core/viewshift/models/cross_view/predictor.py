"""Running a trained cross-view network on clips."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

from viewshift.models.card import FLOW_GAIN
from viewshift.models.cross_view.inputs import encoder_input, network_input
from viewshift.models.cross_view.network import CrossView, Encoder, channels_last
from viewshift.models.cross_view.spec import FlowSpec
from viewshift.models.devices import enough_memory
from viewshift.models.model_input import ModelInput, computed_once
from viewshift.models.prediction import to_length
from viewshift.models.results import ClassScores
from viewshift.models.trained import TrainedFlowModel
from viewshift.sceneflow.depth_crop import DepthCrop, spans

CHUNK = 16  # frames at once
WINDOWS = 10  # spread evenly through a clip. Its class scores and its vector are their means
BANDS = 3  # of height, that a clip's vector keeps apart


class FlowModel(TrainedFlowModel[CrossView]):
    """A cross-view network with the capabilities `flow` and `embed`, and `classify` if it has an action classifier.

    Its source is a tensor of encodings (T, 2k, 7, 7), on the CPU.
    """

    @property
    def spec(self) -> FlowSpec:
        return self.network.spec

    @property
    def _device(self) -> torch.device:
        return next(self.network.parameters()).device

    @torch.no_grad()
    @enough_memory()
    def read_source(self, crop: DepthCrop) -> Tensor:
        """Encode each frame as near the middle of a window as the clip allows."""
        spec = self.spec
        frames = len(crop.depth)
        now = np.arange(frames)
        features = self._features(self.network, crop, now)
        steps_before = now // spec.step
        steps_after = (frames - 1 - now) // spec.step
        place = np.minimum(steps_before, np.maximum((spec.window - 1) // 2, spec.window - 1 - steps_after))
        windows = np.minimum(now[:, None] + (np.arange(spec.window) - place[:, None]) * spec.step, frames - 1)
        encodings = [self.network.encode(features[windows[chunk]]) for chunk in _chunks(frames)]
        return torch.cat(encodings)[now, place].cpu()

    def loop_source(self, source: Tensor, frames: int) -> Tensor:
        return source[np.arange(frames) % len(source)]

    def source_at(self, source: Tensor, frames: np.ndarray) -> Tensor:
        return source[frames]

    def own_flow(self, source: Tensor, crop: DepthCrop) -> np.ndarray:
        return self._decode(source, crop, own=True)

    def cross_flow(self, source: Tensor, crop: DepthCrop) -> np.ndarray:
        return self._decode(source, crop, own=False)

    def frame_encodings(self, source: Tensor) -> np.ndarray:
        return source.numpy()

    @torch.no_grad()
    @enough_memory()
    def classify(self, inputs: Sequence[ModelInput]) -> list[ClassScores]:
        results = []
        for encodings in computed_once(self, inputs, self._encode_windows):
            scores = self.network.classifier().logits(encodings).softmax(-1).mean(0)
            results.append(ClassScores(self.identity, scores.cpu().numpy(), self.spec.classes))
        return results

    @torch.no_grad()
    @enough_memory()
    def embed(self, inputs: Sequence[ModelInput]) -> np.ndarray:
        """Give (N, 6k): each clip's mean encoding in three bands of height; the classifier's, if there is one."""
        means = [encodings.mean((0, 1)) for encodings in computed_once(self, inputs, self._encode_windows)]
        # On the CPU, as mps cannot pool 7 rows into 3.
        return adaptive_avg_pool2d(torch.stack(means).cpu(), (BANDS, 1)).flatten(1).numpy()

    def _encode_windows(self, inputs: Sequence[ModelInput]) -> Iterator[Tensor]:
        """Give each input's encodings (WINDOWS, window, 2k, 7, 7)."""
        spec = self.spec
        encoder = self.network.classifier() if spec.classes else self.network
        steps = np.arange(spec.window) * spec.step
        for given in inputs:
            crop = given.crop(self.crop_format)
            last = len(crop.depth) - 1
            starts = np.linspace(0, max(0, last - steps[-1] - spec.gap), WINDOWS).round().astype(int)
            frames, windows = np.unique(np.minimum(starts[:, None] + steps, last), return_inverse=True)
            features = self._features(encoder, crop, frames)
            yield encoder.encode(features[torch.from_numpy(windows).view(WINDOWS, -1)])

    def _features(self, encoder: Encoder, crop: DepthCrop, frames: np.ndarray) -> Tensor:
        later = np.minimum(frames + self.spec.gap, len(crop.depth) - 1)
        pictures = (encoder_input(self.spec, crop, frames[chunk], later[chunk]) for chunk in _chunks(len(frames)))
        return torch.cat([encoder.conv(self._tensor(some)) for some in pictures])

    @torch.no_grad()
    @enough_memory()
    def _decode(self, encodings: Tensor, crop: DepthCrop, own: bool) -> np.ndarray:
        decoder = self.network.own_flow if own else self.network.cross_flow
        encodings = encodings.to(self._device)
        depth = to_length(crop.depth, len(encodings))
        flows = [decoder(encodings[chunk], self._tensor(network_input(depth[chunk]))) for chunk in _chunks(len(depth))]
        flow = torch.cat(flows).permute(0, 2, 3, 1) / FLOW_GAIN
        first_frames, _ = spans(len(encodings), self.spec.gap)
        return flow.cpu().numpy()[first_frames]

    def _tensor(self, pictures: np.ndarray) -> Tensor:
        return channels_last(torch.from_numpy(pictures).to(self._device))


def _chunks(frames: int) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, frames, CHUNK)]
