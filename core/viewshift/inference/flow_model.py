"""Running a trained cross-view network on clips."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from viewshift.card import Card, FlowSpec
from viewshift.clip import Clip
from viewshift.inference.results import FlowPrediction
from viewshift.models.cross_view import FLOW_GAIN, CrossView
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage import Footage, network_input, spans
from viewshift.sceneflow.takes import Depth, take_footage, uses_studio

CHUNK = 16  # frames at once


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
            tuple(view.camera for view in footage),
            predicted,
            np.stack([unknown if view.flow is None else held(view.flow, frames) for view in footage]),
            np.array([(view.box.left, view.box.top, view.box.right, view.box.bottom) for view in footage]),
            clip.rendered or uses_studio(clip, depth),
        )

    @torch.no_grad()
    def flows(self, footage: Sequence[Footage]) -> np.ndarray:
        """(views, T, 28, 28, 3) metres per frame: the first view reconstructed, the others predicted from it."""
        encodings = self.encode(footage[0].depth)
        frames = len(encodings)
        others = [self.cross(encodings, self.anchors(held(view.depth, frames))) for view in footage[1:]]
        return np.stack([self.own(encodings), *others])[:, spans(frames, self.spec.gap)[0]]

    @torch.no_grad()
    def encode(self, depth: np.ndarray) -> Tensor:
        """(T, size, size) -> (T, 2k, 7, 7). Each frame is encoded as near the middle of a window as the clip allows."""
        spec, frames = self.spec, len(depth)
        features = self._features(self.network.conv, depth, spec.change)
        now = np.arange(frames)
        before, after = now // spec.step, (frames - 1 - now) // spec.step
        place = np.minimum(before, np.maximum((spec.window - 1) // 2, spec.window - 1 - after))
        windows = np.minimum(now[:, None] + (np.arange(spec.window) - place[:, None]) * spec.step, frames - 1)
        parts = [self.network.encode(features[windows[start : start + CHUNK]]) for start in range(0, frames, CHUNK)]
        return torch.cat(parts)[now, place]

    @torch.no_grad()
    def anchors(self, depth: np.ndarray) -> Tensor:
        return self._features(self.network.anchor, depth, change=False)

    @torch.no_grad()
    def own(self, encodings: Tensor) -> np.ndarray:
        return _metres(torch.cat([self.network.own_decoder(part) for part in encodings.split(CHUNK)]))

    @torch.no_grad()
    def cross(self, encodings: Tensor, anchors: Tensor) -> np.ndarray:
        pairs = zip(encodings.split(CHUNK), anchors.split(CHUNK), strict=True)
        return _metres(torch.cat([self.network.cross_flow(*pair) for pair in pairs]))

    def _features(self, cnn: torch.nn.Module, depth: np.ndarray, change: bool) -> Tensor:
        later = depth[np.minimum(np.arange(len(depth)) + self.spec.gap, len(depth) - 1)] if change else None
        pictures = torch.from_numpy(network_input(depth, later))
        device = next(cnn.parameters()).device
        return torch.cat([cnn(part.to(device)) for part in pictures.split(CHUNK)])


def held(frames: np.ndarray, count: int) -> np.ndarray:
    """Cut to `count` frames, or made up to it with the last: the cameras of a take do not stop together."""
    return frames[np.minimum(np.arange(count), len(frames) - 1)]


def _metres(flow: Tensor) -> np.ndarray:
    return (flow.float().permute(0, 2, 3, 1) / FLOW_GAIN).cpu().numpy()
