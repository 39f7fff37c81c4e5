"""Running a trained cross-view network on clips."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

from viewshift.clip import Clip
from viewshift.errors import Unfit
from viewshift.models.card import FLOW_GAIN, Card, FlowSpec
from viewshift.models.cross_view.network import CrossView, Encoder, channels_last
from viewshift.models.devices import enough_memory
from viewshift.models.results import FlowPrediction
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage import Footage, encoder_input, network_input, spans
from viewshift.sceneflow.footage_sources import Depth, take_footage, uses_studio

CHUNK = 16  # frames at once
SEQUENCES = 10  # windows of a clip that its class scores are the mean of
BANDS = 3  # of height, that a clip's vector keeps apart


@dataclass(frozen=True, eq=False)
class FlowModel:
    network: CrossView
    card: Card
    identity: str  # name and hash

    @property
    def spec(self) -> FlowSpec:
        return self.network.spec

    def predict(self, clip: Clip, depth: Depth = "auto", progress: Progress = silent) -> FlowPrediction:
        """The flow of each camera, from this clip's depth: real where the clip has it, else rendered."""
        footage = take_footage(clip, self.spec, depth, progress)
        predicted = self.flows(footage)
        frames = predicted.shape[1]
        unknown = np.full(predicted.shape[1:], np.nan, np.float32)
        return FlowPrediction(
            self.identity,
            tuple(f"C{view.camera:03d}" for view in footage),
            predicted,
            np.stack([unknown if view.flow is None else held(view.flow, frames) for view in footage]),
            np.array([(view.box.left, view.box.top, view.box.right, view.box.bottom) for view in footage]),
            clip.rendered or uses_studio(clip, depth),
            self.scores(footage[0]) if self.spec.classes else None,
            self.spec.classes or None,
            provenance=self.card.provenance,
        )

    def flows(self, footage: Sequence[Footage]) -> np.ndarray:
        """(views, T, 28, 28, 3) metres per frame: the first view reconstructed, the others predicted from it."""
        encodings = self.encode(footage[0])
        return np.stack([self.decode(encodings, view.depth, own=not index) for index, view in enumerate(footage)])

    @torch.no_grad()
    @enough_memory()
    def scores(self, footage: Footage) -> np.ndarray:
        """(classes,) probabilities: the mean over ten windows that are spread evenly through the clip."""
        if not self.spec.classes:
            raise Unfit(f"{self.card.name} has no action classifier")
        return self.network.classifier().logits(self._sampled(footage)).softmax(-1).mean(0).cpu().numpy()

    @torch.no_grad()
    @enough_memory()
    def embed(self, footage: Footage) -> np.ndarray:
        """(6k,): the clip's mean encoding in three bands of height; the classifier's, if there is one."""
        return adaptive_avg_pool2d(self._sampled(footage).mean((0, 1)), (BANDS, 1)).flatten().cpu().numpy()

    def _sampled(self, footage: Footage) -> Tensor:
        """Encodings (10, window, 2k, 7, 7)."""
        spec, last = self.spec, len(footage.depth) - 1
        steps = np.arange(spec.window) * spec.step
        starts = np.linspace(0, max(0, last - steps[-1] - spec.gap), SEQUENCES).round().astype(int)
        frames, windows = np.unique(np.minimum(starts[:, None] + steps, last), return_inverse=True)
        encoder = self.network.classifier() if spec.classes else self.network
        return encoder.encode(self._features(encoder, footage, frames)[torch.from_numpy(windows).view(SEQUENCES, -1)])

    def _features(self, encoder: Encoder, footage: Footage, frames: np.ndarray) -> Tensor:
        later = np.minimum(frames + self.spec.gap, len(footage.depth) - 1)
        parts = (slice(start, start + CHUNK) for start in range(0, len(frames), CHUNK))
        pictures = (encoder_input(self.spec, footage, frames[part], later[part]) for part in parts)
        return torch.cat([encoder.conv(self._tensor(some)) for some in pictures])

    @torch.no_grad()
    @enough_memory()
    def encode(self, footage: Footage) -> Tensor:
        """(T, 2k, 7, 7). Each frame is encoded as near the middle of a window as the clip allows."""
        spec, frames = self.spec, len(footage.depth)
        now = np.arange(frames)
        features = self._features(self.network, footage, now)
        before, after = now // spec.step, (frames - 1 - now) // spec.step
        place = np.minimum(before, np.maximum((spec.window - 1) // 2, spec.window - 1 - after))
        windows = np.minimum(now[:, None] + (np.arange(spec.window) - place[:, None]) * spec.step, frames - 1)
        parts = [self.network.encode(features[windows[start : start + CHUNK]]) for start in range(0, frames, CHUNK)]
        return torch.cat(parts)[now, place]

    @torch.no_grad()
    @enough_memory()
    def decode(self, encodings: Tensor, depth: np.ndarray, own: bool = False) -> np.ndarray:
        """(T, 28, 28, 3) metres per frame for the camera with this depth: the source itself if `own`."""
        decoder = self.network.own_flow if own else self.network.cross_flow
        depth, parts = held(depth, len(encodings)), [slice(i, i + CHUNK) for i in range(0, len(encodings), CHUNK)]
        flow = torch.cat([decoder(encodings[part], self._tensor(network_input(depth[part]))) for part in parts])
        flow = flow.permute(0, 2, 3, 1) / FLOW_GAIN
        return flow.cpu().numpy()[spans(len(encodings), self.spec.gap)[0]]

    def _tensor(self, pictures: np.ndarray) -> Tensor:
        return channels_last(torch.from_numpy(pictures).to(next(self.network.parameters()).device))


def held(frames: np.ndarray, count: int) -> np.ndarray:
    """Cut to `count` frames, or made up to it with the last: the cameras of a take do not stop together."""
    return frames[np.minimum(np.arange(count), len(frames) - 1)]
