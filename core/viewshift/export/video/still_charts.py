"""Drawing a workspace's charts in a film, with the panels that the figures have for print."""

from dataclasses import replace

import numpy as np

from viewshift.drawing.palette import SERIES
from viewshift.export.display_list import Mark, fitted, inset
from viewshift.export.figure.plots import axes, charts, matrices
from viewshift.export.figure.plots.contents import Axis, XYPanel
from viewshift.export.figure.plots.robustness_plot import robustness_panel
from viewshift.export.style import Style
from viewshift.export.video.polar_drawing import polar_marks
from viewshift.geometry.cameras import Box
from viewshift.panels.data_set_charts import Bars, Chart, Matrix, Scatter
from viewshift.panels.robustness import RobustnessChart
from viewshift.panels.viewpoint_sweep import SweepChart

_LEAST_SCALE = 0.8  # to which a matrix's type may shrink before its names are left out
_MISTAKES = 3  # that are then named


def still_chart_marks(chart: Chart, box: Box, style: Style) -> list[Mark]:
    """Draw a chart under its title, or say why it is empty. Charts share a screen, so bars and bands are grey."""
    box = inset(box, *[style.size / 3] * 4)
    style = style.scaled(0.9)
    top = replace(box, bottom=box.top + 1.2 * style.leading)
    box = replace(box, top=top.bottom)
    match chart:
        case RobustnessChart():  # these share one key, which is a cell of its own
            marks = axes.xy_marks(robustness_panel(chart, [curve.name for curve in chart.curves]), box, style)
        case SweepChart():
            marks = polar_marks(chart, box, style)
        case Matrix():
            marks = _matrix_marks(chart, box, replace(style, inks={**style.inks, "series 2": style.inks["muted"]}))
        case Scatter(banded=True):
            marks = axes.xy_marks(_grey(charts.banded_panel(chart)), box, style)
        case Scatter():
            marks = _keyed_marks(charts.scatter_panel(chart, charts.keyed_groups([chart])), box, style)
        case Bars():
            marks = axes.xy_marks(_grey(charts.bars_panel(chart)), box, style)
        case _:
            marks = style.paragraph(chart.lacks, box, "muted")
    return style.paragraph(chart.title, top) + marks


def _grey(panel: XYPanel) -> XYPanel:
    return replace(panel, series=[replace(one, ink="muted") if one.ink in SERIES else one for one in panel.series])


def _keyed_marks(panel: XYPanel, box: Box, style: Style) -> list[Mark]:
    small = style.scaled(axes.TICK_TYPE)
    _, height = axes.key_marks(panel.series, box, small)
    key, _ = axes.key_marks(panel.series, replace(box, top=box.bottom - height), small)
    return axes.xy_marks(panel, replace(box, bottom=box.bottom - height), style) + key


def _matrix_marks(chart: Matrix, box: Box, style: Style) -> list[Mark]:
    """Draw a matrix with its names; or, if those would be too small to read, over its commonest mistakes."""
    panel = charts.matrix_panel(chart)
    width, height = matrices.least_matrix_size(panel, style)
    scale = min(1, box.width / width, box.height / height)
    if scale >= _LEAST_SCALE:
        style = style.scaled(scale)
        spare = max(box.height - matrices.matrix_height(panel, box.width, style), 0)
        return matrices.matrix_marks(panel, inset(box, 0, 0, 0, spare), style)
    small = style.scaled(axes.TICK_TYPE)
    marks: list[Mark] = []
    for text in reversed(_largest_cells(chart)):
        marks.append(small.fitting(text, box.width).left(text, box.left, box.bottom - small.leading / 2))
        box = inset(box, 0, 0, 0, small.leading)
    y = Axis(f"{panel.y.label}, of {len(panel.percent)}")
    unnamed = replace(panel, x=Axis(panel.x.label), y=y, numbers=())
    return marks + matrices.matrix_marks(unnamed, fitted(box, min(box.width / box.height, 1.5)), style)


def _largest_cells(chart: Matrix) -> list[str]:
    """Name the cells that have the most clips, under a heading. Right answers are left out, where there are any."""
    counts = chart.counts.copy()
    heading = "Commonest answers:"
    if chart.actions == chart.classes:
        np.fill_diagonal(counts, 0)
        heading = "Commonest mistakes:" if counts.any() else "No mistakes."
    cells = sorted(np.argwhere(counts).tolist(), key=lambda cell: -counts[tuple(cell)])[:_MISTAKES]
    named = [f"{counts[row, column]:,} × {chart.actions[row]} → {chart.classes[column]}" for row, column in cells]
    return [heading, *named]
