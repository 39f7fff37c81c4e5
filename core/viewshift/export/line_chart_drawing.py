"""A line chart of the window as display lists, so that a saved picture of it is drawn by matplotlib, in vectors."""

import numpy as np

from viewshift.drawing.line_chart import LineChart, isolated_points
from viewshift.export.display_list import Lines, Mark, dots, line
from viewshift.export.style import Style
from viewshift.geometry.cameras import Box

_DOT = 6  # pixels across a point that has no neighbour


def axis_marks(chart: LineChart, area: Box, style: Style) -> list[Mark]:
    """Draw the grid inside `area`, and the ticks' labels to its left and below it."""
    marks: list[Mark] = []
    for value, text in chart.x_ticks:
        x = float(_on_page(np.array([value, 0]), chart, area)[0])
        marks.append(Lines(line(x, area.top, x, area.bottom), 1, style.inks["grid"], 0.3))
        marks.append(style.text(text, x, area.bottom + style.size, "muted"))
    for value, text in chart.y_ticks:
        y = float(_on_page(np.array([0, value]), chart, area)[1])
        marks.append(Lines(line(area.left, y, area.right, y), 1, style.inks["grid"], 0.3))
        marks.append(style.right(text, area.left - 5, y, "muted"))
    return marks


def line_marks(chart: LineChart, area: Box, style: Style) -> list[Mark]:
    """Draw the curves. Those of a zoomed chart reach beyond `area`, so the caller clips them."""
    marks: list[Mark] = []
    for curve in chart.lines:
        points = _on_page(curve.points, chart, area)
        colour = style.inks[curve.ink]
        if len(points) > 1:
            marks.append(Lines(points[None], curve.width, colour, dashed=curve.dashed))
        marks.append(Lines(dots(isolated_points(points)), _DOT, colour))
    return marks


def _on_page(points: np.ndarray, chart: LineChart, area: Box) -> np.ndarray:
    low, high = chart.limits
    return (points - low) / (high - low) * [area.width, -area.height] + [area.left, area.bottom]
