"""One camera's depth crop and true flow: what the cross-view network takes and what it should give."""

from dataclasses import dataclass, field

import numpy as np

from viewshift.errors import Unfit
from viewshift.geometry.cameras import Box, Intrinsics
from viewshift.models.card import FLOW_GAIN, FlowSpec

CELLS = 28  # a flow is this many patches square


@dataclass(frozen=True, eq=False)
class Footage:
    """What one camera saw of a clip, cropped to a square about the people, with the true flow if that is known."""

    camera: int
    box: Box
    depth: np.ndarray  # (T, size, size) metres, 0 where there is none
    flow: np.ndarray | None  # (T, 28, 28, 3) metres per frame: right, down, away
    lacks: str = ""  # why there is no flow
    detail: str = ""  # where it comes from
    colour: np.ndarray | None = None  # (T, size, size, 3) uint8 RGB, on the depth crop's grid
    lens: Intrinsics = field(default_factory=Intrinsics)  # of the whole picture that `box` is cut from
    view: int | None = None  # index into VIEWS
    rendered: bool = False  # the studio made it from a skeleton, and no sensor recorded it


def spans(frames: int, gap: int) -> tuple[np.ndarray, int]:
    """For each frame, the first frame of the pair that its flow comes from, and the gap, shortened for a short clip.

    The last frames have no partner, and repeat the last flow.
    """
    gap = max(1, min(gap, frames - 1))
    return np.minimum(np.arange(frames), max(frames - 1 - gap, 0)), gap


def network_input(depth: np.ndarray, later: np.ndarray | None = None) -> np.ndarray:
    """Turn depth (T, S, S) into the network's input (T, C, S, S). With `later`, its change is a second channel.

    The person is near 1, brighter where closer, on a background of 0, whatever their distance from the sensor.
    """
    seen = depth > 0
    axes = (-2, -1)
    distance = depth.sum(axes, keepdims=True) / np.maximum(seen.sum(axes, keepdims=True), 1).astype(np.float32)
    near = np.clip(1 + distance - depth, 0.2, 2) * seen
    if later is None:
        return near[..., None, :, :]
    # An edge that moves changes a pixel by all its depth, a surface by centimetres. Both should be legible.
    change = np.where(seen & (later > 0), np.tanh(12 * (depth - later)), (later > 0).astype(np.float32) - seen)
    return np.stack([near, change], -3)


def encoder_input(spec: FlowSpec, footage: Footage, now: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Give the frames `now` as the encoder takes them, (N, spec.planes, S, S). `later` are their partners."""
    if spec.input == "depth":
        return network_input(footage.depth[now], footage.depth[later] if spec.change else None)
    if spec.input == "colour":
        if footage.colour is None:
            raise Unfit(f"this model takes colour, and camera {footage.camera} has none")
        first, second = (footage.colour[frames].astype(np.float32) / 128 - 1 for frames in (now, later))
        return np.moveaxis(np.concatenate([first, second - first], -1) if spec.change else first, -1, 1)
    if footage.flow is None:
        raise Unfit(f"this model takes true flow, and camera {footage.camera} has none. {footage.lacks}".strip())
    patch = spec.size // CELLS
    return np.moveaxis(footage.flow[now] * np.float32(FLOW_GAIN), -1, 1).repeat(patch, 2).repeat(patch, 3)
