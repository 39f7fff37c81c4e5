"""The ranges, ticks and decimation of a line chart, which the window and its saved pictures share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Tick = tuple[float, str]  # a place on an axis, and its label


@dataclass(frozen=True, eq=False)
class Line:
    """One curve of a chart."""

    points: np.ndarray  # (N, 2) x and y, with x rising; a y of NaN leaves a gap
    ink: str
    dashed: bool = False
    width: float = 2  # pixels
    name: str = ""  # shown with its value under the pointer


@dataclass(frozen=True, eq=False)
class LineChart:
    """The part of a chart that is in view, ready to draw. On a log axis, every y here is the value's logarithm."""

    lines: Sequence[Line]
    limits: np.ndarray  # (2, 2): the least x and y, then the greatest
    x_ticks: Sequence[Tick]
    y_ticks: Sequence[Tick]


def padded_range(values: np.ndarray, least_span: float = 0) -> tuple[float, float]:
    """Give a range that holds the finite values with room to spare, and is at least `least_span` long."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    span = max(high - low, least_span, 1e-3 * abs(high), 1e-9)
    if low != 0:  # a range that starts at zero grows upwards only
        low -= (span - (high - low)) / 2
    return low - 0.06 * span, low + 1.06 * span


def linear_ticks(low: float, high: float, most: float, least_step: float = 0) -> list[Tick]:
    """Choose about `most` evenly spaced round values within a range, or fewer."""
    rough = max((high - low) / max(most, 2), least_step)
    sizes = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    step = next(size for size in sizes if size >= 0.999 * rough)
    values = np.arange(np.ceil(low / step), high / step + 1e-6) * step + 0.0  # adding zero turns -0 into 0
    return [(value, f"{value:,.9g}") for value in values.tolist()]


def log_ticks(low: float, high: float, most: float) -> list[Tick]:
    """Choose round values for a log axis. The range and the ticks' places are logarithms to base 10."""
    if high - low < 1:  # within a decade there may be no power of ten at all
        return [(float(np.log10(value)), text) for value, text in linear_ticks(10**low, 10**high, most)]
    exponents = range(int(np.floor(low)), int(np.ceil(high)) + 1)
    values: list[float] = []
    for factors in ((1, 2, 5), (1, 3), (1,)):
        candidates = [factor * 10.0**exponent for exponent in exponents for factor in factors]
        values = [value for value in candidates if low <= np.log10(value) <= high]
        if len(values) <= max(most, 3):
            break
    every = int(np.ceil(len(values) / max(most, 3)))
    return [(float(np.log10(value)), f"{value:,g}") for value in values[::every]]


def decimated(points: np.ndarray, left: float, right: float, columns: int) -> np.ndarray:
    """Reduce a curve (N, 2) to what shows between two values of x, in that many columns of pixels.

    Each column keeps its lowest and highest point, so a spike of one sample survives, and a NaN if it has one, so a
    gap does too. pyqtgraph's own peak mode would lose a spike beside a gap or among the last few samples.
    """
    first = max(int(np.searchsorted(points[:, 0], left)) - 1, 0)
    last = int(np.searchsorted(points[:, 0], right, "right")) + 1
    points = points[first:last]
    if len(points) <= 2 * columns:
        return points
    x, y = points.T
    column = np.floor((x - left) / (right - left) * columns)
    starts = np.flatnonzero(np.diff(column, prepend=-np.inf))
    counts = np.diff(starts, append=len(points))
    lowest = np.repeat(np.fmin.reduceat(y, starts), counts)
    highest = np.repeat(np.fmax.reduceat(y, starts), counts)
    kept = [np.array([0, len(points) - 1])]
    for wanted in (y == lowest, y == highest, np.isnan(y)):
        indices = np.flatnonzero(wanted)
        _, first_of_column = np.unique(column[indices], return_index=True)
        kept.append(indices[first_of_column])
    return points[np.unique(np.concatenate(kept))]


def isolated_points(points: np.ndarray) -> np.ndarray:
    """Find the points (M, 2) of a curve that have no neighbour to be joined to, and so must be drawn as dots."""
    known = np.pad(np.isfinite(points[:, 1]), 1)
    return points[known[1:-1] & ~known[:-2] & ~known[2:]]
