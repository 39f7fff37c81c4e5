"""A clip's true flow from each frame to the next, (T, 28, 28, 3) metres: solved, or as the studio stored it.

Masked depth keeps a strip of floor about the feet. That is left out, as its noise would pass for large motion.
"""

from collections.abc import Iterable
from itertools import islice, pairwise
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from viewshift.data.io import images
from viewshift.errors import BadFile
from viewshift.geometry.cameras import Box, Intrinsics
from viewshift.geometry.floor import THICKNESS, find_floor
from viewshift.sceneflow.depth_crop import CELLS
from viewshift.sceneflow.solver.primal_dual import scene_flow

_MARGIN = 8  # pixels solved beyond those that ever have depth
_CPU_PAIRS, _GPU_PAIRS = 8, 128  # at once


def solved(
    pictures: Iterable[np.ndarray], depth: np.ndarray, intrinsics: Intrinsics, device: str | None = None
) -> np.ndarray:
    """Solve a clip's flow from registered colour and (T, S, S) millimetres. The floor is given no motion."""
    cv2 = images.opencv()
    frames, side, _ = depth.shape
    ever = np.argwhere(depth.any(0))
    top, left = np.maximum(ever.min(0) - _MARGIN, 0)
    bottom, right = ever.max(0) + _MARGIN + 1
    part = np.s_[..., top:bottom, left:right]
    floor = floor_depth(depth, intrinsics)[part]
    greys = (cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)[part] for picture in pictures)
    pairs = pairwise(zip(greys, (z[part] / np.float32(1000) for z in depth), strict=False))
    rows = []
    while batch := list(islice(pairs, _GPU_PAIRS if device else _CPU_PAIRS)):
        grey1, depth1, grey2, depth2 = np.array(batch).reshape(len(batch), 4, *floor.shape).swapaxes(0, 1)
        flow = scene_flow(
            grey1, depth1, grey2, depth2, intrinsics.focal, (intrinsics.cx - left, intrinsics.cy - top), device=device
        )
        flow[depth1 > floor] = 0
        rows += list(patch_means(flow, Box(-left, -top, side - left, side - top)))
    rows = rows or [np.zeros((CELLS, CELLS, 3), np.float32)]
    return np.stack(rows)[np.minimum(np.arange(frames), len(rows) - 1)]


def stored(path: Path, frames: int, box: Box) -> np.ndarray:
    """Read the mannequin's flow that the studio wrote beside a clip, as patch means within `box`."""
    try:
        with np.load(path) as arrays:
            flow = arrays["flow"]
            left, top = arrays["corner"].tolist()
    except (OSError, KeyError, ValueError, EOFError, BadZipFile):
        raise BadFile(path, "not a whole flow file of the studio") from None
    if flow.ndim != 4 or (len(flow), flow.shape[3]) != (frames, 3):
        raise BadFile(path, f"its flow has shape {flow.shape}, for {frames} depth frames")
    return patch_means(flow, Box(box.left - left, box.top - top, box.right - left, box.bottom - top))


def patch_means(flow: np.ndarray, box: Box) -> np.ndarray:
    """Average flow over patches. Missing pixels count as zero, or the noise at the edges would be inflated."""
    cv2 = images.opencv()
    crops = (box.sample(frame[None], 8 * CELLS)[0].astype(np.float32, copy=False) for frame in flow)
    return np.stack([cv2.resize(crop, (CELLS, CELLS), interpolation=cv2.INTER_AREA) for crop in crops])


def floor_depth(depth: np.ndarray, intrinsics: Intrinsics) -> np.ndarray:
    """Find the metres (H, W) beyond which each pixel shows the floor, or infinity. `depth` is (T, H, W) in mm."""
    rays = intrinsics.rays()
    never = np.full(rays.shape[:2], np.inf, np.float32)
    floor = find_floor([rays[z > 0] * (z[z > 0, None] / np.float32(1000)) for z in depth[:: 1 + len(depth) // 8]])
    if floor is None:
        return never
    descent = -(rays @ floor.up)
    return np.where(descent > 0, -(floor.level + THICKNESS) / np.maximum(descent, 1e-6), never)
