"""Line charts: their ranges, ticks and thinning, which pyqtgraph follows on the screen, and their marks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.drawing.charts.chart import Drawing
from viewshift.drawing.display_list import (
    Clipped,
    Lines,
    Mark,
    Text,
    dots,
    inset,
    line,
)
from viewshift.drawing.labels import CurveEnd, end_labels, names_width
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box

_USUAL_TYPE = 13  # pixels. In larger type, lines are wider too
Tick = tuple[float, str]  # a place on an axis, and its label


@dataclass(frozen=True, eq=False)
class Line:
    """One curve of a chart."""

    points: np.ndarray  # (N, 2) x and y, with x rising; a y of NaN leaves a gap
    colour_name: str
    dashed: bool = False
    width: float = 2  # pixels
    name: str = ""  # written at its end, and with its value under the pointer


@dataclass(frozen=True, eq=False)
class Curves:
    """Named series of values over the frames of a clip, which share one plot."""

    title: str  # with the unit
    about: str  # a definition of the values, for a tooltip
    names: tuple[str, ...]
    values: np.ndarray  # (T, len(names)); NaN where there is none
    colour_names: tuple[str, ...]
    least_span: float = 0  # the axis covers this and zero, so that what is steady looks steady
    dashed: tuple[str, ...] = ()  # the names of baselines

    def __len__(self) -> int:
        return len(self.values)

    @property
    def lines(self) -> list[Line]:
        """The curves, over frames that count from 1."""
        frames = np.arange(1, len(self) + 1)
        return [
            Line(
                np.column_stack([frames, values]),
                colour_name,
                name in self.dashed,
                1.5 if name in self.dashed else 2,
                name,
            )
            for name, colour_name, values in zip(self.names, self.colour_names, self.values.T, strict=True)
        ]

    def draw(self, box: Box, style: Style) -> Drawing:
        """Draw the curves with a cursor at the frame."""
        lines = self.lines
        chart = LineChart.of(lines, full_limits(lines, self.least_span), "frame", box, style.scaled(0.875))
        area = chart.area

        def cursor(frame: float) -> list[Mark]:
            x = float(chart.placed(np.array([min(frame + 1, len(self)), 0]))[0])
            return [Lines(line(x, area.top, x, area.bottom), style.size / 14, style.palette["text"])]

        return Drawing(chart.marks(), cursor)


@dataclass(frozen=True, eq=False)
class LineChart:
    """The part of some curves that is in view, laid out in a box. On a log axis, every y is the value's logarithm."""

    lines: Sequence[Line]
    limits: np.ndarray  # (2, 2): the least x and y, then the greatest
    x_ticks: Sequence[Tick]
    y_ticks: Sequence[Tick]
    area: Box  # between the axes
    unit: Text  # names what x counts
    style: Style
    margin: Box  # on the right, for the curves' names

    @staticmethod
    def of(
        lines: Sequence[Line], limits: np.ndarray, unit: str, box: Box, style: Style, logarithmic: bool = False
    ) -> "LineChart":
        """Choose the ticks that there is room for, and thin the curves to two columns of points for each unit."""
        (left, low), (right, high) = limits.tolist()
        size = style.size
        most = min((box.height - 2.2 * size) / (1.65 * size), 10)
        y_ticks = log_ticks(low, high, most) if logarithmic else linear_ticks(low, high, most)
        widest = max(map(style.length, ["-0.00", *(text for _, text in y_ticks)]))
        for_names = names_width((one.name for one in lines), box.width, style)
        area = inset(box, widest + 0.8 * size, 0.6 * size, max(for_names, 0.9 * size), 1.6 * size)
        margin = Box(area.right, box.top, box.right, area.bottom + 0.4 * size)

        x_ticks = []
        most = area.width / (style.length(f"{right:,.0f}") + 1.6 * size)
        for value, text in linear_ticks(left, right, most, least_step=1):
            half = style.length(text) / 2
            x = area.left + (value - left) / (right - left) * area.width
            if area.left - 0.4 * size <= x - half and x + half <= box.right:
                x_ticks.append((value, text))
        name = style.fitting(unit, widest).left(unit, box.left + 0.15 * size, area.bottom + 0.9 * size, "muted")
        columns = max(round(2 * area.width), 1)
        thinned = [replace(one, points=decimated(one.points, left, right, columns)) for one in lines]
        return LineChart(thinned, limits, x_ticks, y_ticks, area, name, style, margin)

    def placed(self, points: np.ndarray) -> np.ndarray:
        """Give the places of points (..., 2) in the box."""
        low, high = self.limits
        area = self.area
        return (points - low) / (high - low) * [area.width, -area.height] + [area.left, area.bottom]

    def names(self) -> list[Text]:
        """Write each curve's name beside its last point in view. Curves that share a name have it once."""
        ends = {}
        for one in self.lines:
            known = one.points[np.isfinite(one.points[:, 1])]
            if one.name and len(known):
                height = np.interp(self.limits[1, 0], *known.T)
                ends[one.name] = CurveEnd(one.name, float(self.placed(np.array([0, height]))[1]), one.colour_name)
        return end_labels(list(ends.values()), self.margin, self.style)

    def marks(self) -> list[Mark]:
        """Draw the grid, the labels and the curves."""
        area = self.area
        style = self.style
        pixel = style.size / _USUAL_TYPE
        marks: list[Mark] = [self.unit, *self.names()]
        for value, text in self.x_ticks:
            x = float(self.placed(np.array([value, 0]))[0])
            marks.append(Lines(line(x, area.top, x, area.bottom), pixel, style.palette["grid"], 0.4))
            marks.append(style.text(text, x, self.unit.y, "muted"))
        for value, text in self.y_ticks:
            y = float(self.placed(np.array([0, value]))[1])
            marks.append(Lines(line(area.left, y, area.right, y), pixel, style.palette["grid"], 0.4))
            marks.append(style.right(text, area.left - 0.4 * style.size, y, "muted"))
        curves: list[Mark] = []
        for curve in self.lines:
            points = self.placed(curve.points)
            colour = style.palette[curve.colour_name]
            if len(points) > 1:
                curves.append(Lines(points[None], curve.width * pixel, colour, dashed=curve.dashed))
            curves.append(Lines(dots(isolated_points(points)), 6 * pixel, colour))
        return [*marks, Clipped(area, curves)]


def full_limits(lines: Sequence[Line], least_span: float | None = None) -> np.ndarray:
    """Give the range (2, 2) that shows all of some curves. With `least_span`, y covers zero and that much."""
    x, y = np.concatenate([one.points for one in lines]).T
    low, high = padded_range(y) if least_span is None else padded_range(np.append(y, 0), least_span)
    margin = 1 if x.min() == x.max() else 0  # a first point stands in the middle
    return np.array([[x.min() - margin, low], [x.max() + margin, high]])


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
