"""A point cloud as others may see it: its colours with faces hidden, and its points painted without OpenGL."""

from collections.abc import Sequence

import numpy as np

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.projection import NEAR
from viewshift.export.faces import faceless
from viewshift.panels.contents import Picture
from viewshift.panels.point_cloud import DepthFilm, PointCloud, RecordedColours

_OVERLAP = 1.1  # a point is this much wider than the patch that its pixel saw, so that no gaps show
_EMPTY = np.iinfo(np.int64).max


def paint_cloud(
    layers: Sequence[tuple[DepthFilm, np.ndarray]], frame: int, camera: OrbitCamera, pixels: np.ndarray
) -> None:
    """Paint one frame's points over (H, W, 3) `pixels`, the nearest on top. Each film comes with its colours."""
    height, width = pixels.shape[:2]
    largest = max(height // 60, 2)
    stride = width + 2 * largest  # the buffer has a margin all round, so that no square needs cutting at its edge
    nearest = np.full((height + 2 * largest) * stride, _EMPTY)
    for film, colours in layers:
        own_frame = min(frame, len(film) - 1)
        depth = film.depth[own_frame]
        seen = camera.pose(film.points(own_frame))
        distance = np.maximum(seen[:, 2], NEAR)
        scale = camera.focal(height) / distance
        widths = _OVERLAP * scale * depth[depth > 0] / (1000 * film.intrinsics.focal)
        widths += 0.7 * np.maximum(widths - 2, 0)  # from close by, the gaps in slanted surfaces would show
        sides = np.clip(np.ceil(widths), 1, largest).astype(int)
        left = np.round((width - sides) / 2 + scale * seen[:, 0]).astype(int) + largest
        top = np.round((height - sides) / 2 - scale * seen[:, 1]).astype(int) + largest
        inside = (seen[:, 2] > NEAR) & (left >= 0) & (left < width + largest) & (top >= 0) & (top < height + largest)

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


def shows_faces(cloud: PointCloud) -> bool:
    """Tell whether a cloud is in the recorded colours of real people."""
    return isinstance(cloud.colouring, RecordedColours) and cloud.colouring.faces


def cloud_colours(cloud: PointCloud, frame: int, hide_faces: bool) -> np.ndarray:
    """Give (H, W, 3) uint8 RGB, a colour for each pixel of that frame's depth, or of the last after that."""
    frame = min(frame, len(cloud.film) - 1)
    colouring = cloud.colouring
    colours = colouring.colours(cloud.film, frame)
    if not (hide_faces and isinstance(colouring, RecordedColours) and colouring.faces):
        return colours
    frames = np.broadcast_to(colours, (frame + 1, *colours.shape))
    picture = Picture(frames, bodies=colouring.bodies, faces=True, located=bool(colouring.bodies))
    return faceless(picture, frame)
