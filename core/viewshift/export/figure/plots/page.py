"""Laying a plot's panels out on a page of a given width."""

import math
from collections.abc import Sequence
from dataclasses import replace

from viewshift.drawing.charts import axes, matrix
from viewshift.drawing.charts.axes import XYPanel
from viewshift.drawing.charts.differences import Differences
from viewshift.drawing.charts.matrix import MatrixPanel
from viewshift.drawing.display_list import Mark, Page
from viewshift.drawing.labels import names_width
from viewshift.drawing.palette import Palette
from viewshift.drawing.style import Style
from viewshift.errors import UserError
from viewshift.export.figure.page_frame import EDGE, PAD, PageWriter
from viewshift.export.figure.plots.contents import ChartPanel, ImportancePanel, Panel, Plot
from viewshift.export.figure.plots.importance import importance_marks
from viewshift.export.figure.settings import FigureSettings
from viewshift.geometry.cameras import Box

_Row = Sequence[tuple[Panel, float]]  # panels that stand side by side, each with its width

_MOST_NAMES = 6  # at the ends of curves
# Points.
_GUTTER = 8.0
_LOWEST = 58.0  # of a panel with its axes
_TALLEST = 190.0  # that lines or dots are drawn, unless a height is asked for


def lay_out_plot(plot: Plot, notes: Sequence[str], width: float, palette: Palette, settings: FigureSettings) -> Page:
    """Lay a plot out on a page that is `width` points wide, and as tall as the settings say or as suits it."""
    if isinstance(plot.panels[0], ChartPanel):
        return _stacked(plot, notes, PageWriter(width, palette, settings))
    style = PageWriter(width, palette, settings).style
    rows = _arranged(plot, width - 2 * EDGE, style)
    for_names = _margin_for_names(rows, width - 2 * EDGE, style)
    rows = [[(panel, own - for_names / len(rows[0])) for panel, own in row] for row in rows]
    placed = [one for row in rows for one in row]

    def page(panel_height: float, draws: bool) -> Page:
        writer = PageWriter(width, palette, settings)
        for row in rows:
            _row(writer, row, rows, panel_height, draws, for_names)
        if not for_names:
            _key(writer, plot)
        return writer.finish(notes)

    room = (settings.height_in_points - page(0, draws=False).height) / len(rows)
    usual = max(_usual_height(panel, own_width, style) for panel, own_width in placed)
    lowest = max(_least_size(panel, style)[1] for panel, _ in placed)
    return page(max(room if settings.height else min(usual, room), lowest), draws=True)


def _stacked(plot: Plot, notes: Sequence[str], writer: PageWriter) -> Page:
    """Put panels one below another, each as tall as it needs."""
    style = writer.style
    width = writer.whole_width.width
    for panel in plot.panels:
        writer.write([panel.title], [writer.whole_width], style, after=1)
        writer.marks += _panel_marks(panel, writer.take(_usual_height(panel, width, style)), style, (0, 0))
        writer.y += PAD
    return writer.finish(notes)


def _margin_for_names(rows: Sequence[_Row], width: float, style: Style) -> float:
    """Measure the margin in which each row's last panel names its curves. It is 0 where only a key can name all."""
    names: set[str] = set()
    for row in rows:
        series = [panel.series for panel, _ in row if isinstance(panel, XYPanel)]
        names |= (of_row := {one.name for own in series for one in own})
        if not series or of_row != {one.name for one in series[-1] if one.form != "dots"}:
            return 0
    return names_width(names, width, style.scaled(axes.TICK_TYPE)) if len(names) <= _MOST_NAMES else 0


