"""The strip of floor that masked depth keeps about the feet. Its noise would pass for motion as large as the action."""

import numpy as np

from viewshift.geometry.cameras import Intrinsics

_THICKNESS = 0.035  # metres above the plane that still count as floor: about three times its noise
_STEEPEST = np.cos(np.radians(35))  # NTU's sensors look down by up to 25°
_CELL, _LEAST_AREA = 0.05, 0.12  # metres and square metres; two shoes cover less


def floor_depth(depth: np.ndarray, intrinsics: Intrinsics) -> np.ndarray:
    """Find the metres (H, W) beyond which each pixel shows the floor, or infinity. `depth` is (T, H, W) in mm.

    The floor is the level plane that holds the most of the lowest points and has next to nothing beneath it.
    """
    rays = intrinsics.rays()
    rng = np.random.default_rng(0)
    never = np.full(rays.shape[:2], np.inf, np.float32)
    clouds = [rays[z > 0] * (z[z > 0, None] / np.float32(1000)) for z in depth[:: 1 + len(depth) // 8]]
    points = np.concatenate(clouds)
    if len(points) < 100:
        return never
    points = points[rng.integers(0, len(points), 4000)]
    low = points[points[:, 1] <= np.percentile(points[:, 1], 1) + 0.3]
    a, b, c = low[rng.integers(0, len(low), (3, 400))]
    normals = np.cross(b - a, c - a)
    normals *= np.sign(normals[:, 1:2]) / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12)
    heights = points @ normals.T - (normals * a).sum(1)
    held = (np.abs(heights) < _THICKNESS / 2).sum(0)
    held *= (normals[:, 1] > _STEEPEST) & ((heights < -2 * _THICKNESS).mean(0) < 0.01)
    if held.max() < 10:
        return never
    on = points[np.abs(heights[:, held.argmax()]) < _THICKNESS / 2]
    axes = np.linalg.svd(on - on.mean(0), full_matrices=False)[2]
    up = axes[2] * np.sign(axes[2, 1])
    level = on.mean(0) @ up
    cells = [np.floor(cloud[np.abs(cloud @ up - level) < _THICKNESS / 2] @ axes[:2].T / _CELL) for cloud in clouds]
    area = np.median([len(np.unique(own, axis=0)) for own in cells]) * _CELL**2
    if area < _LEAST_AREA or up[1] < _STEEPEST or level + _THICKNESS > 0:
        return never
    descent = -(rays @ up)
    return np.where(descent > 0, -(level + _THICKNESS) / np.maximum(descent, 1e-6), never)
