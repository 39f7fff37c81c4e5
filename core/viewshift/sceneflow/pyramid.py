"""Batches of RGB-D frames and the moves between their resolutions.

Coarse pixel (x, y) sits on fine pixel (2x, 2y), with x the column (right) and y the row (down).
"""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

_BINOMIAL = (1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)
_SAME_SURFACE_M = 0.1


@dataclass(frozen=True)
class Frames:
    """N frames seen by one pinhole camera.

    Attributes:
        grey: (N, H, W) grey level, 0 to 255.
        depth: (N, H, W) metres along the optical axis, 0 where missing.
        focal: Focal length in pixels of this grid.
        centre: Principal point (column, row) in pixels of this grid.
    """

    grey: Tensor
    depth: Tensor
    focal: float
    centre: tuple[float, float]

    def __getitem__(self, part: slice) -> Frames:
        return Frames(self.grey[part], self.depth[part], self.focal, self.centre)

    def rays(self) -> tuple[Tensor, Tensor]:
        """Metres right per metre of depth for each column (W,), and metres down for each row (H, 1)."""
        rows, columns = pixel_grid(self.depth)
        return (columns - self.centre[0]) / self.focal, (rows - self.centre[1]) / self.focal

    def halved(self) -> Frames:
        """The same frames on a (ceil(H / 2), ceil(W / 2)) grid."""
        grey = _blur(self.grey, stride=2) / _blur(torch.ones_like(self.grey[:1]), stride=2)
        column, row = ((c + 0.5) / 2 - 0.5 for c in self.centre)
        return Frames(grey, _halve_depth(self.depth), self.focal / 2, (column, row))


def pixel_grid(like: Tensor) -> tuple[Tensor, Tensor]:
    """Row (H, 1) and column (W,) coordinates of a (..., H, W) tensor, in its type and on its device."""
    rows, columns = (torch.arange(size, dtype=like.dtype, device=like.device) for size in like.shape[-2:])
    return rows[:, None], columns


def enlarge(fields: Tensor, height: int, width: int) -> Tensor:
    """Interpolate (..., h, w) fields onto the (..., height, width) grid they were halved from, values unscaled."""
    sparse = fields.new_zeros(*fields.shape[:-2], height, width)
    sparse[..., ::2, ::2] = fields
    # Normalising by every tap in the image, sample or not, is slightly off at the border. The published
    # results have this bias, and move by 2 % without it.
    return _blur(sparse).mul_(4 / _blur(fields.new_ones(height, width)))


def _blur(fields: Tensor, stride: int = 1) -> Tensor:
    """5x5 binomial filter of (..., H, W) with zeros outside, kept at every `stride`-th row and column."""
    # Shifted sums rather than conv2d, whose algorithm and precision vary with batch size and device.
    height, width = fields.shape[-2:]
    padded = pad(fields, (2, 2, 2, 2))
    rows = padded[..., :height:stride, :] * _BINOMIAL[0]
    for i in range(1, 5):
        rows.add_(padded[..., i : i + height : stride, :], alpha=_BINOMIAL[i])
    blurred = rows[..., :width:stride] * _BINOMIAL[0]
    for i in range(1, 5):
        blurred.add_(rows[..., i : i + width : stride], alpha=_BINOMIAL[i])
    return blurred


def _halve_depth(depth: Tensor) -> Tensor:
    """Halve (N, H, W) metres, averaging within a surface only so that no points appear between two surfaces."""
    height, width = depth.shape[-2:]
    padded = pad(depth, (2, 2, 2, 2))
    middle = depth[:, ::2, ::2].contiguous()
    total, mass = torch.zeros_like(middle), torch.zeros_like(middle)
    for i, row_weight in enumerate(_BINOMIAL):
        for j, column_weight in enumerate(_BINOMIAL):
            tap = padded[:, i : i + height : 2, j : j + width : 2].contiguous()
            weight = (_SAME_SURFACE_M - (tap - middle).abs_()).clamp_(min=0)
            weight.mul_(tap > 0).mul_(row_weight * column_weight)
            total.addcmul_(weight, tap)
            mass.add_(weight)
    return torch.where(middle > 0, total / mass, 0.0)
