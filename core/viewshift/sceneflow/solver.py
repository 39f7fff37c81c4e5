"""Dense RGB-D scene flow by the primal-dual method of Jaimez, Souiai, Gonzalez-Jimenez and Cremers (ICRA 2015).

The unknowns, per pixel of the first frame, are the image motion u (right) and v (down) in pixels and the change of
depth w in metres. From coarse to fine, each level warps the second frame once and minimises the sum over pixels of

    |grey residual| + trust * |depth residual| + 0.04 (|Du| + |Dv|) + 0.35 |Dw|

where D is a gradient along the 3D surface. All constants assume grey levels of 0 to 255 and depth in metres.
"""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from viewshift.sceneflow.pyramid import Frames, enlarge, pixel_grid

_ITERATIONS = (40, 55, 70, 85, 100)  # per level, coarsest first
_SMOOTHNESS = (0.04, 0.04, 0.35)  # of u, v and w
_FAR = 1e30  # beyond any flow or weight, yet finite so that 0 * _FAR is 0

# What one level hands to the next is a single (10, N, H, W) tensor: u, v and w, the dual of the depth term, and the
# smoothness duals of u, v and w along x, then along y.
_STATE_SPLIT = [3, 1, 3, 3]

# The iteration is bound by memory traffic, so a CPU solves only as many pairs at once as stay in its cache.
_CPU_PIXELS_AT_ONCE = 40_000


