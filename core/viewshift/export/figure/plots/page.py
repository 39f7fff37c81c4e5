"""Laying a plot's panels out on a page of a given width."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.drawing.palette import Palette
from viewshift.errors import UserError
from viewshift.export.display_list import Mark, Page
from viewshift.export.figure.page_frame import PAD, PageWriter
from viewshift.export.figure.plots import axes, matrices
from viewshift.export.figure.plots.contents import ImportancePanel, MatrixPanel, Panel, Plot, XYPanel
from viewshift.export.settings import FigureSettings
from viewshift.export.style import Style
from viewshift.geometry.cameras import Box

# Points.
_GUTTER = 8.0
_LOWEST = 58.0  # of a panel with its axes
_TALLEST = 190.0  # that lines or dots are drawn, unless a height is asked for


def lay_out_plot(plot: Plot, notes: Sequence[str], width: float, inks: Palette, settings: FigureSettings) -> Page:
    """Lay a plot out on a page that is `width` points wide, and as tall as the settings say or as suits it."""
    style = PageWriter(width, inks, settings).style
    count = len(plot.panels)
    narrowest = max(plot.narrowest, *(_least_size(panel, style)[0] for panel in plot.panels))
    if any(_least_size(panel, style)[0] > width for panel in plot.panels):
        raise UserError(f"width: the names of these classes need {narrowest / 72 + 0.1:.1f}in; choose a wider one")
    rows = math.ceil(count / max(int((width + _GUTTER) // (narrowest + _GUTTER)), 1))
    columns = math.ceil(count / rows)
    panel_width = (width - (columns - 1) * _GUTTER) / columns

    def page(panel_height: float, draws: bool) -> Page:
        writer = PageWriter(width, inks, settings)
        for start in range(0, count, columns):
            _row(writer, plot, start, columns, panel_height, draws)
        _key(writer, plot)
        return writer.finish(notes)

    room = (settings.height_in_points - page(0, draws=False).height) / rows
    usual = max(_usual_height(panel, panel_width, style) for panel in plot.panels)
    lowest = max(_least_size(panel, style)[1] for panel in plot.panels)
    return page(max(room if settings.height else min(usual, room), lowest), draws=True)


def _panel_marks(panel: Panel, box: Box, style: Style, margins: tuple[float, float]) -> list[Mark]:
    """Draw one panel in a box, without its title and its key. `margins` are those of lines and dots."""
    match panel:
        case XYPanel():
            return axes.xy_marks(panel, box, style, margins)
        case MatrixPanel():
            return matrices.matrix_marks(panel, box, style)
        case ImportancePanel():
            return matrices.importance_marks(panel, box, style)


def _least_size(panel: Panel, style: Style) -> tuple[float, float]:
    """Give the width and the height below which a panel cannot be read."""
    match panel:
        case XYPanel():
            return 0, max(_LOWEST, (len(panel.y.ticks or ()) + 3) * style.size)
        case MatrixPanel():
            return matrices.least_matrix_size(panel, style)
        case ImportancePanel():
            return 0, (len(panel.importance.limbs) * panel.importance.values.shape[1] + 4.5) * style.size


def _usual_height(panel: Panel, width: float, style: Style) -> float:
    match panel:
        case XYPanel():
            return min(panel.aspect * width + 2 * style.leading, _TALLEST)
        case MatrixPanel():
            return matrices.matrix_height(panel, width, style)
        case ImportancePanel():
            return max(1.45 * _least_size(panel, style)[1], 0.3 * width)


def _row(writer: PageWriter, plot: Plot, start: int, columns: int, height: float, draws: bool) -> None:
    """Add the panels from that one on, side by side under their titles."""
    style = writer.style
    whole = writer.whole_width
    panels = plot.panels[start : start + columns]
    step = (whole.width + _GUTTER) / columns
    boxes = [Box(whole.left + at * step, 0, whole.left + (at + 1) * step - _GUTTER, 0) for at in range(len(panels))]
    # Axes line up, so a panel has the left margin of its column, and the bottom margin of its row.
    needed = np.zeros((len(plot.panels), 2))
    for index, panel in enumerate(plot.panels):
        if isinstance(panel, XYPanel):
            needed[index] = axes.margins(panel, boxes[0].width, height, style)
    lefts = [float(needed[column::columns, 0].max()) for column in range(len(panels))]
    below = float(needed[start : start + columns, 1].max())
    over_axes = [
        replace(box, left=box.left + min(left, 0.15 * box.width)) for box, left in zip(boxes, lefts, strict=True)
    ]
    writer.write([panel.title for panel in panels], over_axes, style, after=1)
    room = writer.take(height)
    writer.y += PAD
    if draws:
        for panel, box, left in zip(panels, boxes, lefts, strict=True):
            writer.marks += _panel_marks(panel, replace(box, top=room.top, bottom=room.bottom), style, (left, below))


def _key(writer: PageWriter, plot: Plot) -> None:
    style = writer.style
    if isinstance(plot.panels[0], MatrixPanel):
        writer.marks += matrices.percent_bar_marks(writer.take(style.leading), style)
    series = [one for panel in plot.panels if isinstance(panel, XYPanel) for one in panel.series]
    marks, height = axes.key_marks(series, replace(writer.whole_width, top=writer.y), style.scaled(axes.TICK_TYPE))
    writer.marks += marks
    writer.y += height + 1