def _arranged(plot: Plot, width: float, style: Style) -> list[_Row]:
    """Share the panels out among as few rows as they fit in."""
    count = len(plot.panels)
    squares = [panel for panel in plot.panels if isinstance(panel, MatrixPanel)]
    if len(squares) > 1 and (shared := matrix.sharing_names(squares, width - (count - 1) * _GUTTER, style)):
        return [shared]
    least = max(_least_size(panel, style)[0] for panel in plot.panels)
    if least > width:
        advice = "choose a wider one, or write the numbers with `viewshift figure -o NAME.csv`"
        raise UserError(f"width: the names of these classes need {least / 72 + 0.1:.1f}in; {advice}")
    rows = math.ceil(count / max(int((width + _GUTTER) // (max(least, plot.narrowest) + _GUTTER)), 1))
    columns = math.ceil(count / rows)
    placed = [(panel, (width - (columns - 1) * _GUTTER) / columns) for panel in plot.panels]
    return [placed[start : start + columns] for start in range(0, count, columns)]


def _panel_marks(panel: Panel, box: Box, style: Style, margins: tuple[float, float]) -> list[Mark]:
    """Draw one panel in a box, without its title and its key. `margins` are those of lines and dots."""
    match panel:
        case XYPanel():
            return axes.xy_marks(panel, box, style, margins)
        case MatrixPanel():
            return matrix.matrix_marks(panel, box, style)
        case ImportancePanel():
            return importance_marks(panel, box, style)
        case ChartPanel(chart=chart):
            chart = replace(chart, label=panel.x.label) if isinstance(chart, Differences) else chart
            return list(chart.draw(box, style).marks)


def _least_size(panel: Panel, style: Style) -> tuple[float, float]:
    """Give the width and the height below which a panel cannot be read."""
    match panel:
        case XYPanel():
            return 0, max(_LOWEST, (len(panel.y.ticks or ()) + 3) * style.size)
        case MatrixPanel():
            return matrix.least_matrix_size(panel, style)
        case ImportancePanel():
            return 0, (len(panel.importance.limbs) + panel.importance.values.shape[1] + 3.5) * style.size
        case ChartPanel():
            return 0, _LOWEST


def _usual_height(panel: Panel, width: float, style: Style) -> float:
    match panel:
        case XYPanel():
            return min(panel.aspect * width + 2 * style.leading, _TALLEST)
        case MatrixPanel():
            return matrix.matrix_height(panel, width, style)
        case ImportancePanel():
            return max(1.45 * _least_size(panel, style)[1], 0.3 * width)
        case ChartPanel():
            return panel.chart.height(width, style)


def _row(writer: PageWriter, row: _Row, rows: Sequence[_Row], height: float, draws: bool, for_names: float) -> None:
    """Add one of the rows of panels, under their titles. Axes line up with those beside, above and below them."""
    style = writer.style

    def margins(panel: Panel, width: float) -> tuple[float, float]:
        return axes.margins(panel, width, height, style) if isinstance(panel, XYPanel) else (0, 0)

    below = max(margins(*placed)[1] for placed in row)
    lefts = [max(margins(*other[column])[0] for other in rows if column < len(other)) for column in range(len(row))]
    boxes = []
    over_axes = []
    x = EDGE
    for (panel, width), left in zip(row, lefts, strict=True):
        boxes.append(Box(x, 0, x + width, 0))
        before, after = matrix.names_margin(panel, style) if isinstance(panel, MatrixPanel) else (left, 0)
        over_axes.append(Box(x + before, 0, x + width - after, 0))
        x += width + _GUTTER
    writer.write([panel.title for panel, _ in row], over_axes, style, after=1)
    room = writer.take(height)
    writer.y += PAD
    if draws:
        for (panel, _), box, left in zip(row, boxes, lefts, strict=True):
            own = replace(box, top=room.top, bottom=room.bottom)
            writer.marks += _panel_marks(panel, own, style, (left, below))
            if for_names and box is boxes[-1] and isinstance(panel, XYPanel):
                writer.marks += axes.series_names(
                    panel, axes.xy_layout(panel, own, style, (left, below)), for_names, style
                )


def _key(writer: PageWriter, plot: Plot) -> None:
    style = writer.style
    if isinstance(plot.panels[0], MatrixPanel):
        writer.marks += matrix.percent_bar_marks(writer.take(style.leading), style)
    series = [one for panel in plot.panels if isinstance(panel, XYPanel) for one in panel.series]
    legend = axes.series_legend(series)
    small = style.scaled(axes.TICK_TYPE)
    writer.marks += legend.draw(writer.take(legend.height(writer.whole_width.width, small)), small).marks
    writer.y += 1