@torch.inference_mode()
def scene_flow(
    grey1: np.ndarray,
    depth1: np.ndarray,
    grey2: np.ndarray,
    depth2: np.ndarray,
    focal: float,
    centre: tuple[float, float],
    *,
    halvings: int = 0,
    device: str = "cpu",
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
        device: The torch device to work on.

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
    if not focal > 0 or halvings < 0:
        raise ValueError(f"expected focal > 0 and halvings >= 0, got {focal} and {halvings}")

    i1, z1, i2, z2 = (torch.from_numpy(image).to(device) for image in images)
    levels = [(Frames(i1, z1, focal, centre), Frames(i2, z2, focal, centre))]
    for _ in range(halvings + len(_ITERATIONS) - 1):
        levels.append((levels[-1][0].halved(), levels[-1][1].halved()))

    coarse = None
    for iterations in _ITERATIONS:
        first, second = levels.pop()
        count, height, width = first.depth.shape
        state = first.depth.new_zeros(sum(_STATE_SPLIT), count, height, width)
        at_once = max(1, _CPU_PIXELS_AT_ONCE // (height * width) if state.is_cpu else count)
        for start in range(0, count, at_once):
            part = slice(start, start + at_once)
            if coarse is not None:
                state[:, part] = enlarge(coarse[:, part], height, width)
                state[:2, part] *= 2  # u and v are in pixels, which have just halved in size
            _solve_level(first[part], second[part], state[:, part], iterations)
        coarse = state

    u, v, w = state[:3]
    ray_x, ray_y = first.rays()
    pixel_size = first.depth / first.focal
    return torch.stack([pixel_size * u + ray_x * w, pixel_size * v + ray_y * w, w], dim=-1).cpu().numpy()


def _solve_level(first: Frames, second: Frames, state: Tensor, iterations: int) -> None:
    """Refine the (10, N, H, W) state in place."""
    start = state[:3].clone()
    grey, depth = _linearise(first, second, start)
    flow = _minimise(state, grey, depth, _link_weights(first), iterations)
    # The linearisation only holds within a pixel of where it was made.
    flow[:2].clamp_(start[:2] - 1, start[:2] + 1)
    present = first.depth > 0
    flow[2].mul_(present)
    # Neighbours count for less on another surface or where occlusion is likely, and for nothing outside the image.
    gap = _neighbours(first.depth, torch.inf).sub_(first.depth)
    weights = gap.square_().mul_(5).add_(_neighbours(1 + 10 * depth[0].square(), 1.0)).reciprocal_()
    state[:3] = torch.where(present, torch.stack([_weighted_median(part, weights) for part in flow]), flow)


def _link_weights(frames: Frames) -> Tensor:
    """(2, N, H, W) closeness in 1/m of each point to its right and to its lower neighbour; 1 where undefined."""
    links = frames.depth.new_ones(2, *frames.depth.shape)
    for link, ray, dim in zip(links, frames.rays(), (-1, -2), strict=True):
        squared = (ray * frames.depth).diff(dim=dim).square_() + frames.depth.diff(dim=dim).square_()
        link.narrow(dim, 0, squared.shape[dim]).copy_(torch.where(squared > 0, 2 * squared.rsqrt(), 1.0))
    return links


def _slopes(field: Tensor, links: Tensor, keep: Tensor) -> Tensor:
    """(2, N, H, W) change of an (N, H, W) field per pixel along x and y, leaning on the neighbour nearer in 3D.

    Slopes are zero where the (N, H, W) mask `keep` is false, except for the one-sided ones at the image's border.
    """
    slopes = torch.zeros_like(links)
    for slope, link, dim in zip(slopes, links, (-1, -2), strict=True):
        if field.shape[dim] < 2:
            continue
        slope, link, step, kept = (t.movedim(dim, 0) for t in (slope, link, field.diff(dim=dim), keep))
        after, before = link[1:-1], link[:-2]
        slope[1:-1] = (after * step[1:] + before * step[:-1]) / (after + before) * kept[1:-1]
        slope[0], slope[-1] = step[0], step[-1]
    return slopes


def _linearise(first: Frames, second: Frames, flow: Tensor) -> tuple[Tensor, Tensor]:
    """Look up the second frame where the (3, N, H, W) flow points.

    Returns:
        For grey and for depth, (3, N, H, W): the change since the first frame, and the slopes per pixel along x and y.
    """
    height, width = first.depth.shape[-2:]
    links, present = _link_weights(second), second.depth > 0
    grey_slopes = _slopes(second.grey, links, torch.ones_like(present))
    fields = torch.stack([second.grey, *grey_slopes, second.depth, *_slopes(second.depth, links, present)])

    def pick(source: Tensor, y: Tensor, x: Tensor) -> Tensor:
        index = (y.long() * width + x.long()).flatten(-2)
        return source.flatten(-2).gather(-1, index.expand(*source.shape[:-2], -1)).view_as(source)

    # Not grid_sample: its normalised coordinates miss whole pixels by rounding, and a still scene would drift.
    rows, columns = pixel_grid(flow)
    x, y = (columns + flow[0]).clamp_(0, width - 1), (rows + flow[1]).clamp_(0, height - 1)
    corners = [pick(fields, row, column) for row in (y.floor(), y.ceil()) for column in (x.floor(), x.ceil())]
    upper, lower = corners[0].lerp(corners[1], x.frac()), corners[2].lerp(corners[3], x.frac())
    grey, depth = upper.lerp_(lower, y.frac()).split(3)

    # Blending with a hole's 0 would invent a surface close to the camera.
    whole = torch.stack([corner[3] for corner in corners]).amin(0) > 0
    warped = torch.where(whole, depth[0], pick(second.depth, y + 0.5, x + 0.5))
    depth[0] = (warped - first.depth) * (warped > 0)
    grey[0] -= first.grey
    return grey, depth


def _minimise(state: Tensor, grey: Tensor, depth: Tensor, links: Tensor, iterations: int) -> Tensor:
    """Run the diagonally preconditioned primal-dual iteration on one linearisation.

    Args:
        state: (10, N, H, W) starting point. Its duals are updated in place, and its flow is used as scratch space.
        grey: (3, N, H, W) grey change and slopes from `_linearise`.
        depth: The same for depth.
        links: (2, N, H, W) link weights of the first frame. Overwritten.
        iterations: How many steps to take.

    Returns:
        (3, N, H, W): u and v in pixels, w in metres.
    """
    height, width = state.shape[-2:]
    link_sum = links.sum(0)
    link_sum[:, :, 1:] += links[0, :, :, :-1]
    link_sum[:, 1:] += links[1, :, :-1]
    links[0, :, :, -1] = 0
    links[1, :, -1] = 0

    # With each image flattened, a neighbour is 1 or `width` elements on and every operation runs over one long row.
    flow, dual_z, dual_x, dual_y = state.flatten(-2).split(_STATE_SPLIT)
    dual_z, grey, depth = dual_z[0], grey.flatten(-2), depth.flatten(-2)
    link_x, link_y = links.flatten(-2)
    rate_x = state.new_full((height, width), 0.5)
    rate_x[:, -1] = 0  # the next element belongs to another row
    rate_x = rate_x.flatten()[:-1]

    # Both residuals are affine in the flow, so offsets, slopes and step sizes are folded together once.
    smoothness = state.new_tensor(_SMOOTHNESS)[:, None, None]
    trust = 75 / (1 + 1000 * depth.square().sum(0))
    depth_slopes = torch.cat([depth[1:], -torch.ones_like(depth[:1])])
    step = 1 / (trust * depth_slopes.abs() + smoothness * link_sum.flatten(-2))
    smooth_pull, depth_pull, grey_pull = step * smoothness, -step * trust * depth_slopes, -step[:2] * grey[1:]
    depth_scale = 1 / depth_slopes.abs().sum(0)
    z_offset = (depth[0] - (depth[1:] * flow[:2]).sum(0)) * depth_scale
    z_u, z_v, z_w = depth_slopes * depth_scale
    grey_scale = 1 / ((step[:2] * grey[1:].square()).sum(0) + 1e-10)
    i_offset = (grey[0] - (grey[1:] * flow[:2]).sum(0)) * grey_scale
    i_u, i_v = grey[1:] * grey_scale

    ahead, work, shrink = flow.clone(), torch.empty_like(flow), torch.empty_like(dual_z)
    # Views are made once because on coarse levels slicing costs as much as the arithmetic.
    work_left, work_right, work_up, work_down = work[..., :-1], work[..., 1:], work[..., :-width], work[..., width:]
    dual_left, dual_up = dual_x[..., :-1], dual_y[..., :-width]
    link_left, link_up = link_x[..., :-1], link_y[..., :-width]
    for _ in range(iterations):
        # Dual ascent at the extrapolated flow, then back into the unit interval or disc.
        u, v, w = ahead.unbind()
        dual_z.add_(z_offset).addcmul_(z_u, u).addcmul_(z_v, v).addcmul_(z_w, w).clamp_(-1, 1)
        dual_left.addcmul_(torch.sub(ahead[..., 1:], ahead[..., :-1], out=work_left), rate_x)
        dual_up.add_(torch.sub(ahead[..., width:], ahead[..., :-width], out=work_up), alpha=0.5)
        torch.mul(dual_x, dual_x, out=work).addcmul_(dual_y, dual_y).clamp_(min=1).rsqrt_()
        dual_x.mul_(work)
        dual_y.mul_(work)

        # Primal descent along the duals' divergence. `ahead` is spent, so it takes the new flow (seen by u and v).
        torch.mul(dual_x, link_x, out=work).addcmul_(dual_y, link_y)
        work_right.addcmul_(dual_left, link_left, value=-1)
        work_down.addcmul_(dual_up, link_up, value=-1)
        torch.addcmul(flow, smooth_pull, work, out=ahead).addcmul_(depth_pull, dual_z)

        # The grey term needs no dual: its proximal step has a closed form.
        torch.addcmul(i_offset, i_u, u, out=shrink).addcmul_(i_v, v).clamp_(-1, 1)
        ahead[:2].addcmul_(grey_pull, shrink)
        flow, ahead = ahead, flow.lerp_(ahead, 2)
    return flow.unflatten(-1, (height, width))


def _neighbours(fields: Tensor, outside: float) -> Tensor:
    """(9, ..., H, W): the 3x3 window of (..., H, W) around each pixel, in reading order."""
    height, width = fields.shape[-2:]
    padded = pad(fields, (1, 1, 1, 1), value=outside)
    return torch.stack([padded[..., y : y + height, x : x + width] for y in range(3) for x in range(3)])


def _weighted_median(field: Tensor, weights: Tensor) -> Tensor:
    """Interpolated 3x3 median of an (N, H, W) field, given the (9, N, H, W) weights of each pixel's window."""
    values = _neighbours(field, _FAR)
    # The weight accumulated up to each value in sorted order, ties in reading order. With nine values, comparing
    # every pair is several times quicker than sorting.
    running, earlier = torch.zeros_like(values), torch.empty_like(values)
    for i, (value, weight) in enumerate(zip(values, weights, strict=True)):
        torch.lt(value, values[:i], out=earlier[:i])
        torch.le(value, values[i:], out=earlier[i:])
        running.addcmul_(earlier, weight)
    half = running.amax(0) / 2
    # Pushing one side far away lets a plain minimum or maximum find the entries next to the halfway point.
    hide_lower = torch.lt(running, half, out=earlier).mul_(2 * _FAR)
    hide_upper = hide_lower - 2 * _FAR
    above, weight_above = ((t + hide_lower).amin(0) for t in (values, running))
    below, weight_below = ((t + hide_upper).amax(0) for t in (values, running))
    # Interpolating up from the previous value biases the result downward. The published results have this bias,
    # and move by 10 % without it.
    share = (half - weight_below) / (weight_above - weight_below)
    return torch.where(weight_below > 0, below.lerp_(above, share), above)
