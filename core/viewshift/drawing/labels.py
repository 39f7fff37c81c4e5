"""Placing names so that they cover neither each other nor an edge: at the ends of curves, and under cameras."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from viewshift.drawing.display_list import Text
from viewshift.drawing.style import Style, mixed
from viewshift.geometry.cameras import Box

_MOST_OF_WIDTH = 0.3  # that the names of a plot's curves may take
_GAP = 0.45  # from a curve's end to its name, in sizes of type


class CurveEnd(NamedTuple):
    """A curve's name, and the height on the page at which the curve ends."""

    name: str
    y: float
    colour_name: str


def names_width(names: Iterable[str], width: float, style: Style) -> float:
    """Measure the margin that the names of curves need on the right of a plot of that width. Long names wrap."""
    lines = [line for name in names for line in _wrapped(name, _MOST_OF_WIDTH * width, style)]
    return max((style.length(line) + (_GAP + 0.4) * style.size for line in lines), default=0)


def end_labels(ends: Sequence[CurveEnd], margin: Box, style: Style) -> list[Text]:
    """Write each name in the margin, as near to its curve's end as the others allow, in smaller type if need be."""
    ends = sorted(ends, key=lambda end: end.y)
    blocks = [_wrapped(end.name, margin.width - _GAP * style.size, style) for end in ends]
    heights = np.array([len(block) + 0.1 for block in blocks]) * style.size
    if heights.sum() > margin.height and style.size > 3:
        return end_labels(ends, margin, style.scaled(0.9))
    tops = _stacked(np.array([end.y for end in ends]) - heights / 2, heights, margin.top, margin.bottom)
    texts = []
    for end, block, top in zip(ends, blocks, tops.tolist(), strict=True):
        colour = mixed(style.palette[end.colour_name], style.palette["text"], 0.2)  # a pale line is a paler word
        for row, words in enumerate(block):
            y = top + (row + 0.55) * style.size
            texts.append(Text(words, margin.left + _GAP * style.size, y, style.size, colour, "left"))
    return texts


def _wrapped(name: str, width: float, style: Style) -> list[str]:
    """Break a name into lines: at spaces and after hyphens, but not between a number and its unit."""
    if style.length(name) <= width:
        return [name]
    words = re.sub(r"(?<=\d) ", "\xa0", name).replace("-", "- ")
    return [line.replace("- ", "-").replace("\xa0", " ") for line in style.wrapped(words, width)]


def _stacked(wanted: np.ndarray, heights: np.ndarray, top: float, bottom: float) -> np.ndarray:
    """Give the tops (N,) of blocks that keep their order and do not overlap. Those that collide share the way."""
    above = np.cumsum(heights) - heights
    slack = wanted - above  # blocks are apart wherever this rises
    rising = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return np.clip(rising, top, bottom - heights.sum()) + above


def scene_labels(labels: Iterable[tuple[str, float, float, str]], view: Box, style: Style) -> list[Text]:
    """Write the labels of a projected scene inside its view, each on the free line that is nearest below its point."""
    placed: list[Text] = []
    for words, x, y, colour_name in sorted(labels, key=lambda label: label[2]):
        if not (0 <= x <= view.width and 0 <= y <= view.height + style.size):  # what it names is out of sight
            continue
        own = style.fitting(words, view.width - style.size)
        half = own.length(words) / 2 + 0.4 * style.size
        x = float(np.clip(view.left + x, view.left + half, view.right - half))
        heights = np.arange(view.top + 0.6 * style.size, view.bottom - 0.6 * style.size, style.size / 8)
        distances = np.abs(heights - (view.top + y + 0.55 * style.size))
        for other in placed:
            if abs(other.x - x) < half + style.length(other.text) / 2:
                distances[np.abs(heights - other.y) < style.leading] = np.inf
        if np.isfinite(distances).any():
            colour = mixed(style.palette[colour_name], style.palette["text"], 0.3)
            placed.append(Text(words, x, float(heights[distances.argmin()]), own.size, colour))
    return placed
