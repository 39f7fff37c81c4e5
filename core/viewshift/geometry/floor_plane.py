"""Finding the floor among the points that a depth camera saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

THICKNESS = 0.035  # metres above the plane that still count as floor: about three times its noise
_STEEPEST = np.cos(np.radians(35))  # NTU's sensors look down by up to 25°
_CELL, _LEAST_AREA = 0.05, 0.12  # metres and square metres; two shoes cover less


@dataclass(frozen=True, eq=False)
class FloorPlane:
    """The points p of a camera's space for which p · up = level."""

    up: np.ndarray  # (3,)
    level: float  # metres, and negative: the floor is below the camera

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Tell which points (..., 3) are on the floor or below it."""
        return points @ self.up < self.level + THICKNESS


def find_floor(clouds: Sequence[np.ndarray]) -> FloorPlane | None:
    """Find the near-level plane that holds the most of the lowest points and has next to nothing beneath it.

    `clouds` are the points (N, 3) of some frames of one camera, in metres.
    """
    rng = np.random.default_rng(0)
    points = np.concatenate(clouds)
    if len(points) < 100:
        return None
    points = points[rng.integers(0, len(points), 4000)]
    low = points[points[:, 1] <= np.percentile(points[:, 1], 1) + 0.3]
    a, b, c = low[rng.integers(0, len(low), (3, 400))]
    normals = np.cross(b - a, c - a)
    normals *= np.sign(normals[:, 1:2]) / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12)
    heights = points @ normals.T - (normals * a).sum(1)
    held = (np.abs(heights) < THICKNESS / 2).sum(0)
    held *= (normals[:, 1] > _STEEPEST) & ((heights < -2 * THICKNESS).mean(0) < 0.01)
    if held.max() < 10:
        return None
    on = points[np.abs(heights[:, held.argmax()]) < THICKNESS / 2]
    axes = np.linalg.svd(on - on.mean(0), full_matrices=False)[2]
    up = axes[2] * np.sign(axes[2, 1])
    level = on.mean(0) @ up
    cells = [np.floor(cloud[np.abs(cloud @ up - level) < THICKNESS / 2] @ axes[:2].T / _CELL) for cloud in clouds]
    area = np.median([len(np.unique(own, axis=0)) for own in cells]) * _CELL**2
    if area < _LEAST_AREA or up[1] < _STEEPEST or level + THICKNESS > 0:
        return None
    return FloorPlane(up, level)
