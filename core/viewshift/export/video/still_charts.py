"""Drawing a workspace's charts in a film, as the figures draw them for print."""

from dataclasses import replace

from viewshift.export.display_list import Mark, inset
from viewshift.export.figure.plots import axes
from viewshift.export.figure.plots.charts import chart_marks
from viewshift.export.figure.plots.robustness_plot import robustness_panel
from viewshift.export.style import Style
from viewshift.geometry.cameras import Box
from viewshift.panels.data_set_charts import Chart
from viewshift.panels.robustness import RobustnessChart


def still_chart_marks(chart: Chart, box: Box, style: Style) -> list[Mark]:
    """Draw a chart under its title. Those of robustness share one key, which is a cell of its own."""
    box = inset(box, *[style.size / 3] * 4)
    style = style.scaled(0.9)
    if not isinstance(chart, RobustnessChart):
        return chart_marks(chart, box, style)
    top = replace(box, bottom=box.top + 1.2 * style.leading)
    panel = robustness_panel(chart, [curve.name for curve in chart.curves])
    return style.paragraph(chart.title, top) + axes.xy_marks(panel, replace(box, top=top.bottom), style)
