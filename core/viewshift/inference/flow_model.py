"""Running a trained cross-view network on clips."""

from collections.abc import Iterator, Sequence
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
            tuple(f"C{view.camera:03d}" for view in footage),
            predicted,
            np.stack([unknown if view.flow is None else held(view.flow, frames) for view in footage]),
            np.array([(view.box.left, view.box.top, view.box.right, view.box.bottom) for view in footage]),
            clip.rendered or uses_studio(clip, depth),
        )

    def flows(self, footage: Sequence[Footage]) -> np.ndarray:
        """(views, T, 28, 28, 3) metres per frame: the first view reconstructed, the others predicted from it."""
        encodings = self.encode(footage[0].depth)
        return np.stack([self.decode(encodings, view.depth, own=not index) for index, view in enumerate(footage)])

    @torch.no_grad()
    def encode(self, depth: np.ndarray) -> Tensor:
        """(T, size, size) -> (T, 2k, 7, 7). Each frame is encoded as near the middle of a window as the clip allows."""
        spec, frames = self.spec, len(depth)
        now = np.arange(frames)
        later = depth[np.minimum(now + spec.gap, frames - 1)] if spec.change else None
        features = torch.cat([self.network.conv(part) for part in self._pictures(depth, later)])
        before, after = now // spec.step, (frames - 1 - now) // spec.step
        place = np.minimum(before, np.maximum((spec.window - 1) // 2, spec.window - 1 - after))
        windows = np.minimum(now[:, None] + (np.arange(spec.window) - place[:, None]) * spec.step, frames - 1)
        parts = [self.network.encode(features[windows[start : start + CHUNK]]) for start in range(0, frames, CHUNK)]
        return torch.cat(parts)[now, place]

    @torch.no_grad()
    def decode(self, encodings: Tensor, depth: np.ndarray, own: bool = False) -> np.ndarray:
        """(T, 28, 28, 3) metres per frame for the camera with this depth: the source itself if `own`."""
        decoder = self.network.own_flow if own else self.network.cross_flow
        pairs = zip(encodings.split(CHUNK), self._pictures(held(depth, len(encodings))), strict=True)
        flow = torch.cat([decoder(*pair) for pair in pairs]).permute(0, 2, 3, 1) / FLOW_GAIN
        return flow.cpu().numpy()[spans(len(encodings), self.spec.gap)[0]]

    def _pictures(self, depth: np.ndarray, later: np.ndarray | None = None) -> Iterator[Tensor]:
        device = next(self.network.parameters()).device
        for part in torch.from_numpy(network_input(depth, later)).split(CHUNK):
            yield part.to(device, memory_format=torch.channels_last)


def held(frames: np.ndarray, count: int) -> np.ndarray:
    """Cut to `count` frames, or made up to it with the last: the cameras of a take do not stop together."""
    return frames[np.minimum(np.arange(count), len(frames) - 1)]
