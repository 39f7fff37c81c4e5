"""The strip of floor that masked depth keeps about the feet. Its noise would pass for motion as large as the action."""

import numpy as np

from viewshift.geometry.cameras import Intrinsics
from viewshift.geometry.floor_plane import THICKNESS, find_floor


def floor_depth(depth: np.ndarray, intrinsics: Intrinsics) -> np.ndarray:
    """Find the metres (H, W) beyond which each pixel shows the floor, or infinity. `depth` is (T, H, W) in mm."""
    rays = intrinsics.rays()
    never = np.full(rays.shape[:2], np.inf, np.float32)
    floor = find_floor([rays[z > 0] * (z[z > 0, None] / np.float32(1000)) for z in depth[:: 1 + len(depth) // 8]])
    if floor is None:
        return never
    descent = -(rays @ floor.up)
    return np.where(descent > 0, -(floor.level + THICKNESS) / np.maximum(descent, 1e-6), never)
