"""Batches of RGB-D frames and the moves between their resolutions, for numpy arrays and torch tensors alike.

Coarse pixel (x, y) sits on fine pixel (2x, 2y), with x the column (right) and y the row (down).
"""

import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeAlias

Array: TypeAlias = Any  # float32, of numpy or of torch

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

    grey: Array
    depth: Array
    focal: float
    centre: tuple[float, float]

    def __getitem__(self, part: slice) -> "Frames":
        return Frames(self.grey[part], self.depth[part], self.focal, self.centre)

    def rays(self) -> tuple[Array, Array]:
        """Metres right per metre of depth for each column (W,), and metres down for each row (H, 1)."""
        rows, columns = pixel_grid(self.depth)
        return (columns - self.centre[0]) / self.focal, (rows - self.centre[1]) / self.focal

    def halved(self) -> "Frames":
        """The same frames on a (ceil(H / 2), ceil(W / 2)) grid."""
        grey = _blur(self.grey, 2) / _blur(full(self.grey, self.grey.shape[-2:], 1), 2)
        column, row = ((c + 0.5) / 2 - 0.5 for c in self.centre)
        return Frames(grey, _halve_depth(self.depth), self.focal / 2, (column, row))


def library(array: Array) -> ModuleType:
    """numpy or torch, whichever made the array."""
    return sys.modules[type(array).__module__]


def full(like: Array, shape: tuple[int, ...], value: float) -> Array:
    return library(like).full(shape, value, dtype=like.dtype, device=like.device)


def padded(fields: Array, border: int, value: float = 0) -> Array:
    *leading, height, width = fields.shape
    larger = full(fields, (*leading, height + 2 * border, width + 2 * border), value)
    larger[..., border:-border, border:-border] = fields
    return larger


def pixel_grid(like: Array) -> tuple[Array, Array]:
    """Row (H, 1) and column (W,) coordinates of a (..., H, W) array, in its type and on its device."""
    rows, columns = (library(like).arange(size, dtype=like.dtype, device=like.device) for size in like.shape[-2:])
    return rows[:, None], columns


def enlarge(fields: Array, height: int, width: int) -> Array:
    """Interpolate (..., h, w) fields onto the (..., height, width) grid they were halved from, values unscaled."""
    coarse = padded(fields, 1)
    wide, fine = full(fields, (*coarse.shape[:-1], width), 0), full(fields, (*fields.shape[:-2], height, width), 0)
    _spread(coarse, wide)
    _spread(wide.swapaxes(-1, -2), fine.swapaxes(-1, -2))
    # Normalising by every tap in the image, sample or not, is slightly off at the border. The published
    # results have this bias, and move by 2 % without it.
    fine *= 0.25 / _blur(full(fields, (height, width), 1), 1)
    return fine


def _spread(samples: Array, out: Array) -> None:
    """Along the last axis: 4 times the binomial filter of the padded samples, with zeros put between them."""
    pairs, even = samples[..., :-1] + samples[..., 1:], out[..., ::2]
    out[..., 1::2] = pairs[..., 1 : 1 + out.shape[-1] // 2]
    library(out).add(pairs[..., :-1], pairs[..., 1:], out=even)
    even *= 0.25
    even += samples[..., 1:-1]


def _blur(fields: Array, stride: int) -> Array:
    """5x5 binomial filter of (..., H, W) with zeros outside, kept at every `stride`-th row and column."""
    # Shifted sums rather than a convolution, whose algorithm and precision vary with batch size and device.
    height, width = fields.shape[-2:]
    larger = padded(fields, 2)
    rows: Array = sum(tap * larger[..., i : i + height : stride, :] for i, tap in enumerate(_BINOMIAL))
    return sum(tap * rows[..., i : i + width : stride] for i, tap in enumerate(_BINOMIAL))


def _halve_depth(depth: Array) -> Array:
    """Halve (N, H, W) metres, averaging within a surface only so that no points appear between two surfaces."""
    xp, middle = library(depth), depth[:, ::2, ::2] + 0
    height, width = middle.shape[-2:]
    larger = padded(xp.where(depth > 0, depth, -1), 2, -1)  # no surface is near that
    phases = [[larger[:, i::2, j::2] + 0 for j in range(2)] for i in range(2)]  # copies, whose rows are quick to read
    total, mass, zero = (xp.zeros_like(middle) for _ in range(3))
    for i, row_weight in enumerate(_BINOMIAL):
        for j, column_weight in enumerate(_BINOMIAL):
            tap = phases[i % 2][j % 2][:, i // 2 : i // 2 + height, j // 2 : j // 2 + width]
            weight = xp.maximum(_SAME_SURFACE_M - abs(tap - middle), zero)
            weight *= row_weight * column_weight
            mass += weight
            weight *= tap
            total += weight
    return xp.where(middle > 0, total / mass.clip(1e-20, 1), 0)
