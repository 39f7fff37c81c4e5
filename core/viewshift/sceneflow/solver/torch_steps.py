"""The solver's two hot steps for a batch of tensors, written for a GPU."""

from collections.abc import Callable, Iterable
from functools import cache, wraps
from typing import Any

import numpy as np
import torch
from torch import Tensor

_FAR = 1e30  # beyond any flow or weight, yet finite so that 0 * _FAR is 0


def tensor(array: np.ndarray, device: str) -> Tensor:
    return torch.from_numpy(array).to(device)


def _fused(function: Callable[..., Any]) -> Callable[..., Any]:
    """Both steps are bound by memory traffic, most of which a GPU is spared when they are compiled to a few kernels."""
    compiled = cache(lambda: torch.compile(function, dynamic=True))

    @wraps(function)
    def run(first: Tensor, *others: Any) -> Any:
        if first.is_cpu:
            return function(first, *others)
        with torch._dynamo.config.patch(suppress_errors=True):  # without Triton or a C compiler, it runs uncompiled
            return compiled()(first, *others)

    return run


def minimise(state: Tensor, terms: Iterable[Tensor], iterations: int) -> None:
    """Take that many primal-dual steps on `solver._terms`, changing the (10, N, H, W) state in place."""
    # The batch is one long row, so a neighbour is 1 or `width` elements on and one compiled step fits every size.
    # Where that element belongs to another row or image, the dual step and the link are 0.
    rates = torch.full_like(state[:2], 0.5)
    rates[0, ..., -1] = rates[1, ..., -1, :] = 0
    fixed = torch.stack([*terms, *rates]).flatten(1)
    parts = [part.flatten(1).clone() for part in (*state.split([3, 1, 3, 3]), state[:3])]
    for _ in range(iterations):
        parts = _step(fixed, *parts, state.shape[-1])
    state[:] = torch.cat(parts[:4]).view(state.shape)


@_fused
def _step(
    fixed: Tensor, flow: Tensor, dual_z: Tensor, dual_x: Tensor, dual_y: Tensor, ahead: Tensor, width: int
) -> list[Tensor]:
    depth, (link_x, link_y), smooth_pull, depth_pull, grey, grey_pull, rates = fixed.split([4, 2, 3, 3, 3, 2, 2])
    # Dual ascent at the extrapolated flow, then back into the unit interval or disc.
    dual_z = (dual_z + depth[0]).addcmul_(depth[1], ahead[0]).addcmul_(depth[2], ahead[1]).addcmul_(depth[3], ahead[2])
    dual_z.clamp_(-1, 1)
    dual_x = dual_x.addcmul(rates[0], ahead.roll(-1, 1).sub_(ahead))
    dual_y = dual_y.addcmul(rates[1], ahead.roll(-width, 1).sub_(ahead))
    shrink = dual_x.square().addcmul_(dual_y, dual_y).clamp_(min=1).rsqrt_()
    along_x, along_y = dual_x.mul_(shrink) * link_x, dual_y.mul_(shrink) * link_y
    # Primal descent along the duals' divergence.
    divergence = (along_x + along_y).sub_(along_x.roll(1, 1)).sub_(along_y.roll(width, 1))
    moved = flow.addcmul(smooth_pull, divergence).addcmul_(depth_pull, dual_z)
    # The grey term needs no dual: its proximal step has a closed form.
    moved[:2].addcmul_(grey_pull, grey[0].addcmul(grey[1], moved[0]).addcmul_(grey[2], moved[1]).clamp_(-1, 1))
    return [moved, dual_z, dual_x, dual_y, flow.lerp(moved, 2)]


def median(flow: Tensor, depth: Tensor, doubt: Tensor) -> Tensor:
    """(3, N, H, W) weighted 3x3 medians of the flow. Each input has a border of one pixel.

    A neighbour weighs 1 / (its `doubt` + 5 times the square of its step in `depth`), both (N, H + 2, W + 2).
    """
    weights = 1 / (5 * (_neighbours(depth) - depth[..., 1:-1, 1:-1]).square() + _neighbours(doubt))
    medians = [_median(_neighbours(part).flatten(1), weights.flatten(1)) for part in flow]
    return torch.stack(medians).unflatten(1, weights.shape[1:])


def _neighbours(fields: Tensor) -> Tensor:
    """(9, N, H, W): the window about each pixel, in reading order."""
    height, width = fields.shape[-2:]
    return torch.stack([fields[..., y : y + height - 2, x : x + width - 2] for y in range(3) for x in range(3)])


@_fused
def _median(values: Tensor, weights: Tensor) -> Tensor:
    # The weight accumulated up to each value in sorted order, ties in reading order. With nine values, comparing
    # every pair is several times quicker than sorting.
    running, places = torch.zeros_like(values), torch.arange(9, device=values.device)[:, None]
    for i in range(9):
        running += torch.where(places < i, values[i] < values, values[i] <= values) * weights[i]
    half = running.amax(0) / 2
    # Pushing one side far away lets a plain minimum or maximum find the entries next to the halfway point.
    hide_lower = (running < half) * (2 * _FAR)
    hide_upper = hide_lower - 2 * _FAR
    above, weight_above = (values + hide_lower).amin(0), (running + hide_lower).amin(0)
    below, weight_below = (values + hide_upper).amax(0), (running + hide_upper).amax(0)
    # Interpolating up from the previous value biases the result downward. The published results have this bias,
    # and move by 10 % without it.
    share = (half - weight_below) / (weight_above - weight_below)
    return torch.where(weight_below > 0, below.lerp(above, share), above)
