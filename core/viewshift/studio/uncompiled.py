"""The ray casting of `render` in NumPy alone, for what a user waits to see.

The compiled kernels are several times as fast, which training needs. But numba takes a second to start, and two more
to compile them the first time, and a whole take is rendered here in less.
"""

import numpy as np

from viewshift.geometry.cameras import Intrinsics
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.render import Surface, capsules_in_view, motion_maps, patch_of_pixels, ray_slopes

_TILE = 4  # pixels along the side of the squares in which rays are tried
_NO_HIT = np.iinfo(np.int64).max


def cast(mannequin: Mannequin, intrinsics: Intrinsics) -> Surface:
    """Find what a camera sees of a mannequin that is given in that camera's own space."""
    ends, radii, boxes = capsules_in_view(mannequin, intrinsics)
    starts = ends[:, :, 0].reshape(-1, 3).T
    axes = (ends[:, :, 1] - ends[:, :, 0]).reshape(-1, 3).T
    slopes_x, slopes_y = ray_slopes(intrinsics)
    capsule, rows, columns = _tiles(boxes.reshape(-1, 4), intrinsics)
    x = slopes_x[columns]
    y = slopes_y[rows][:, None]
    is_hit, z, along = _meet(x, y, starts.take(capsule, 1), axes.take(capsule, 1), radii[capsule % len(radii)])

    shape = len(mannequin), intrinsics.height, intrinsics.width
    pixel_of_ray = (capsule // len(radii) * shape[1] + rows[:, None]) * shape[2] + columns
    hits = np.flatnonzero(is_hit)
    # Positive floats are in the order of their bits, so the least key is the nearest hit. Its low half is the ray.
    keys = z.take(hits).view(np.int32).astype(np.int64) << 32 | hits
    nearest = np.full(np.prod(shape), _NO_HIT)
    np.minimum.at(nearest, pixel_of_ray.take(hits), keys)
    pixel = np.flatnonzero(nearest != _NO_HIT)
    ray = nearest[pixel] & 0xFFFFFFFF

    capsule = np.tile(capsule, _TILE**2)[ray]
    z = z.take(ray)
    along = along.take(ray)
    points = z * np.stack([np.broadcast_to(slopes, is_hit.shape).ravel()[ray] for slopes in (x, y)])
    offset = np.vstack([points, z]) - starts.take(capsule, 1) - along * axes.take(capsule, 1)
    return Surface(shape, pixel, capsule, along, offset.T, z)


def patch_motion(surface: Surface, now: Mannequin, later: Mannequin, cells: int) -> np.ndarray:
    """Give the (T, cells, cells, 3) metres that each patch moves on average, its background counted as still."""
    frames, height, width = surface.shape
    inputs = np.column_stack([np.ones_like(surface.along), surface.along, surface.offset])
    moved = np.einsum("nij,nj->in", motion_maps(now, later).take(surface.capsule, 0), inputs)
    frame, place = np.divmod(surface.pixel, height * width)
    patch = frame * cells**2 + patch_of_pixels(height, width, cells)[place]
    sums = np.stack([np.bincount(patch, part, frames * cells**2) for part in moved], -1)
    return (sums * cells**2 / (height * width)).astype(np.float32).reshape(frames, cells, cells, 3)


def _tiles(boxes: np.ndarray, intrinsics: Intrinsics) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cover boxes (K, 4) with N tiles. Give each one's box (N,), and its pixels' rows and columns (_TILE, N)."""
    across, down = -((boxes[:, :2] - boxes[:, 2:]) // _TILE).T
    counts = across * down
    box = np.arange(len(boxes)).repeat(counts)
    row, column = np.divmod(np.arange(len(box)) - (counts.cumsum() - counts)[box], across[box])
    within = np.arange(_TILE)[:, None]
    rows = np.minimum(boxes[box, 1] + _TILE * row + within, intrinsics.height - 1)
    columns = np.minimum(boxes[box, 0] + _TILE * column + within, intrinsics.width - 1)
    return box, rows, columns


def _meet(
    x: np.ndarray, y: np.ndarray, start: np.ndarray, axis: np.ndarray, radius: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Tell whether each ray (x, y, 1) meets its capsule, at what depth, and how far along its axis (3, N).

    The steps are those of `kernels.cast_rays`.
    """
    o_x = x * start[2] - start[0]
    o_y = y * start[2] - start[1]
    length2 = np.square(axis).sum(0) + 1e-12
    ray2 = x * x + (y * y + 1)
    axis_ray = axis[0] * x + (axis[1] * y + axis[2])
    axis_o = axis[0] * o_x + axis[1] * o_y
    a = np.maximum(length2 * ray2 - axis_ray * axis_ray, 1e-12)
    b = length2 * (x * o_x + y * o_y) - axis_o * axis_ray
    c = length2 * (o_x * o_x + (o_y * o_y - radius**2)) - axis_o * axis_o
    along = np.clip((axis_o - (b + np.sqrt(np.maximum(b * b - a * c, 0))) / a * axis_ray) / length2, 0, 1)
    o_x = o_x - along * axis[0]
    o_y = o_y - along * axis[1]
    o_z = along * -axis[2]
    b = x * o_x + y * o_y + o_z
    root = b * b - ray2 * (o_x * o_x + o_y * o_y + o_z * o_z - radius**2)
    return root > 0, start[2] - (b + np.sqrt(np.maximum(root, 0))) / ray2, along
