"""Dense RGB-D scene flow by the primal-dual method of Jaimez, Souiai, Gonzalez-Jimenez and Cremers (ICRA 2015).

The unknowns, per pixel of the first frame, are the image motion u (right) and v (down) in pixels and the change of
depth w in metres. From coarse to fine, each level warps the second frame once and minimises the sum over pixels of

    |grey residual| + trust * |depth residual| + 0.04 (|Du| + |Dv|) + 0.35 |Dw|

where D is a gradient along the 3D surface. All constants assume grey levels of 0 to 255 and depth in metres.

This file serves numpy arrays and torch tensors alike. Only the iteration and the median are written for each.
"""

from collections.abc import Iterator
from types import ModuleType

import numpy as np

from viewshift.sceneflow.solver.pyramid import Array, Frames, enlarge, full, library, padded, pixel_grid

_ITERATIONS = (40, 55, 70, 85, 100)  # per level, coarsest first
_SMOOTHNESS = (0.04, 0.04, 0.35)  # of u, v and w
_FAR = 1e15  # beyond any flow or depth, yet with a finite square

# Pixels of a level that are solved together: as many as stay in a CPU's cache, or take about 3 GB of a GPU.
_CPU_PIXELS, _GPU_PIXELS = 40_000, 6_000_000


def scene_flow(
    grey1: np.ndarray,
    depth1: np.ndarray,
    grey2: np.ndarray,
    depth2: np.ndarray,
    focal: float,
    centre: tuple[float, float],
    *,
    halvings: int = 0,
    device: str | None = None,
) -> np.ndarray:
    """Estimate how the point behind each pixel of the first frame moves, for N independent pairs of frames.

    Motion of up to about 31 pixels of the output grid can be found. Any size is accepted, but on an output grid
    of some 32 pixels a side the coarsest level has just 2x2, and its guess can lead the finer ones astray.

    Args:
        grey1: (N, H, W) grey level of the first frames, 0 to 255.
        depth1: (N, H, W) depth of the first frames on the same grid, in metres, 0 where missing.
        grey2: As `grey1`, for the second frames.
        depth2: As `depth1`, for the second frames.
        focal: Focal length in input pixels.
        centre: Principal point (column, row) in input pixels. For a crop, subtract its corner.
        halvings: How often the input is halved, rounding up, before the finest solved level.
        device: The torch device to work on. With none, numba works on one core and torch is not loaded.

    Returns:
        (N, h, w, 3) float32 metres in the camera's frame as right, down, away, with h = ceil(H / 2**halvings) and
        w likewise. Zero where the first frame has no depth.

    Raises:
        ValueError: If the images differ in shape or are not finite, or `focal` or `halvings` is out of range.
    """
    images = [np.array(image, dtype=np.float32, order="C") for image in (grey1, depth1, grey2, depth2)]
    shape = images[0].shape
    if len(shape) != 3 or 0 in shape[1:] or any(image.shape != shape for image in images):
        raise ValueError(f"expected four images of one shape (N, H, W), got {[image.shape for image in images]}")
    if not all(np.isfinite(image).all() for image in images):
        raise ValueError("grey and depth must be finite; mark missing depth with 0")
    if not 0 < focal < np.inf or halvings < 0:
        raise ValueError(f"expected focal > 0 and halvings >= 0, got {focal} and {halvings}")

    steps: ModuleType
    if device is None:
        from viewshift.sceneflow.solver import numba_steps as steps
    else:
        from viewshift.sceneflow.solver import torch_steps as steps

        images = [steps.tensor(image, device) for image in images]
    column, row = map(float, centre)  # numpy's scalars would bring double precision with them
    levels = [[Frames(images[at], images[at + 1], float(focal), (column, row)) for at in (0, 2)]]
    for _ in range(halvings + len(_ITERATIONS) - 1):
        levels.append([frames.halved() for frames in levels[-1]])

    # What one level hands to the next is a single (10, N, H, W) array: u, v and w, the dual of the depth term, and
    # the smoothness duals of u, v and w along x, then along y.
    state: Array = None
    for iterations in _ITERATIONS:
        first, second = levels.pop()
        count, height, width = first.depth.shape
        coarse, state = state, full(first.depth, (10, count, height, width), 0)
        at_once = max(1, (_CPU_PIXELS if device in (None, "cpu") else _GPU_PIXELS) // (height * width))
        for start in range(0, count, at_once):
            part = slice(start, start + at_once)
            if coarse is not None:
                state[:, part] = enlarge(coarse[:, part], height, width)
                state[:2, part] *= 2  # u and v are in pixels, which have just halved in size
            _solve_level(first[part], second[part], state[:, part], iterations, steps)

    u, v, w = state[:3]
    ray_x, ray_y = first.rays()
    pixel_size = first.depth / first.focal
    flow = library(w).stack([pixel_size * u + ray_x * w, pixel_size * v + ray_y * w, w], -1)
    return flow if device is None else flow.cpu().numpy()


def _solve_level(first: Frames, second: Frames, state: Array, iterations: int, steps: ModuleType) -> None:
    """Refine the (10, N, H, W) state in place."""
    xp, start = library(state), state[:2] + 0
    grey, depth = _linearise(first, second, start)
    steps.minimise(state, _terms(start, grey, depth, _link_weights(first)), iterations)
    # The linearisation only holds within a pixel of where it was made.
    state[:2] = xp.minimum(xp.maximum(state[:2], start - 1), start + 1)
    present = first.depth > 0
    state[2] *= present
    # Neighbours count for less on another surface or where occlusion is likely, and for nothing outside the image.
    medians = steps.median(
        padded(state[:3], 1, _FAR), padded(first.depth, 1, _FAR), padded(1 + 10 * depth[0] ** 2, 1, 1)
    )
    state[:3] = xp.where(present, medians, state[:3])


def _link_weights(frames: Frames) -> Array:
    """(2, N, H, W) closeness in 1/m of each point to its right and to its lower neighbour; 1 where undefined."""
    xp, links = library(frames.depth), full(frames.depth, (2, *frames.depth.shape), 1)
    for link, ray, axis in zip(links, frames.rays(), (-1, -2), strict=True):
        link, across, away = (field.swapaxes(axis, -1) for field in (link, ray * frames.depth, frames.depth))
        squared = xp.diff(across) ** 2 + xp.diff(away) ** 2
        link[..., :-1] = 2 / xp.sqrt(xp.where(squared > 0, squared, 4))
    return links


def _slopes(field: Array, links: Array, keep: Array) -> Array:
    """(2, N, H, W) change of an (N, H, W) field per pixel along x and y, leaning on the neighbour nearer in 3D.

    Slopes are zero where the (N, H, W) mask `keep` is false, except for the one-sided ones at the image's border.
    """
    slopes = library(field).zeros_like(links)
    for slope, link, axis in zip(slopes, links, (-1, -2), strict=True):
        if field.shape[axis] < 2:
            continue
        slope, link, values, kept = (one.swapaxes(axis, 0) for one in (slope, link, field, keep))
        step, after, before = values[1:] - values[:-1], link[1:-1], link[:-2]
        slope[1:-1] = (after * step[1:] + before * step[:-1]) / (after + before) * kept[1:-1]
        slope[0], slope[-1] = step[0], step[-1]
    return slopes


def _linearise(first: Frames, second: Frames, motion: Array) -> tuple[list[Array], list[Array]]:
    """Look up the second frame where the (2, N, H, W) image motion points.

    Returns:
        For grey and for depth, (N, H, W) each: the change since the first frame, and the slopes along x and y.
    """
    xp, (count, height, width) = library(motion), first.depth.shape
    links, present = _link_weights(second), second.depth > 0
    frame = xp.arange(count, device=motion.device)[:, None, None] * (height * width)

    def index(y: Array, x: Array) -> Array:
        return frame + xp.asarray(y, dtype=frame.dtype) * width + xp.asarray(x, dtype=frame.dtype)

    # Not grid_sample: its normalised coordinates miss whole pixels by rounding, and a still scene would drift.
    rows, columns = pixel_grid(motion)
    x, y = (columns + motion[0]).clip(0, width - 1), (rows + motion[1]).clip(0, height - 1)
    left, top = xp.floor(x), xp.floor(y)
    corners = [index(row, column) for row in (top, xp.ceil(y)) for column in (left, xp.ceil(x))]
    across, down = x - left, y - top

    def sample(field: Array) -> Array:
        a, b, c, d = (field.take(corner) for corner in corners)
        upper = a + (b - a) * across
        return upper + (c + (d - c) * across - upper) * down

    # Blending with a hole's 0 would invent a surface close to the camera.
    a, b, c, d = (present.take(corner) for corner in corners)
    warped = xp.where(a & b & c & d, sample(second.depth), second.depth.take(index(y + 0.5, x + 0.5)))
    grey = [sample(second.grey) - first.grey, *map(sample, _slopes(second.grey, links, xp.ones_like(present)))]
    return grey, [(warped - first.depth) * (warped > 0), *map(sample, _slopes(second.depth, links, present))]


def _terms(motion: Array, grey: list[Array], depth: list[Array], links: Array) -> Iterator[Array]:
    """What the diagonally preconditioned iteration needs of one linearisation. `links` is overwritten.

    Both residuals are affine in the flow, so offsets, slopes and step sizes are folded together here, once.

    Yields:
        17 of (N, H, W): the depth residual's offset and its slopes in u, v and w; the links along x and y; the pull of
        smoothness on u, v and w, then that of depth; the grey residual's offset and slopes; its pull on u and v.
    """
    link_sum = links[0] + links[1]
    link_sum[:, :, 1:] += links[0, :, :, :-1]
    link_sum[:, 1:] += links[1, :, :-1]
    links[0, :, :, -1] = 0
    links[1, :, -1] = 0
    (u, v), (i_t, i_x, i_y), (z_t, z_x, z_y) = motion, grey, depth
    trust, slopes = 75 / (1 + 1000 * (z_t**2 + z_x**2 + z_y**2)), (z_x, z_y, -1)
    steps = [1 / (trust * abs(slope) + weight * link_sum) for slope, weight in zip(slopes, _SMOOTHNESS, strict=True)]
    depth_scale, grey_scale = 1 / (1 + abs(z_x) + abs(z_y)), 1 / (steps[0] * i_x**2 + steps[1] * i_y**2 + 1e-10)
    yield from (depth_scale * term for term in (z_t - z_x * u - z_y * v, *slopes))
    yield from links
    yield from (step * weight for step, weight in zip(steps, _SMOOTHNESS, strict=True))
    yield from (-step * trust * slope for step, slope in zip(steps, slopes, strict=True))
    yield from (grey_scale * term for term in (i_t - i_x * u - i_y * v, i_x, i_y))
    yield from (-steps[0] * i_x, -steps[1] * i_y)
