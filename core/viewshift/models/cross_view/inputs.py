"""Depth crops as the cross-view network takes it, the same for training and for inference."""

import numpy as np

from viewshift.errors import Unfit
from viewshift.models.card import FLOW_GAIN
from viewshift.models.cross_view.spec import FlowSpec
from viewshift.sceneflow.depth_crop import CELLS, DepthCrop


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


def encoder_input(spec: FlowSpec, crop: DepthCrop, now: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Give the frames `now` as the encoder takes them, (N, spec.planes, S, S). `later` are their partners."""
    if spec.input == "depth":
        return network_input(crop.depth[now], crop.depth[later] if spec.change else None)
    if spec.input == "colour":
        if crop.colour is None:
            raise Unfit(f"this model takes colour, and camera {crop.camera} has none")
        first, second = (crop.colour[frames].astype(np.float32) / 128 - 1 for frames in (now, later))
        return np.moveaxis(np.concatenate([first, second - first], -1) if spec.change else first, -1, 1)
    if crop.flow is None:
        raise Unfit(f"this model takes true flow, and camera {crop.camera} has none. {crop.lacks}".strip())
    patch = spec.size // CELLS
    return np.moveaxis(crop.flow[now] * np.float32(FLOW_GAIN), -1, 1).repeat(patch, 2).repeat(patch, 3)
