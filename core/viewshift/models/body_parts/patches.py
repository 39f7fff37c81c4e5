"""The network's input: only those patches of the depth crops that hold something.

A person covers about a sixth of a crop, so this takes a sixth of the work that whole pictures would. Positions and
directions here are in the axes of a flow: right, down and away.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewshift.geometry.cameras import Intrinsics
from viewshift.sceneflow.depth_crop import CELLS

PATCH = 4  # pixels along the side of a patch
_FAR_PLACES = (-10, -6, -3, 0, 3, 6, 9, 13)  # pixels from a patch's corner: a quick hand moves that far
_MARGIN = -_FAR_PLACES[0]


def _sample_places() -> np.ndarray:
    """Give the (n, 2) rows and columns that are read, from a patch's corner: all near it, a few farther off."""
    near = {(row, column) for row in range(-1, PATCH + 1) for column in range(-1, PATCH + 1)}
    far = {(row, column) for row in _FAR_PLACES for column in _FAR_PLACES}
    return np.array(sorted(near | far))


SAMPLE_PLACES = _sample_places()


class Patches(NamedTuple):
    """The N patches with depth in F frames. A token is a square of four patches; K of them have depth.

    The fields are NumPy arrays when made, and tensors when the network takes them.
    """

    samples: np.ndarray  # (N, context, n) metres at SAMPLE_PLACES, 0 where there is no depth
    point: np.ndarray  # (N, 3) the mean of the patch's points, metres from the sensor
    centred: np.ndarray  # (N, 3) the same, from the mean of its frame's points
    pixel_size: np.ndarray  # (N,) metres across one pixel at that depth
    coverage: np.ndarray  # (N,) the share of its pixels that have depth
    place: np.ndarray  # (N,) index into the flattened (F, 28, 28)
    quarter: np.ndarray  # (N,) index into the flattened (K, 4)
    slot: np.ndarray  # (N,) index into the flattened `filled`
    filled: np.ndarray  # (F, most patches of a frame) whether a slot holds a patch
    token_point: np.ndarray  # (K, 3) the mean of its patches' `centred`
    token_slot: np.ndarray  # (K,) index into the flattened `token_filled`
    token_filled: np.ndarray  # (F, most tokens of a frame)


def find_patches(depth: np.ndarray, intrinsics: Sequence[Intrinsics]) -> Patches:
    """Pick the patches from (F, context, 112, 112) metres, by the first of each context. Each crop has its own lens."""
    frames, context, size, _ = depth.shape
    by_patch = depth[:, 0].reshape(frames, CELLS, PATCH, CELLS, PATCH)
    counts = (by_patch > 0).sum(2, dtype=np.uint8).sum(-1)
    frame, row, column = np.nonzero(counts)
    pixels = by_patch[frame, row, :, column]  # (N, 4, 4)
    count = counts[frame, row, column].astype(np.float32)

    focal, cx, cy = np.array(
        [(intrinsics.focal, intrinsics.cx, intrinsics.cy) for intrinsics in intrinsics], np.float32
    )[frame].T
    z = pixels.sum((1, 2)) / count
    within = np.arange(PATCH, dtype=np.float32)
    x = (pixels.sum(1) @ within / count + (PATCH * column - cx) * z) / focal
    y = (pixels.sum(2) @ within / count + (PATCH * row - cy) * z) / focal
    point = np.stack([x, y, z], -1).astype(np.float32)
    centred = point - _means(point, frame, count, frames)[frame]

    side = size + 2 * _MARGIN
    padded = np.zeros((frames, context, side, side), np.float32)
    padded[..., _MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = depth
    corner = (frame * context * side + PATCH * row + _MARGIN) * side + PATCH * column + _MARGIN
    from_corner = np.arange(context)[:, None] * side**2 + SAMPLE_PLACES @ [side, 1]
    samples = padded.take(corner[:, None, None] + from_corner)

    tokens, token = np.unique((frame * CELLS + row // 2) * CELLS + column // 2, return_inverse=True)
    return Patches(
        samples,
        point,
        centred,
        z / focal,
        count / PATCH**2,
        (frame * CELLS + row) * CELLS + column,
        4 * token + 2 * (row % 2) + column % 2,
        *_slots(frame, frames),
        _means(centred, token, count, len(tokens)),
        *_slots(tokens // CELLS**2, frames),
    )


def _means(values: np.ndarray, group: np.ndarray, weights: np.ndarray, groups: int) -> np.ndarray:
    """Give the weighted mean (groups, 3) of the values (N, 3) in each group."""
    sums = np.stack([np.bincount(group, part * weights, groups) for part in values.T], -1)
    return (sums / np.maximum(np.bincount(group, weights, groups), 1)[:, None]).astype(np.float32)


def _slots(frame: np.ndarray, frames: int) -> tuple[np.ndarray, np.ndarray]:
    """Lay out things that are in order of their frames as one row for each frame: their slots, and which are filled."""
    counts = np.bincount(frame, minlength=frames)
    filled = np.arange(max(counts.max(), 1)) < counts[:, None]
    return np.flatnonzero(filled), filled
