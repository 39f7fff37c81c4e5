"""Painting a dense point cloud without OpenGL. Points have the sizes that the window's shader gives them."""

import numpy as np

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.projection import NEAR
from viewshift.panels.point_cloud import DepthFilm

_OVERLAP = 1.1  # a point is this much wider than the patch that its pixel saw, so that no gaps show
_EMPTY = np.iinfo(np.int64).max


def paint_cloud(film: DepthFilm, frame: int, colours: np.ndarray, camera: OrbitCamera, pixels: np.ndarray) -> None:
    """Paint one frame's points over (H, W, 3) `pixels`, the nearest on top. `colours` has the shape of its depth."""
    height, width = pixels.shape[:2]
    depth = film.depth[frame]
    seen = camera.pose(film.points(frame))
    distance = np.maximum(seen[:, 2], NEAR)
    scale = camera.focal(height) / distance
    largest = max(height // 60, 2)
    widths = _OVERLAP * scale * depth[depth > 0] / (1000 * film.intrinsics.focal)
    widths += 0.7 * np.maximum(widths - 2, 0)  # from close by, the gaps in slanted surfaces would show
    sides = np.clip(np.ceil(widths), 1, largest).astype(int)

    # The buffer has a margin all round, so that no square needs cutting at its edge.
    left = np.round((width - sides) / 2 + scale * seen[:, 0]).astype(int) + largest
    top = np.round((height - sides) / 2 - scale * seen[:, 1]).astype(int) + largest
    inside = (seen[:, 2] > NEAR) & (left >= 0) & (left < width + largest) & (top >= 0) & (top < height + largest)
    stride = width + 2 * largest
    nearest = np.full((height + 2 * largest) * stride, _EMPTY)

    # With the distance in its high bits and the colour in its low ones, the least number is the nearest point's.
    packed = (1e5 * distance).astype(np.int64) << 24 | colours[depth > 0] @ np.array([1 << 16, 1 << 8, 1])
    for side in np.unique(sides[inside]).tolist():
        chosen = np.flatnonzero(inside & (sides == side))
        corners = top[chosen] * stride + left[chosen]
        values = packed[chosen]
        for row, column in np.ndindex(side, side):
            np.minimum.at(nearest, corners + (row * stride + column), values)

    shown = nearest.reshape(-1, stride)[largest:-largest, largest:-largest]
    covered = shown != _EMPTY
    pixels[covered] = (shown[covered][:, None] >> [16, 8, 0]).astype(np.uint8)
