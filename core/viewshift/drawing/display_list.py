"""The display list: the marks that a chart or a page is made of, in the order to paint them.

Lengths are points in a figure and pixels in a film or the window, with y down.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from viewshift.drawing.palette import Colour
from viewshift.geometry.cameras import Box


@dataclass(frozen=True, eq=False)
class Lines:
    """Polylines of one width and colour."""

    points: np.ndarray  # (N, K, 2): N lines of K points, with round ends; NaN leaves a gap
    width: float
    colour: Colour
    opacity: float = 1
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Fill:
    """A filled polygon."""

    points: np.ndarray  # (K, 2)
    colour: Colour
    opacity: float = 1


@dataclass(frozen=True, eq=False)
class Image:
    """A bitmap, stretched to fill a box."""

    pixels: np.ndarray  # (H, W, 3) uint8 RGB, or (H, W, 4) RGBA
    box: Box


@dataclass(frozen=True)
class Text:
    """A line of text whose middle is at the height `y`. If `turned`, it runs upwards, with its middle at `x`."""

    text: str
    x: float
    y: float
    size: float
    colour: Colour
    align: Literal["left", "center", "right"] = "center"
    turned: bool = False


@dataclass(frozen=True, eq=False)
class Clipped:
    """Marks that show only inside a box."""

    box: Box
    marks: Sequence["Mark"]


Mark = Lines | Fill | Image | Text | Clipped


@dataclass(frozen=True, eq=False)
class Page:
    """A whole display list, with the size, font and background of what it is painted on."""

    width: float
    height: float
    marks: Sequence[Mark]
    font: str  # serif or sans
    background: Colour | None


def corners(box: Box) -> np.ndarray:
    """Give the closed outline (5, 2) of a box."""
    left, top, right, bottom = box.left, box.top, box.right, box.bottom
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])


def line(x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    """Give the points (1, 2, 2) of one straight line, for `Lines`."""
    return np.array([[(x0, y0), (x1, y1)]])


def dots(points: np.ndarray) -> np.ndarray:
    """Turn points (N, 2) into very short lines (N, 2, 2), whose round ends make dots. Viewers may skip length 0."""
    return points[:, None] + np.array([(0, 0), (0.01, 0)])


def middle(box: Box) -> tuple[float, float]:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2


def inset(box: Box, left: float, top: float, right: float, bottom: float) -> Box:
    """Shrink a box by a margin on each side, but to no less than one unit each way."""
    x, y = box.left + left, box.top + top
    return Box(x, y, max(box.right - right, x + 1), max(box.bottom - bottom, y + 1))


def fitted(box: Box, aspect: float) -> Box:
    """Give the largest box of that width over height, in the middle of `box`."""
    x, y = middle(box)
    width = min(box.width, box.height * aspect)
    return Box(x - width / 2, y - width / aspect / 2, x + width / 2, y + width / aspect / 2)
